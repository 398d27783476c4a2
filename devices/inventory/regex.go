package inventory

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
)

// Patterns describe the output of a tool that has no parser of its own. Each match of Device starts the text
// of one device. The other patterns hold one group, which captures the value.
type Patterns struct {
	Device *regexp.Regexp `json:"device,omitempty"`

	// These are sought in each device's text. An amount of memory is a number of MiB, or has a unit from B to TiB.
	ID      *regexp.Regexp `json:"id,omitempty"`
	Product *regexp.Regexp `json:"product,omitempty"`
	BusID   *regexp.Regexp `json:"busID,omitempty"`
	Memory  *regexp.Regexp `json:"memory,omitempty"`
	Health  *regexp.Regexp `json:"health,omitempty"`
	// MemoryUsed and Load are the device's counters. Load is a number from 0 to 100, with or without a percent sign.
	MemoryUsed *regexp.Regexp `json:"memoryUsed,omitempty"`
	Load       *regexp.Regexp `json:"load,omitempty"`

	// These are sought in the whole output.
	Driver   *regexp.Regexp `json:"driver,omitempty"`
	Firmware *regexp.Regexp `json:"firmware,omitempty"`
}

func (p Patterns) validate() error {
	if p.Device == nil || p.ID == nil || p.Product == nil {
		return errors.New("patterns: device, id and product are required with the parser regex")
	}
	return p.validateEach()
}

// validateEach checks the form of the patterns that are set. Device must be one of them.
func (p Patterns) validateEach() error {
	if p.Device.MatchString("") {
		return errors.New("patterns.device: expected a pattern for the text that starts a device, " +
			"got one that matches empty text")
	}
	for _, field := range []struct {
		name    string
		pattern *regexp.Regexp
	}{
		{"id", p.ID}, {"product", p.Product}, {"memory", p.Memory}, {"health", p.Health}, {"busID", p.BusID},
		{"memoryUsed", p.MemoryUsed}, {"load", p.Load}, {"driver", p.Driver}, {"firmware", p.Firmware},
	} {
		if field.pattern != nil && field.pattern.NumSubexp() != 1 {
			return fmt.Errorf("patterns.%s: expected one group in parentheses, got %d", field.name, field.pattern.NumSubexp())
		}
	}
	return nil
}

func (p Patterns) parse(text string) Inventory {
	found := Inventory{Driver: capture(p.Driver, text), Firmware: capture(p.Firmware, text)}
	for _, block := range blocks(p.Device, text) {
		device := Device{ID: capture(p.ID, block), Product: capture(p.Product, block), BusID: capture(p.BusID, block)}
		if p.Health != nil { // a tool that should report health and does not is not taken for healthy
			device.Health = cmp.Or(capture(p.Health, block), "unknown")
		}
		numbers := numbers{
			memory:     capture(p.Memory, block),
			memoryUsed: capture(p.MemoryUsed, block),
			load:       capture(p.Load, block),
		}
		found.Devices = append(found.Devices, numbers.addTo(device))
	}
	return found
}
