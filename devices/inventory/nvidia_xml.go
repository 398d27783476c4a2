package inventory

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"strings"
)

type nvidiaLog struct {
	Driver string `xml:"driver_version"`
	KMD    string `xml:"kmd_version"`
	CUDA   string `xml:"cuda_version"`
	GPUs   []struct {
		BusID      string   `xml:"id,attr"`
		Product    string   `xml:"product_name"`
		UUID       string   `xml:"uuid"`
		VBIOS      string   `xml:"vbios_version"`
		Recovery   string   `xml:"gpu_recovery_action"`
		Memory     string   `xml:"fb_memory_usage>total"`
		MIG        string   `xml:"mig_mode>current_mig"`
		Partitions []string `xml:"mig_devices>mig_device>fb_memory_usage>total"`
	} `xml:"gpu"`
}

// nvidiaXML reads `nvidia-smi -q -x`. It counts the GPUs that are described, not attached_gpus.
func nvidiaXML(text string) (found Inventory, _ error) {
	root := strings.Index(text, "<nvidia_smi_log")
	if root < 0 {
		return found, nil
	}
	var log nvidiaLog
	if err := xml.Unmarshal([]byte(text[root:]), &log); err != nil {
		return found, fmt.Errorf("the XML is damaged or cut short: %w", err)
	}
	found.Driver, found.Runtime = cmp.Or(versionNumber(log.KMD), versionNumber(log.Driver)), versionNumber(log.CUDA)
	for _, gpu := range log.GPUs {
		device := Device{
			ID: reported(gpu.UUID), Product: reported(gpu.Product), BusID: reported(gpu.BusID), MemoryMiB: mebibytes(gpu.Memory),
			Health: nvidiaHealth(gpu.Recovery), Partitioned: reported(gpu.MIG) == "Enabled",
		}
		for _, memory := range gpu.Partitions {
			device.Partitions = append(device.Partitions, Partition{MemoryMiB: mebibytes(memory)})
		}
		found.Firmware = cmp.Or(found.Firmware, reported(gpu.VBIOS))
		found.Devices = append(found.Devices, device)
	}
	return found, nil
}

// versionNumber drops the deprecation notice that may follow or replace a version.
func versionNumber(text string) string {
	text = strings.TrimSpace(text)
	return strings.TrimSuffix(text, strings.TrimLeft(text, "0123456789."))
}
