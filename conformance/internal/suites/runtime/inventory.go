package runtime

import (
	"context"
	"strings"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/harness/facts"
	"github.com/assay-project/assay/devices/inventory"
	"github.com/assay-project/assay/reports"
	"github.com/assay-project/assay/stub/simulation"
)

// Inventory checks that the device is the one that the profile is for.
var Inventory = harness.Check{
	ID:      reports.CheckRuntimeInventory,
	Level:   reports.LevelRuntime,
	Summary: "The vendor's tool, run beside the engine, sees the profile's product and no other",
	Uses:    harness.UsesEngine,
	Faults: []harness.Fault{{
		Name: "wrong-device", Does: "The tool shows another product", Cause: "wrong device",
		Plugin: simulation.WrongDevice,
	}},
	Run: takeInventory,
}

func takeInventory(ctx context.Context, t *harness.T) (string, error) {
	look := inPod
	if t.Endpoint != nil {
		look = onThisHost
	}
	output, where, err := look(ctx, t)
	if err != nil {
		return "", err
	}
	command := t.Profile.Tool.Command
	seen := facts.Inventory{Inventory: output, Source: strings.Join(command, " ") + " " + where}
	t.Facts.SawInventory(seen)
	if err := t.Profile.CheckInventory(output); err != nil {
		return "", err
	}

	observed := command[0] + " shows " + seen.Summary()
	switch {
	case seen.Simulated:
		observed += ", marked as simulated"
	case t.Endpoint != nil && showsNoProcess(ctx, t):
		observed += ", but no process on it: the server is not using it, or runs where the tool cannot see processes"
	}
	return observed, nil
}

func inPod(ctx context.Context, t *harness.T) (seen inventory.Inventory, where string, err error) {
	pod, err := t.EngineContainer(ctx)
	if err != nil {
		return seen, "", harness.Unobserved(err)
	}
	node, err := t.NodeOf(ctx, pod)
	if err != nil {
		return seen, "", err
	}
	if command := t.Profile.Tool.Topology; command != nil {
		if topology, err := t.Exec(ctx, pod, command); err == nil {
			t.Facts.SawTopology(t.Keep(topology, "inventory", "topology.txt"))
		}
	}
	view, err := t.MeterIn(ctx, pod).List(ctx)
	return view.Inventory, "in the engine's pod on " + node.Name, harness.Unobserved(err)
}

func onThisHost(ctx context.Context, t *harness.T) (seen inventory.Inventory, where string, err error) {
	meter, err := t.MeterOnHost()
	if err != nil {
		return seen, "", err
	}
	if command := t.Profile.Tool.Topology; command != nil {
		ctx, cancel := context.WithTimeout(ctx, t.Profile.Limits.Request.Duration)
		defer cancel()
		if topology, err := inventory.OnHost(ctx, command); err == nil {
			t.Facts.SawTopology(t.Keep(topology, "inventory", "topology.txt"))
		}
	}
	view, err := meter.List(ctx)
	return view.Inventory, "on the endpoint's host", harness.Unobserved(err)
}

// showsNoProcess is only a hint for the user. In a container, a tool may list no process on a busy device.
func showsNoProcess(ctx context.Context, t *harness.T) bool {
	usage := t.Profile.Tool.InUse
	if usage == nil {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, t.Profile.Limits.Request.Duration)
	defer cancel()
	output, err := inventory.OnHost(ctx, usage.Command)
	t.Keep(output, "inventory", "in-use.txt")
	return err == nil && !usage.Pattern.Match(output)
}
