package devices

import (
	"fmt"
	"path"
	"strings"
)

// Host says how a container gets the device on a machine that has only the driver. It is what the vendor's recipe
// for `docker run` passes, apart from the driver's folders, which are the runtime's hostMounts.
//
// A path may have wildcards, as in a shell. One that has none must exist.
type Host struct {
	// DeviceFiles are the files of one device, with {id} for the tool's ID of it and {bus} for its PCI address.
	// A folder under /sys stands for the file that the kernel names there.
	DeviceFiles []string `json:"deviceFiles,omitempty"`
	// ControlFiles are those that all devices share.
	ControlFiles []string `json:"controlFiles,omitempty"`
	// Generate prints a CDI spec that names each device by the tool's ID. It runs if the host has no such spec.
	Generate []string `json:"generate,omitempty"`
	// Remedy tells the user how to make a file that is missing.
	Remedy string `json:"remedy,omitempty"`
}

func (m *mistakes) host(h Host) {
	for i, file := range h.DeviceFiles {
		field := fmt.Sprintf("host.deviceFiles[%d]", i)
		m.devicePath(field, strings.NewReplacer("{id}", "0", "{bus}", "0").Replace(file), file)
		m.require(strings.Contains(file, "{id}") || strings.Contains(file, "{bus}"), field,
			"expected {id} or {bus} in it, got %q; a file that all devices share goes under controlFiles", file)
	}
	for i, file := range h.ControlFiles {
		m.devicePath(fmt.Sprintf("host.controlFiles[%d]", i), file, file)
	}
	m.require(len(h.Generate) == 0 || h.Generate[0] != "" && !strings.Contains(h.Generate[0], " "),
		"host.generate", "expected the program and its arguments as a list, got %q", h.Generate)
}

// devicePath judges a path whose placeholders have been filled in.
func (m *mistakes) devicePath(field, filled, written string) {
	_, err := path.Match(filled, "")
	placed := strings.HasPrefix(filled, "/dev/") || strings.HasPrefix(filled, "/sys/")
	m.require(err == nil && placed && path.Clean(filled) == filled && !strings.ContainsAny(filled, "{}"), field,
		"expected a clean path under /dev or /sys, got %q", written)
}
