package devices

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/assay-project/assay/devices/inventory"
)

// Inspection says how the suite looks at devices from inside a pod. The defaults suit an image with GNU's tools.
type Inspection struct {
	// DeviceFiles matches the path of a file through which a process reaches a device. The default knows NVIDIA, Ascend,
	// AMD and Gaudi. If the tool numbers devices anew in each pod, a group named "physical" captures the host's number.
	DeviceFiles *regexp.Regexp `json:"deviceFiles,omitempty"`
	// Idle keeps a container of the engine's image running without the engine. It defaults to sleep.
	Idle []string `json:"idle,omitempty"`
	// ListFiles prints the paths under /dev, one on each line. It defaults to find.
	ListFiles []string `json:"listFiles,omitempty"`
	// OpenFiles prints the paths that the pod's processes have open, one on each line. It defaults to GNU find.
	OpenFiles []string `json:"openFiles,omitempty"`

	// NoCounters, if set, says why a simulated device's counters mean nothing.
	NoCounters string `json:"-"`
	// BadBackend, if set, is a simulation's server that fails every request, for an image with no Python.
	BadBackend []string `json:"-"`
}

var knownDeviceFiles = regexp.MustCompile(
	`^/dev/(?:nvidia\d+|davinci(?P<physical>\d+)|vdavinci\d+|dri/renderD\d+|accel/accel\d+)$`)

// WithDefaults fills in each field that the profile leaves out.
func (i Inspection) WithDefaults() Inspection {
	i.DeviceFiles = cmp.Or(i.DeviceFiles, knownDeviceFiles)
	if len(i.Idle) == 0 {
		i.Idle = []string{"sleep", "3600"}
	}
	if len(i.ListFiles) == 0 {
		i.ListFiles = []string{"find", "/dev", "-maxdepth", "2"}
	}
	if len(i.OpenFiles) == 0 {
		i.OpenFiles = []string{"find", "/proc", "-maxdepth", "3", "-path", "/proc/*/fd/*", "-type", "l", "-printf", `%l\n`}
	}
	return i
}

// Files returns the device files in the output of ListFiles or OpenFiles, each once and in the order of their numbers.
func (i Inspection) Files(output []byte) []string {
	pattern := i.WithDefaults().DeviceFiles
	files := slices.DeleteFunc(strings.Fields(string(output)), func(path string) bool {
		return !pattern.MatchString(path)
	})
	slices.SortFunc(files, func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) })
	return slices.Compact(files)
}

var bareNumber = regexp.MustCompile(`^\d+$`)

// Name gives the devices that a pod's tool lists the host's numbers for them, which the pod's device files carry.
// It reports whether the devices now have names that are the same in every pod. A UUID or an address always is.
func (i Inspection) Name(seen []inventory.Device, files []string) bool {
	if !slices.ContainsFunc(seen, func(d inventory.Device) bool { return bareNumber.MatchString(d.ID) }) {
		return true
	}
	pattern := i.WithDefaults().DeviceFiles
	group := pattern.SubexpIndex("physical")
	var numbers []string
	for _, file := range files {
		match := pattern.FindStringSubmatch(file)
		if group >= 0 && match != nil && match[group] != "" {
			numbers = append(numbers, match[group])
		}
	}
	if len(numbers) != len(seen) {
		return false
	}
	for position, number := range numbers {
		seen[position].ID = number
	}
	return true
}
