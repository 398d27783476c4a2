package simulation

import "strings"

// Allocation is the simulated devices of one container. The plugin hands it over as JSON in EnvDevices.
type Allocation struct {
	ToolOutput ToolOutput  `json:"toolOutput"`
	Fault      Fault       `json:"fault,omitempty"`
	Devices    []Allocated `json:"devices"`
}

// Allocated is one physical device in a container.
type Allocated struct {
	// File is the device's path in the container. Every container with that device has the same file there.
	File string `json:"file"`
	Chip chip   `json:"chip"`
}

// Activity is what engines have done on a device.
type Activity struct {
	// Held is true while an engine has its model loaded there, and Busy while it generates.
	Held, Busy bool
	// Used is true once any engine has generated there.
	Used bool
}

// Output is what the vendor's tool prints, given the activity of the device behind each file.
func (a Allocation) Output(activityOf func(file string) (Activity, error)) (string, error) {
	return a.output(a.ToolOutput, activityOf, func(Activity) bool { return true })
}

// output prints the devices whose activity is to be shown.
func (a Allocation) output(
	layout ToolOutput, activityOf func(file string) (Activity, error), shown func(Activity) bool,
) (string, error) {
	var output strings.Builder
	output.WriteString(withNewline(layout.Head))
	for position, device := range a.Devices {
		activity, err := activityOf(device.File)
		if err != nil {
			return "", err
		}
		if !shown(activity) {
			continue
		}
		data := device.Chip.with(activity, a.Fault)
		data.InPod = position
		text, err := data.render(layout.Device)
		if err != nil {
			return "", err
		}
		output.WriteString(withNewline(text))
	}
	return output.String(), nil
}

// with sets the counters. A real device has some memory in use while idle, and vLLM takes nine tenths.
func (c chip) with(activity Activity, fault Fault) chip {
	abandoned := activity.Used && !activity.Held
	c.MemoryUsedMiB = c.MemoryMiB / 20
	if activity.Held || abandoned && fault == LeakedMemory {
		c.MemoryUsedMiB = c.MemoryMiB * 9 / 10
	}
	if activity.Busy {
		c.LoadPercent = 80
	}
	c.Healthy = !abandoned || fault != UnhealthyDevice
	return c
}
