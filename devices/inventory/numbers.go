package inventory

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// numbers are the figures of one device, as its tool printed them. Any may be empty or a placeholder.
type numbers struct {
	memory, memoryUsed, load string
}

func (n numbers) all() []string { return []string{n.memory, n.memoryUsed, n.load} }

// addTo returns the device with the figures that can be read, and a warning for each that cannot.
func (n numbers) addTo(device Device) Device {
	warn := func(field, expected, text string) {
		if reported(text) != "" {
			warning := fmt.Sprintf("%s: expected %s, got %.60q", field, expected, reported(text))
			device.Warnings = append(device.Warnings, warning)
		}
	}
	const amount = "an amount such as 512 MiB"

	total, ok := mebibytes(n.memory)
	if !ok {
		warn("memory", amount, n.memory)
	}
	device.MemoryMiB = total

	used, ok := mebibytes(n.memoryUsed)
	switch {
	case !ok:
		warn("memory in use", amount, n.memoryUsed)
	case total > 0 && used > total:
		warn("memory in use", fmt.Sprintf("at most the device's %d MiB", total), n.memoryUsed)
	default:
		device.MemoryUsedMiB = &used
	}

	load, ok := percent(n.load)
	if ok {
		device.LoadPercent = &load
	} else {
		warn("load", "from 0 to 100 %", n.load)
	}
	return device
}

var (
	memoryAmount = regexp.MustCompile(`^(\d{1,15}(?:\.\d+)?)\s*([a-z]*)$`)
	percentage   = regexp.MustCompile(`^(\d{1,3}(?:\.\d+)?)\s*%?$`)
)

// unitMiB is the size of each unit. These tools write MB and mean MiB.
var unitMiB = map[string]float64{
	"b": 1.0 / (1 << 20), "kb": 1.0 / (1 << 10), "kib": 1.0 / (1 << 10),
	"": 1, "mb": 1, "mib": 1,
	"gb": 1 << 10, "gib": 1 << 10, "tb": 1 << 20, "tib": 1 << 20,
}

// maxMemoryMiB is beyond any device, so a larger amount is in another unit than it says.
const maxMemoryMiB = 4 << 20

// mebibytes reads an amount such as "81559 MiB" or "15.5 GB".
func mebibytes(text string) (_ int, ok bool) {
	match := memoryAmount.FindStringSubmatch(strings.ToLower(strings.TrimSpace(text)))
	if match == nil {
		return 0, false
	}
	count, err := strconv.ParseFloat(match[1], 64)
	unit, known := unitMiB[match[2]]
	if err != nil || !known || count*unit > maxMemoryMiB {
		return 0, false
	}
	return int(count * unit), true
}

// percent reads a load such as "93 %" or "0.5".
func percent(text string) (_ float64, ok bool) {
	match := percentage.FindStringSubmatch(strings.TrimSpace(text))
	if match == nil {
		return 0, false
	}
	load, err := strconv.ParseFloat(match[1], 64)
	return load, err == nil && load <= 100
}
