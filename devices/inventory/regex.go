package inventory

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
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

	// Sharing matches only a device that is a slice of one, and captures the mechanism's name.
	Sharing *regexp.Regexp `json:"sharing,omitempty"`

	// These are sought in the whole output. Runtime is the version of the vendor's SDK.
	Driver   *regexp.Regexp `json:"driver,omitempty"`
	Firmware *regexp.Regexp `json:"firmware,omitempty"`
	Runtime  *regexp.Regexp `json:"runtime,omitempty"`

	// HealthyWord is the tool's word for a sound device, if that is not a usual one.
	HealthyWord string `json:"healthyWord,omitempty"`
	// MemoryUnit is that of an amount which has none, if that is not MiB.
	MemoryUnit string `json:"memoryUnit,omitempty"`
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
	if _, known := unitMiB[strings.ToLower(p.MemoryUnit)]; !known {
		return fmt.Errorf("patterns.memoryUnit: expected B, KiB, MiB, GiB or TiB, got %q", p.MemoryUnit)
	}
	if p.HealthyWord != "" && p.Health == nil {
		return errors.New("patterns.healthyWord: it needs the pattern health")
	}
	for _, field := range []struct {
		name    string
		pattern *regexp.Regexp
	}{
		{"id", p.ID}, {"product", p.Product}, {"memory", p.Memory}, {"health", p.Health}, {"busID", p.BusID},
		{"memoryUsed", p.MemoryUsed}, {"load", p.Load}, {"driver", p.Driver}, {"firmware", p.Firmware},
		{"runtime", p.Runtime}, {"sharing", p.Sharing},
	} {
		if field.pattern != nil && field.pattern.NumSubexp() != 1 {
			return fmt.Errorf("patterns.%s: expected one group in parentheses, got %d", field.name, field.pattern.NumSubexp())
		}
	}
	return nil
}

func (p Patterns) parse(text string) Inventory {
	found := Inventory{Driver: capture(p.Driver, text), Firmware: capture(p.Firmware, text)}
	found.Runtime = capture(p.Runtime, text)
	for _, block := range blocks(p.Device, text) {
		device := Device{ID: capture(p.ID, block), Product: capture(p.Product, block), BusID: capture(p.BusID, block)}
		if p.Health != nil { // a tool that should report health and does not is not taken for healthy
			device.Health = cmp.Or(capture(p.Health, block), "unknown")
		}
		if p.HealthyWord != "" && strings.EqualFold(device.Health, p.HealthyWord) {
			device.Health = "OK"
		}
		device.Sharing = strings.ToLower(capture(p.Sharing, block))
		numbers := numbers{
			memory:     p.withUnit(capture(p.Memory, block)),
			memoryUsed: p.withUnit(capture(p.MemoryUsed, block)),
			load:       capture(p.Load, block),
		}
		found.Devices = append(found.Devices, numbers.addTo(device))
	}
	return found
}

func (p Patterns) withUnit(amount string) string {
	if _, err := strconv.ParseFloat(amount, 64); err != nil {
		return amount
	}
	return amount + p.MemoryUnit
}
