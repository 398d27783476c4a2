package inventory

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Counters is a further command that prints each device's counters, for a tool whose list of devices lacks them.
type Counters struct {
	Command []string `json:"command"`
	// Patterns need Device, ID, MemoryUsed and Load, and may have Health. ID must give what the list of devices does.
	Patterns Patterns `json:"patterns"`
}

func (c Counters) validate() error {
	p := c.Patterns
	if err := validateCommand(c.Command); err != nil {
		return err
	}
	if p.Device == nil || p.ID == nil || p.MemoryUsed == nil || p.Load == nil {
		return errors.New("patterns: device, id, memoryUsed and load are required")
	}
	if p.Product != nil || p.Memory != nil || p.Driver != nil || p.Firmware != nil || p.Runtime != nil {
		return errors.New("patterns: product, memory, driver, firmware and runtime belong in tool.patterns")
	}
	return p.validateEach()
}

// Why a device's counters prove nothing.
var (
	ErrNotAttributable = errors.New("the counters cannot be attributed to one workload")
	ErrUnknownCounter  = errors.New("the tool gave no number")
)

// CheckCounters returns nil if MemoryUsedMiB and LoadPercent are both set, and the tool shows a whole device.
// Otherwise the error wraps ErrNotAttributable or ErrUnknownCounter, and says why.
//
// Time-slicing and the like do not show in a tool's output; package identity finds those.
func (d Device) CheckCounters() error {
	var missing []string
	if d.MemoryUsedMiB == nil {
		missing = append(missing, "memory in use")
	}
	if d.LoadPercent == nil {
		missing = append(missing, "load")
	}
	switch {
	case d.Partitioned:
		return fmt.Errorf("%w: device %s is partitioned", ErrNotAttributable, d.ID)
	case d.Sharing != "":
		return fmt.Errorf("%w: device %s is only a share (%s)", ErrNotAttributable, d.ID, d.Sharing)
	case len(missing) > 0:
		reasons := append([]string{strings.Join(missing, " or ") + " of device " + d.ID}, d.Warnings...)
		return fmt.Errorf("%w for the %s", ErrUnknownCounter, strings.Join(reasons, "; "))
	}
	return nil
}

// HasCounters reports whether ReadCounters knows where to find memory in use and load. Every built-in parser does.
func (t Tool) HasCounters() bool {
	return t.Parser != ParserRegex || t.Counters != nil || t.Patterns.MemoryUsed != nil && t.Patterns.Load != nil
}

// ReadCounters lists the devices, each with the counters and the health that it has at this moment.
// It runs Command, and then the command for the counters if there is one. Raw holds what both printed.
//
// A counter that the tool does not give is nil, and no error; see Device.CheckCounters. A command that fails is an
// error, which wraps that of run. The result then has Raw and Simulated, but no devices.
func (t Tool) ReadCounters(ctx context.Context, run Runner) (Inventory, error) {
	if err := t.Validate(); err != nil {
		return Inventory{}, err
	}
	list, err := run(ctx, t.Command)
	if err != nil {
		return unread(list), err
	}
	listed, err := t.Parse(list)
	commands := t.counterCommands()
	if err != nil || len(commands) == 0 {
		return listed, err
	}
	counters, err := firstThatWorks(ctx, run, commands)
	both := slices.Concat(list, []byte("\n"), counters)
	found := unread(both)
	if err != nil {
		return found, err
	}
	var readings []Device
	if t.Counters != nil {
		readings, err = t.Counters.parse(counters)
	} else {
		// Only the list says which PCI address belongs to each GPU number of `amd-smi metric`.
		var all Inventory
		all, err = t.Parse(both)
		readings = all.Devices
	}
	if err == nil {
		err = addReadings(listed.Devices, readings, counters)
	}
	if err != nil {
		return found, err
	}
	listed.Raw = found.Raw
	listed.Simulated = listed.Simulated || found.Simulated
	return listed, nil
}

func (c Counters) parse(output []byte) ([]Device, error) {
	_, text, err := asText(c.Command[0], output)
	if err != nil {
		return nil, err
	}
	readings := c.Patterns.parse(text).Devices
	if len(readings) > maxDevices {
		return nil, errTooMany
	}
	return readings, nil
}

// addReadings gives each device its own reading. Readings of other devices are dropped.
func addReadings(devices, readings []Device, output []byte) error {
	for i := range devices {
		device := &devices[i]
		var own []Device
		for _, reading := range readings {
			if strings.EqualFold(reading.ID, device.ID) || strings.EqualFold(reading.BusID, device.ID) {
				own = append(own, reading)
			}
		}
		if len(own) != 1 {
			return fmt.Errorf("expected the counters of device %s once, got them %d times in %q",
				device.ID, len(own), start(string(output)))
		}
		own[0].ID = device.ID // the list's spelling stays
		device.fillFrom(own[0])
		device.MemoryUsedMiB, device.LoadPercent = own[0].MemoryUsedMiB, own[0].LoadPercent
	}
	return nil
}
