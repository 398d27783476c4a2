package integrated

import (
	"context"
	"fmt"
	"slices"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/harness/allocation"
	"github.com/assay-project/assay/conformance/internal/prose"
	"github.com/assay-project/assay/reports"
	"github.com/assay-project/assay/stub/simulation"
)

// Allocation checks that the backend is given its devices. It also judges how the main service is set up.
var Allocation = harness.Check{
	ID:    reports.CheckIntegratedAllocation,
	Level: reports.LevelIntegrated,
	Summary: "The node advertises the profile's resource or, under DRA, devices of its class. " +
		"The backend holds as many identified devices as it asked for",
	Uses: harness.UsesMainService,
	Faults: []harness.Fault{{
		Name: "no-allocation", Does: "Containers get no device that can be named", Cause: "unidentified",
		Plugin: simulation.NoAllocation,
	}},
	Run: allocate,
}

func allocate(ctx context.Context, t *harness.T) (string, error) {
	service, err := t.Main(ctx)
	if err != nil {
		return "", err
	}
	ready, stop, err := service.Warm(ctx)
	if err != nil {
		return "", err
	}
	defer stop()
	pod := &ready[0]
	resource, want := service.DeviceKind(), service.Accelerators()

	nodes, err := t.KeepCapacity(ctx, "allocated")
	if err != nil {
		return "", err
	}
	i := slices.IndexFunc(nodes, func(n allocation.Node) bool { return n.Name == pod.Spec.NodeName })
	if i < 0 || nodes[i].Allocatable == 0 {
		return "", fmt.Errorf("the backend runs on %s, which does not advertise %s", pod.Spec.NodeName, resource)
	}
	asked, err := t.Allocator.Requested(ctx, pod)
	if err != nil {
		return "", harness.Unobserved(err)
	}
	if asked != want {
		return "", fmt.Errorf("the pod %s asks for %d of %s, expected %d", pod.Name, asked, resource, want)
	}

	holding, err := t.DevicesOf(ctx, pod)
	if err != nil {
		return "", err
	}
	held := holding.Given
	if len(held) != want {
		return "", fmt.Errorf("the pod %s holds %s, expected %d of %s", pod.Name, prose.List(held), want, resource)
	}
	t.Facts.SawBackendDevices(held)
	return fmt.Sprintf("%s advertises %d %s, and the backend was given %s",
		nodes[i].Name, nodes[i].Allocatable, resource, prose.List(held)), nil
}
