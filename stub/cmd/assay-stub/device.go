package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/assay-project/assay/stub/internal/device"
	"github.com/assay-project/assay/stub/internal/plugin"
	"github.com/assay-project/assay/stub/simulation"
)

// simulated reads which devices a plugin or a DRA driver is to have.
func (p process) simulated() (config simulation.Config, err error) {
	decoder := json.NewDecoder(strings.NewReader(p.getenv(simulation.EnvConfig)))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&config); err != nil {
		return config, fmt.Errorf("%s: expected the plugin's configuration as JSON: %w", simulation.EnvConfig, err)
	}
	return config, nil
}

func (p process) devicePlugin(ctx context.Context) error {
	config, err := p.simulated()
	if err != nil {
		return err
	}
	devices, err := plugin.New(config)
	if err != nil {
		return fmt.Errorf("%s: %w", simulation.EnvConfig, err)
	}
	slog.Info("the simulated device plugin is starting; its devices do not exist", "version", version, "fault",
		config.Fault)
	return devices.Run(ctx, plugin.Dirs{Plugins: simulation.PluginDir, PodResources: simulation.PodResourcesDir})
}

// allocation is empty in a container that was given no simulated device. The plugin sets one variable for all
// devices, and the DRA driver one for each.
func (p process) allocation() (all simulation.Allocation, err error) {
	for _, variable := range append(simulation.DeviceVariables(), simulation.EnvDevices) {
		value := p.getenv(variable)
		if value == "" {
			continue
		}
		var part simulation.Allocation
		if err := json.Unmarshal([]byte(value), &part); err != nil {
			return all, fmt.Errorf("%s: %w", variable, err)
		}
		part.Devices = append(all.Devices, part.Devices...)
		all = part
	}
	sameFile := func(a, b simulation.Allocated) bool { return a.File == b.File }
	all.Devices = slices.CompactFunc(all.Devices, sameFile) // shares of one device merge
	return all, nil
}

// devices are those that the simulated plugin gave this container or, without any, those of a pretend host whose
// files are here.
func (p process) devices() (simulation.Host, error) {
	allocation, err := p.allocation()
	if err != nil || len(allocation.Devices) > 0 {
		return simulation.Host{Allocation: allocation}, err
	}
	for _, dir := range []string{"/usr/local/bin", "/usr/bin"} {
		for _, tool := range simulation.Tools() {
			host, err := simulation.ReadHost(filepath.Join(dir, tool))
			if err != nil {
				return simulation.Host{}, err
			}
			if host != nil {
				host.Devices = slices.DeleteFunc(host.Devices, isMissing)
				return *host, nil
			}
		}
	}
	return simulation.Host{}, nil
}

func isMissing(device simulation.Allocated) bool {
	_, err := os.Stat(device.File)
	return errors.Is(err, fs.ErrNotExist)
}

// holdDevices takes the first count devices, or all if count is 0. Like vLLM, it fails if there are too few.
// With no device at all, the stub is a plain server.
func (p process) holdDevices(count int) (device.Held, error) {
	host, err := p.devices()
	if err != nil {
		return nil, err
	}
	allocation := host.Allocation
	given := len(allocation.Devices)
	if given > 0 && count > given {
		return nil, fmt.Errorf("the flags for parallelism need %d devices, and this container has %d", count, given)
	}
	if given > 0 && count > 0 {
		allocation.Devices = allocation.Devices[:count]
	}
	return device.Hold(allocation)
}

// tool prints the layout that the profile's command asks for, whatever its arguments. Only on a pretend host does it
// also know the command that lists processes.
func (p process) tool(args []string) error {
	host, err := p.devices()
	if err != nil {
		return err
	}
	output := p.getenv(simulation.EnvToolOutput)
	if len(host.Devices) == 0 && output == "" {
		return errors.New("no simulated device was allocated to this container")
	}
	switch {
	case host.Processes.Device != "":
		output, err = host.Output(args, device.Read)
	case len(host.Devices) > 0:
		output, err = host.Allocation.Output(device.Read)
	}
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(p.stdout, "%s\n%s", simulation.Mark, output)
	return err
}

// listDev stands in for find, which the stub's image lacks.
func (p process) listDev() error {
	top, _ := filepath.Glob("/dev/*") // the patterns are valid
	below, _ := filepath.Glob("/dev/*/*")
	_, err := fmt.Fprintln(p.stdout, strings.Join(append(top, below...), "\n"))
	return err
}

// listOpen prints what each file descriptor in the pod leads to.
func (p process) listOpen() error {
	descriptors, _ := filepath.Glob("/proc/[0-9]*/fd/*")
	var paths []string
	for _, descriptor := range descriptors {
		if path, err := os.Readlink(descriptor); err == nil { // it may have been closed meanwhile
			paths = append(paths, path)
		}
	}
	_, err := fmt.Fprintln(p.stdout, strings.Join(paths, "\n"))
	return err
}
