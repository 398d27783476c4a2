package inventory

import (
	"cmp"
	"regexp"
	"strings"
)

var (
	listGPU = regexp.MustCompile(`^GPU \d+: (.+) \(UUID: (\S+)\)$`)
	listMIG = regexp.MustCompile(`^MIG (\S+)\s+Device\s+\d+: \(UUID: (\S+)\)$`)
)

// nvidiaList reads `nvidia-smi -L`, the one layout that names MIG devices.
func nvidiaList(text string) (found Inventory, _ error) {
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if gpu := listGPU.FindStringSubmatch(line); gpu != nil {
			found.Devices = append(found.Devices, Device{ID: gpu[2], Product: gpu[1]})
		} else if mig := listMIG.FindStringSubmatch(line); mig != nil && len(found.Devices) > 0 {
			parent := &found.Devices[len(found.Devices)-1]
			parent.Partitioned, parent.Partitions = true, append(parent.Partitions, Partition{ID: mig[2], Profile: mig[1]})
		}
	}
	return found, nil
}

const busID = `[0-9A-Fa-f]{4,8}:[0-9A-Fa-f]{2}:[0-9A-Fa-f]{2}\.[0-9A-Fa-f]`

// queryField matches the value of the last name, where each name is on the line after the one before.
func queryField(names ...string) *regexp.Regexp {
	return regexp.MustCompile(`(?m)^[ \t]*` + strings.Join(names, `\s+`) + `[ \t]*:(.*)$`)
}

var (
	queryGPU       = regexp.MustCompile(`(?m)^[ \t]*GPU (` + busID + `)[ \t]*$`)
	queryUUID      = queryField("GPU UUID")
	queryProduct   = queryField("Product Name")
	queryVBIOS     = queryField("VBIOS Version")
	queryRecovery  = queryField("GPU Recovery Action")
	queryMemory    = queryField("FB Memory Usage", "Total")
	queryMIG       = queryField("MIG Mode", "Current")
	queryMIGMemory = queryField("Shared FB Memory Usage", "Total")
)

// nvidiaQuery reads `nvidia-smi -q`.
func nvidiaQuery(text string) (found Inventory, _ error) {
	for _, block := range blocks(queryGPU, text) {
		device := Device{
			ID: capture(queryUUID, block), Product: capture(queryProduct, block), BusID: capture(queryGPU, block),
			MemoryMiB: mebibytes(capture(queryMemory, block)), Health: nvidiaHealth(capture(queryRecovery, block)),
			Partitioned: capture(queryMIG, block) == "Enabled",
		}
		for _, memory := range queryMIGMemory.FindAllStringSubmatch(block, -1) {
			device.Partitions = append(device.Partitions, Partition{MemoryMiB: mebibytes(memory[1])})
		}
		found.Firmware = cmp.Or(found.Firmware, capture(queryVBIOS, block))
		found.Devices = append(found.Devices, device)
	}
	return found, nil
}

var (
	tableGPU    = regexp.MustCompile(`(?m)^[ \t]*\|\s+\d+\s+(\S[^|\n]*?)\s+(?:On|Off)\s*\|\s*(` + busID + `)`)
	tableMemory = regexp.MustCompile(`^[^\n]*\n[^\n]*MiB\s*/\s*(\d+MiB)`)
	tableMIG    = regexp.MustCompile(`^[^\n]*\n[^\n]*\n[^\n]*\bEnabled\s*\|`)
)

// nvidiaTable reads what nvidia-smi prints with no arguments: three rows a GPU.
func nvidiaTable(text string) (found Inventory, _ error) {
	for _, block := range blocks(tableGPU, text) {
		if gpu := tableGPU.FindStringSubmatch(block); gpu != nil {
			found.Devices = append(found.Devices, Device{
				Product: gpu[1], BusID: gpu[2], MemoryMiB: mebibytes(capture(tableMemory, block)), Partitioned: tableMIG.MatchString(block),
			})
		}
	}
	return found, nil
}
