package inventory

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
)

var (
	// The banner names the tool's version first and the driver's second. version.info has the key Version.
	npuDriver   = regexp.MustCompile(`(?m)(?:npu-smi\s+\S+\s+Version:|^\s*Version=|^\s*Software Version\s*:)[ \t]*([^\s|]+)`)
	npuFirmware = regexp.MustCompile(`(?m)^\s*Firmware Version\s*:[ \t]*(\S+)`)
	npuFirstRow = regexp.MustCompile(`^(\d+)\s+(\S.*)$`)
	npuChip     = regexp.MustCompile(`^\d+(?:\s+(\d+))?$`)
	npuMemory   = regexp.MustCompile(`\d+\s*/\s*(\d+)$`)
)

// parseNPU reads `npu-smi info`, where each chip takes two rows of three cells:
//
//	| NPU Name              | Health | ...
//	| Chip [Device, Phy-ID] | Bus-Id | ... used / total |
//
// Where a card can hold several chips the second row numbers them across the host. Elsewhere the NPU number does.
func parseNPU(text string) (Inventory, error) {
	found := Inventory{Driver: capture(npuDriver, text), Firmware: capture(npuFirmware, text)}
	var open *Device // has its first row and awaits its second
	inTable := false
	for line := range strings.Lines(text) {
		row := cells(line)
		switch {
		case len(row) < 3:
		case strings.HasPrefix(row[0], "NPU"):
			inTable = row[1] == "Health" // the other table lists processes
		case !inTable || strings.HasPrefix(row[0], "Chip"):
		case open == nil:
			first := npuFirstRow.FindStringSubmatch(row[0])
			if first == nil {
				return found, fmt.Errorf("expected an NPU's number and name, got %q", start(line))
			}
			open = &Device{ID: first[1], Product: first[2], Health: cmp.Or(row[1], "unknown")}
		default:
			second := npuChip.FindStringSubmatch(row[0])
			if second == nil {
				return found, fmt.Errorf("expected the second row of NPU %s, got %q", open.ID, start(line))
			}
			open.ID, open.BusID = cmp.Or(second[1], open.ID), reported(row[1])
			open.MemoryMiB = mebibytes(capture(npuMemory, row[len(row)-1])) // HBM comes last, where there is any
			found.Devices, open = append(found.Devices, *open), nil
		}
	}
	if open != nil {
		return found, fmt.Errorf("the output ends before the second row of NPU %s", open.ID)
	}
	return found, nil
}
