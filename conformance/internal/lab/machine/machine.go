// Package machine finds the accelerators of this machine, and describes how a container gets each of them.
// It changes nothing, and downloads nothing unless the vendor's generator of CDI specs has to be installed.
package machine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/devices/inventory"
)

// toolLimit is how long the vendor's tool gets. With no persistence daemon, nvidia-smi wakes each GPU first.
const toolLimit = time.Minute

// Machine is this machine's accelerators of one product.
type Machine struct {
	Profile *devices.Profile
	// Seen is all that the vendor's tool shows, and Free the devices that a lab may use.
	Seen inventory.Inventory
	Free []inventory.Device
	// LeftAlone says, for each other device, why.
	LeftAlone []string
	Room      Room
}

// Find runs the vendor's tool. device is as for devices.Select; if it is empty, the vendor is the one whose tool is
// installed. The error says why no lab could use the devices, and what to do about it.
func Find(ctx context.Context, device string) (*Machine, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, toolLimit, fmt.Errorf("it gave no answer in %s", toolLimit))
	defer cancel()
	if device == "" {
		device = installedVendor()
	}
	if device == "" {
		return nil, errors.New("this machine has no device and tool of a known vendor; " +
			"install the driver, or name a folder with a profile as the device")
	}
	nearest, err := devices.Select(device, nil)
	if err != nil {
		return nil, err
	}
	seen, err := look(ctx, nearest)
	if err != nil {
		return nil, err
	}
	whole := seen
	whole.Devices = slices.DeleteFunc(slices.Clone(seen.Devices), func(d inventory.Device) bool { return d.Partitioned })
	if len(whole.Devices) == 0 {
		whole = seen // chooseFree says why none can be used
	}
	profile, err := devices.SelectSeen(device, whole)
	if err != nil {
		return nil, err
	}
	m := &Machine{Profile: profile, Seen: seen, Room: thisRoom()}
	if err := m.chooseFree(ctx); err != nil {
		return nil, err
	}
	if err := m.checkFiles(); err != nil {
		return nil, err
	}
	return m, nil
}

// Has reports whether this machine seems to have devices of the profile's vendor. It runs no program.
func Has(profile *devices.Profile) bool {
	_, noTool := exec.LookPath(profile.Tool.Command[0])
	top, _ := filepath.Glob("/dev/*") // the patterns are valid
	below, _ := filepath.Glob("/dev/*/*")
	listing := strings.Join(append(top, below...), "\n")
	return noTool == nil && len(profile.Inspection.Files([]byte(listing))) > 0
}

func installedVendor() string {
	for _, profile := range devices.All() {
		if profile.Default && Has(profile) {
			return profile.Vendor
		}
	}
	return ""
}

// look lists the devices, with their counters if the tool gives those.
func look(ctx context.Context, profile *devices.Profile) (inventory.Inventory, error) {
	// A tool that may not open these files seldom says so.
	present, _ := expand(profile.Host.ControlFiles)
	if err := checkAccess(present); err != nil {
		return inventory.Inventory{}, err
	}
	if seen, err := profile.Tool.ReadCounters(ctx, inventory.OnHost); err == nil {
		return seen, nil
	}
	seen, err := profile.Tool.Run(ctx)
	tool := profile.Tool.Command[0]
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return seen, fmt.Errorf("-host found no %s device, since %s is not on PATH; "+
			"install the vendor's driver and that tool, or leave out -host to simulate the device", profile.Vendor, tool)
	case err != nil:
		return seen, fmt.Errorf("-host found no %s device: %w; see that the driver is loaded, and that `%s` works for you",
			profile.Vendor, err, tool)
	}
	return seen, nil
}

func (m *Machine) chooseFree(ctx context.Context) error {
	withProcess := m.Profile.Tool.DevicesInUse(ctx, inventory.OnHost)
	for _, device := range m.Seen.Devices {
		if obstacle := m.obstacle(device, withProcess); obstacle != "" {
			m.LeftAlone = append(m.LeftAlone, fmt.Sprintf("the device %s is left alone: %s", device.ID, obstacle))
		} else {
			m.Free = append(m.Free, device)
		}
	}
	if len(m.Free) == 0 {
		return fmt.Errorf("-host has no device to use:\n%s", strings.Join(m.LeftAlone, "\n"))
	}
	return nil
}

// obstacle says why a lab must not use a device, with the remedy, or is empty.
func (m *Machine) obstacle(device inventory.Device, withProcess []string) string {
	// An idle driver takes up to a tenth of the memory, and a desktop's display a little more. An engine takes most.
	mostIdleMiB := device.MemoryMiB / 3
	alone := inventory.Inventory{Devices: []inventory.Device{device}}
	wrong := m.Profile.CheckInventory(alone)
	switch used := device.MemoryUsedMiB; {
	case device.Partitioned:
		return "it is split into partitions, and -host gives pods whole devices; turn that off, or use a cluster"
	case wrong != nil:
		return wrong.Error()
	case slices.Contains(withProcess, device.ID):
		return "another process computes on it; end that process"
	case used != nil && mostIdleMiB > 0 && *used > mostIdleMiB:
		return fmt.Sprintf("%d of its %d MiB are in use; end the process that holds them", *used, device.MemoryMiB)
	}
	return ""
}

// checkFiles finds a file of the driver that is missing, or that the user may not open.
func (m *Machine) checkFiles() error {
	files, err := expand(m.Profile.Host.ControlFiles)
	problems := []error{m.withRemedy(err)}
	for _, device := range m.Free {
		own, err := m.filesOf(device)
		files, problems = append(files, own...), append(problems, m.withRemedy(err))
	}
	if _, err := expand(workload.Main(m.Profile).HostMounts()); err != nil {
		problems = append(problems, fmt.Errorf("%w; install the driver's files there, "+
			"or correct accelerator.hostMounts in the profile's runtime.yaml", err))
	}
	return errors.Join(append(problems, checkAccess(files))...)
}

func (m *Machine) withRemedy(missing error) error {
	if missing == nil {
		return nil
	}
	return fmt.Errorf("%w; %s", missing, cmp.Or(m.Profile.Host.Remedy, "load the driver, or correct host in the profile"))
}
