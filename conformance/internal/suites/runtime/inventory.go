package runtime

import (
	"context"
	"fmt"
	"net"
	"net/url"
	"os/exec"
	"slices"
	"strings"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/devices/inventory"
	"github.com/assay-project/assay/reports"
)

// takeInventory: the vendor's tool, run where the engine runs, sees a device that matches the profile.
func takeInventory(ctx context.Context, run *harness.Run) (string, error) {
	look := inPod
	if run.Endpoint != nil {
		look = onThisHost
	}
	seen, where, err := look(ctx, run)
	if err != nil {
		return "", err
	}
	source := strings.Join(run.Profile.Tool.Command, " ") + " " + where
	run.Seen.Inventory, run.Seen.InventorySource = &seen, source
	if err := run.Profile.CheckInventory(seen); err != nil {
		return "", err
	}
	found := fmt.Sprintf("%d x %s", len(seen.Devices), seen.Devices[0].Product)
	if seen.Simulated {
		run.Report.Observations.Simulated = true
		return fmt.Sprintf("%s shows %s, marked as simulated", run.Profile.Tool.Command[0], found), nil
	}
	if run.Endpoint != nil && !inUse(ctx, run) {
		return fmt.Sprintf("%s shows %s, but no process on it, so the server may not be using it: this is no hardware evidence", run.Profile.Tool.Command[0], found), nil
	}
	run.Report.Observations.PhysicalDevice = &reports.Proof{Detail: found, Source: source}
	return fmt.Sprintf("%s shows %s", run.Profile.Tool.Command[0], found), nil
}

func inPod(ctx context.Context, run *harness.Run) (seen inventory.Inventory, where string, err error) {
	pod, err := run.EngineContainer(ctx)
	if err != nil {
		return seen, "", harness.Unobserved(err)
	}
	if command := run.Profile.Tool.Topology; command != nil {
		if topology, err := run.Exec(ctx, pod, command); err == nil {
			run.Seen.Topology = run.Keep(topology, "inventory", "topology.txt")
		}
	}
	if seen, err = run.Inventory(ctx, pod); err == nil {
		run.Seen.InventoryNode = pod.Spec.NodeName
	}
	return seen, "in the engine's pod on " + pod.Spec.NodeName, err
}

// onThisHost counts only if the endpoint is on this host too: otherwise the device would vouch for another machine.
func onThisHost(ctx context.Context, run *harness.Run) (seen inventory.Inventory, where string, err error) {
	if endpoint, err := url.Parse(run.Endpoint.BaseURL); err != nil || !isThisHost(endpoint.Hostname()) {
		return seen, "", harness.Unobserved(fmt.Errorf(
			"%s is not an address of this host, so its device cannot be seen; run Assay on the server, with an endpoint at localhost", run.Endpoint.BaseURL))
	}
	ctx, cancel := context.WithTimeout(ctx, run.Profile.Limits.Request.Duration)
	defer cancel()
	seen, err = run.Profile.Tool.Run(ctx)
	run.Keep([]byte(seen.Raw), "inventory", "host.txt")
	return seen, "on the endpoint's host", harness.Unobserved(err)
}

// inUse keeps an idle device from vouching for a server that runs on the CPU, or behind a tunnel.
func inUse(ctx context.Context, run *harness.Run) bool {
	usage := run.Profile.Tool.InUse
	if usage == nil {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, run.Profile.Limits.Request.Duration)
	defer cancel()
	output, err := exec.CommandContext(ctx, usage.Command[0], usage.Command[1:]...).Output()
	run.Keep(output, "inventory", "in-use.txt")
	return err == nil && usage.Pattern.Match(output)
}

func isThisHost(host string) bool {
	ip := net.ParseIP(host)
	own, _ := net.InterfaceAddrs() // without them, only loopback counts
	return strings.EqualFold(host, "localhost") || ip.IsLoopback() || slices.ContainsFunc(own, func(address net.Addr) bool {
		network, ok := address.(*net.IPNet)
		return ok && network.IP.Equal(ip)
	})
}
