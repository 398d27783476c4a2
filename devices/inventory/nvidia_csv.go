package inventory

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var namesAGPU = regexp.MustCompile(`(?:^|,)\s*(?:GPU-\S+|` + busID + `)\s*(?:,|$)`)

// nvidiaCSV reads `nvidia-smi --query-gpu=... --format=csv`, with any columns in any order, provided that they
// include the name and the UUID or bus ID. The tool quotes nothing, so this is not RFC 4180.
func nvidiaCSV(text string) (found Inventory, _ error) {
	var header []string
	interrupted := false // by a line that is no row: a warning, or the start of other output
	for line := range strings.Lines(text) {
		row := strings.Split(line, ",")
		if len(row) == 1 || strings.HasPrefix(line, "#") {
			interrupted = interrupted || strings.TrimSpace(line) != ""
			continue
		}
		if names := columnNames(row); slices.Contains(names, "name") && (slices.Contains(names, "uuid") || slices.Contains(names, "pci.bus_id")) {
			header, interrupted = names, false
			continue
		}
		if interrupted && (len(row) != len(header) || !namesAGPU.MatchString(line)) {
			header = nil
		}
		if header == nil {
			continue
		}
		if len(row) != len(header) {
			return found, fmt.Errorf("expected the header's %d columns, got %d in %q", len(header), len(row), start(line))
		}
		value := func(column string) string {
			if i := slices.Index(header, column); i >= 0 {
				return reported(row[i])
			}
			return ""
		}
		found.Driver = cmp.Or(found.Driver, value("kmd_version"), value("driver_version"))
		found.Firmware = cmp.Or(found.Firmware, value("vbios_version"))
		found.Devices = append(found.Devices, Device{
			ID: value("uuid"), Product: value("name"), BusID: value("pci.bus_id"), MemoryMiB: mebibytes(value("memory.total")),
			Health: nvidiaHealth(value("gpu_recovery_action")), Partitioned: value("mig.mode.current") == "Enabled",
		})
	}
	return found, nil
}

// columnNames drops the units from a header such as "memory.total [MiB]".
func columnNames(row []string) []string {
	names := make([]string, len(row))
	for i, cell := range row {
		name, _, _ := strings.Cut(cell, "[")
		names[i] = strings.ToLower(strings.TrimSpace(name))
	}
	return names
}
