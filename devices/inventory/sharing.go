package inventory

import "regexp"

// sharingVGPU is the Sharing of a virtual GPU.
const sharingVGPU = "vgpu"

var (
	// A vGPU is named after its card, its gigabytes and its series, as in "NVIDIA A10-4Q" or "GRID A100D-1-10C".
	nvidiaVGPU = regexp.MustCompile(`(?i)-\d+(?:A|B|B4|C|CME|Q)$`)
	// A vNPU is named after its chip and its template, as in "310P3vir04".
	ascendVNPU = regexp.MustCompile(`(?i)vir\d`)
)

// SharingOf returns the mechanism, such as "mig", by which a device is split or is itself a share. It is empty for a
// whole device. A device of which only the Product is known is judged by that.
func (t Tool) SharingOf(device Device) string {
	switch {
	case device.Sharing != "":
		return device.Sharing
	case device.Partitioned && t.Parser == ParserNvidiaSMI:
		return "mig"
	case device.Partitioned:
		return "partition"
	}
	return sharingInName(t.Parser, device.Product)
}

func sharingInName(parser, product string) string {
	switch {
	case parser == ParserNvidiaSMI && nvidiaVGPU.MatchString(product):
		return sharingVGPU
	case parser == ParserNPUSMI && ascendVNPU.MatchString(product):
		return "vnpu"
	}
	return ""
}
