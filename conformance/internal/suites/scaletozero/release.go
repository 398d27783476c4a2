package scaletozero

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/suites/faults"
	"github.com/assay-project/assay/reports"
	"github.com/assay-project/assay/stub/simulation"
)

// Release checks that an idle service gives its devices back, as it found them.
var Release = harness.Check{
	ID:    reports.CheckScaleRelease,
	Level: reports.LevelScaleToZero,
	Summary: "A request to the running backend succeeds, and its pods then go away. " +
		"Another pod, which asks for every free device of the node, is given the same devices. " +
		"Their memory in use is back within 512 MiB of the idle reading. " +
		"Their health is no worse than before. " +
		"If devices are shared, the other pod need only be given a share, and the node must have lost none",
	Uses: harness.UsesMainService | harness.UsesAllDevices | harness.UsesIdleReading,
	Faults: []harness.Fault{
		faults.NeverIdle,
		{
			Name: "leaked-device", Does: "A device that was used is lost, while many others are free",
			Cause: "could not be allocated again",
			// Spare devices keep the run going, and would hide the leak from a careless check.
			Plugin: simulation.LeakedDevice, Devices: 32,
		},
		{
			Name: "leaked-memory", Does: "Device memory stays in use after the engine has ended", Cause: "was not freed",
			Plugin: simulation.LeakedMemory, NeedsStub: true,
		},
		{
			Name: "unhealthy-device", Does: "A device shows a fault once an engine has left it", Cause: "health",
			Plugin: simulation.UnhealthyDevice, NeedsStub: true,
		},
	},
	Run: harness.OnMain(release),
}

func release(ctx context.Context, t *harness.T, service *harness.Service) (string, error) {
	idle, err := service.ReadIdle(ctx)
	if err != nil {
		return "", err
	}
	nodes, err := devicesInUse(ctx, t, service, idle)
	if err != nil {
		return "", harness.Unobserved(err)
	}
	warm, err := service.Wake(ctx, harness.AsJSON)
	if err != nil {
		return "", err
	}
	if err := service.AwaitZero(ctx); err != nil {
		return "", err
	}
	took := time.Since(warm.End)
	t.Facts.SawDuration("scale-down", took)
	t.Facts.SawReplicas(0)
	if _, err := t.KeepCapacity(ctx, "after"); err != nil {
		return "", err
	}
	service.KeepState(ctx)

	observed := []string{fmt.Sprintf("the backend's pods were gone %s after a warm request",
		took.Round(10*time.Millisecond))}
	for _, node := range nodes {
		if err := node.awaitReallocation(ctx); err != nil {
			return "", err
		}
		observed = append(observed, node.observed...)
	}
	if !slices.ContainsFunc(nodes, func(node *usedNode) bool { return node.memoryUnread }) {
		t.Facts.SawMemoryAfterRelease()
	}
	return strings.Join(observed, "; "), nil
}

// devicesInUse wakes the backend, and notes the devices that it has on each node.
func devicesInUse(ctx context.Context, t *harness.T, service *harness.Service, idle harness.Idle) ([]*usedNode, error) {
	pods, stop, err := service.Warm(ctx)
	if err != nil {
		return nil, err
	}
	defer stop()
	capacity, err := t.Allocator.Capacity(ctx, service.Spec)
	if err != nil {
		return nil, err
	}
	nodes := map[string]*usedNode{}
	for _, pod := range pods {
		holding, err := t.DevicesOf(ctx, &pod)
		// After scale.out, the autoscaler may remove a spare replica at any moment.
		if harness.IsInconclusive(err) {
			t.Say(err.Error())
			continue
		}
		if err != nil {
			return nil, err
		}
		name := pod.Spec.NodeName
		if nodes[name] == nil {
			nodes[name] = newUsedNode(t, service, nodeNamed(capacity, name), idle)
		}
		nodes[name].add(holding)
	}
	if len(nodes) == 0 {
		return nil, harness.Inconclusive(errors.New("the backend's pods were removed before they could be examined"))
	}
	byName := func(a, b *usedNode) int { return strings.Compare(a.name, b.name) }
	return slices.SortedFunc(maps.Values(nodes), byName), nil
}
