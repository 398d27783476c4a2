package inventory

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var (
	// Driver 610 puts a deprecation notice in place of the driver's version, and gives it as KMD.
	nvidiaDriver = regexp.MustCompile(`(?i)(?:driver|kmd) version\s*:\s*(\d[\d.]*)`)
	nvidiaCUDA   = regexp.MustCompile(`(?i)cuda(?: umd)? version\s*:\s*(\d[\d.]*)`)
	// A GPU that has fallen off the bus gets this line in place of its description.
	nvidiaUnreachable = regexp.MustCompile(`(?i)unable to determine the device handle for.*`)
)

// parseNvidia reads every layout that the text holds, and joins what they say about each GPU.
func parseNvidia(text string) (Inventory, error) {
	if complaint := nvidiaUnreachable.FindString(text); complaint != "" {
		return Inventory{}, fmt.Errorf("expected every GPU to answer, but the tool says %q", start(complaint))
	}
	all := Inventory{Driver: capture(nvidiaDriver, text), Runtime: capture(nvidiaCUDA, text), Links: nvidiaLinks(text)}
	// The default table comes last, since it has no UUIDs and shortens long names.
	for _, layout := range []func(string) (Inventory, error){nvidiaXML, nvidiaCSV, nvidiaQuery, nvidiaList, nvidiaTable} {
		found, err := layout(text)
		if err != nil {
			return all, err
		}
		all.Driver, all.Runtime = cmp.Or(all.Driver, found.Driver), cmp.Or(all.Runtime, found.Runtime)
		all.Firmware = cmp.Or(all.Firmware, found.Firmware)
		for _, device := range found.Devices {
			device.Sharing = cmp.Or(device.Sharing, sharingInName(ParserNvidiaSMI, device.Product))
			all.Devices = join(all.Devices, device)
			if len(all.Devices) > maxDevices {
				return all, errTooMany
			}
		}
	}
	if all.Runtime != "" {
		all.Runtime = "CUDA " + all.Runtime
	}
	return all, nil
}

// join adds a device, or fills the gaps of its earlier entry. One with no UUID is known by its bus ID.
func join(devices []Device, next Device) []Device {
	i := slices.IndexFunc(devices, func(d Device) bool {
		if d.BusID == "" || next.BusID == "" {
			return next.ID != "" && d.ID == next.ID
		}
		return strings.EqualFold(d.BusID, next.BusID) && (next.ID == "" || d.ID == next.ID || d.ID == d.BusID)
	})
	if i < 0 {
		if next.ID == "" && slices.ContainsFunc(devices, func(d Device) bool { return d.BusID == "" && d.ID != "" }) {
			return devices // it may be one of those, and must not count twice
		}
		next.ID = cmp.Or(next.ID, next.BusID)
		return append(devices, next)
	}
	devices[i].fillFrom(next)
	return devices
}

// nvidiaSharing reads a GPU's virtualization mode. "Pass-Through" is a whole GPU in a virtual machine.
func nvidiaSharing(mode string) string {
	if strings.EqualFold(reported(mode), "VGPU") {
		return sharingVGPU
	}
	return ""
}

func enabled(mode string) bool { return strings.EqualFold(reported(mode), "Enabled") }

var topologyGPU = regexp.MustCompile(`^GPU\d+$`)

// nvidiaLinks reads the matrix of `topo -m`. GPUs come first in both directions; each pair is given once.
func nvidiaLinks(text string) []Link {
	var links []Link
	var columns []string
	for line := range strings.Lines(text) {
		row := strings.Fields(line)
		if len(row) < 2 || !topologyGPU.MatchString(row[0]) {
			continue
		}
		self := slices.Index(row, "X")
		if self < 0 {
			links, columns = nil, row
			continue
		}
		for i := self; i < len(columns) && i+1 < len(row) && topologyGPU.MatchString(columns[i]); i++ {
			links = append(links, Link{From: row[0], To: columns[i], Kind: row[i+1]})
		}
	}
	return links
}
