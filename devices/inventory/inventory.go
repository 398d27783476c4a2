// Package inventory reads what a vendor's tool says about the accelerators that it can see.
//
// It has parsers for nvidia-smi and npu-smi, and one driven by regular expressions for any other tool.
// It imports nothing of Kubernetes.
package inventory

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Inventory is one reading of a vendor's tool. What the tool did not report is empty.
type Inventory struct {
	// Simulated says that the output is marked as coming from no hardware.
	Simulated bool     `json:"simulated"`
	Devices   []Device `json:"devices"`
	Driver    string   `json:"driver,omitempty"`
	// Runtime is the level of the vendor's runtime that the driver supports, such as "CUDA 13.1".
	Runtime  string `json:"runtime,omitempty"`
	Firmware string `json:"firmware,omitempty"`
	Links    []Link `json:"links,omitempty"`
	// Raw is the output as the tool wrote it.
	Raw string `json:"raw"`
}

// Device is one physical accelerator. Each chip of a card with several is a Device.
type Device struct {
	// ID is the tool's name for the device, unique within its host: a UUID, a chip number or a PCI address.
	ID        string `json:"id"`
	Product   string `json:"product"`
	MemoryMiB int    `json:"memoryMiB,omitempty"`
	// Health is the tool's own word, such as "OK" or "Alarm".
	Health string `json:"health,omitempty"`
	BusID  string `json:"busID,omitempty"`
	// Partitioned says that the device is split, as by MIG, even if the output lists no Partitions.
	Partitioned bool        `json:"partitioned,omitempty"`
	Partitions  []Partition `json:"partitions,omitempty"`
}

// Partition is a part of the Device that holds it. Some layouts do not give its ID.
type Partition struct {
	ID        string `json:"id,omitempty"`
	Profile   string `json:"profile,omitempty"`
	MemoryMiB int    `json:"memoryMiB,omitempty"`
}

// Link is how two devices are connected, in the tool's notation, such as GPU0, GPU1 and NV18.
type Link struct {
	From string `json:"from"`
	To   string `json:"to"`
	Kind string `json:"kind"`
}

// Usable reports whether the tool sees no fault in the device that is worse than a warning.
func (d Device) Usable() bool {
	return slices.Contains([]string{"", "ok", "healthy", "good", "warning"}, strings.ToLower(d.Health))
}

var memoryAmount = regexp.MustCompile(`(?i)^(\d{1,9}(?:\.\d+)?)\s*(MiB|MB|GiB|GB)?$`)

// mebibytes reads "81559 MiB" or "15.5 GB", and gives 0 for anything else. These tools write MB and mean MiB.
func mebibytes(text string) int {
	match := memoryAmount.FindStringSubmatch(strings.TrimSpace(text))
	if match == nil {
		return 0
	}
	n, _ := strconv.ParseFloat(match[1], 64)
	if strings.HasPrefix(strings.ToLower(match[2]), "g") {
		n *= 1024
	}
	return int(n)
}

// reported returns a value, or "" where the tool wrote a placeholder such as "N/A" or "[Not Supported]".
func reported(value string) string {
	value = strings.TrimSpace(value)
	if value == "N/A" || value == "NA" || strings.HasPrefix(value, "[") {
		return ""
	}
	return value
}

// capture returns the first group of the pattern's first match in text, or "".
func capture(pattern *regexp.Regexp, text string) string {
	if pattern == nil {
		return ""
	}
	if match := pattern.FindStringSubmatch(text); len(match) > 1 {
		return reported(match[1])
	}
	return ""
}

// blocks cuts text at each match of start, and drops what comes before the first.
func blocks(start *regexp.Regexp, text string) []string {
	var found []string
	for _, match := range slices.Backward(start.FindAllStringIndex(text, -1)) {
		found, text = append(found, text[match[0]:]), text[:match[0]]
	}
	slices.Reverse(found)
	return found
}

// cells returns the trimmed cells of a table's row, or nil for any other line.
func cells(line string) []string {
	inner, ok := strings.CutPrefix(strings.TrimSpace(line), "|")
	if !ok {
		return nil
	}
	row := strings.Split(strings.TrimSuffix(inner, "|"), "|")
	for i := range row {
		row[i] = strings.TrimSpace(row[i])
	}
	return row
}
