package inventory

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var (
	// The banner names the tool's version first and the driver's second. version.info has the key Version.
	npuDriver = regexp.MustCompile(
		`(?im)(?:npu-smi\s+\S+\s+Version:|^\s*Version=|^\s*Software Version\s*:)[ \t]*([^\s|]+)`)
	npuFirmware = regexp.MustCompile(`(?im)^\s*Firmware Version\s*:[ \t]*(\S+)`)
	npuHeading  = regexp.MustCompile(`(?i)^NPU\b`)
	npuFirstRow = regexp.MustCompile(`^(\d+)\s+(\S.*)$`)
	npuChip     = regexp.MustCompile(`^(?:\d+(?:\s+(\d+))?)?$`)
	// Of several pairs of used and total memory, the last is the HBM.
	npuMemory = regexp.MustCompile(`([^\s/]+)\s*/\s*([^\s/]+)$`)
)

// parseNPU reads `npu-smi info`, where each chip takes two rows:
//
//	| NPU Name              | Health | Power ...
//	| Chip [Device, Phy-ID] | Bus-Id | Load ... used / total |
//
// Where a card can hold several chips the second row numbers them across the host. Elsewhere the NPU number does.
// From version 25.7 the number and the name may have a column each, and the second row then leaves both empty.
func parseNPU(text string) (Inventory, error) {
	found := Inventory{Driver: capture(npuDriver, text), Firmware: capture(npuFirmware, text)}
	var open *Device // has its first row and awaits its second
	health := -1     // the column of that name, or -1 outside the table of chips
	for line := range strings.Lines(text) {
		row := cells(line)
		if len(row) < 3 {
			continue
		}
		if npuHeading.MatchString(row[0]) {
			// The other table lists processes.
			health = slices.IndexFunc(row, func(cell string) bool { return strings.EqualFold(cell, "Health") })
			continue
		}
		if health < 0 {
			continue
		}
		if len(row) < health+2 {
			return found, fmt.Errorf("expected at least %d columns, got %q", health+2, start(line))
		}
		name := strings.TrimSpace(strings.Join(row[:health], " "))
		switch {
		case strings.EqualFold(row[health], "Bus-Id"): // the heading's second row
		case open == nil:
			first := npuFirstRow.FindStringSubmatch(name)
			if first == nil {
				return found, fmt.Errorf("expected an NPU's number and name, got %q", start(line))
			}
			open = &Device{ID: first[1], Product: first[2], Health: cmp.Or(row[health], "unknown")}
			open.Sharing = sharingInName(ParserNPUSMI, open.Product)
		default:
			second := npuChip.FindStringSubmatch(name)
			if second == nil {
				return found, fmt.Errorf("expected the second row of NPU %s, got %q", open.ID, start(line))
			}
			open.ID = cmp.Or(second[1], open.ID)
			open.BusID = reported(row[health])
			found.Devices = append(found.Devices, npuNumbers(row[health+1:]).addTo(*open))
			open = nil
		}
	}
	if open != nil {
		return found, fmt.Errorf("the output ends before the second row of NPU %s", open.ID)
	}
	return found, nil
}

// npuNumbers reads the cells that follow a chip's bus ID.
func npuNumbers(readings []string) numbers {
	text := strings.Join(readings, " ")
	found := numbers{load: capture(firstWord, text)}
	memory := npuMemory.FindStringSubmatch(text)
	switch {
	case memory == nil:
		found.memory = text // which gives a warning
	case memory[2] != "0": // "0 / 0" stands for memory that the tool does not measure
		found.memoryUsed, found.memory = memory[1], memory[2]
	}
	return found
}
