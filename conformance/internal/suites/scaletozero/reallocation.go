package scaletozero

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/harness/allocation"
	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/prose"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/devices/identity"
)

// usedNode follows the devices that the backend had on one node, until other pods have been given them.
type usedNode struct {
	t       *harness.T
	service *harness.Service
	name    string
	// capacity is how many devices the node had while the backend ran.
	capacity int
	// owed are the devices that no other pod has been given yet.
	owed []identity.Device
	// before is how the devices were before the backend left them.
	before earlierState

	// known are the pods that held devices beside the backend, and any newcomer that is known to hold only others.
	known []allocation.Holder
	// newcomers are other teams' pods that came later, and may have been given the backend's devices.
	newcomers []allocation.Holder

	observed     []string
	memoryUnread bool
}

func newUsedNode(t *harness.T, service *harness.Service, node allocation.Node, idle harness.Idle) *usedNode {
	return &usedNode{
		t: t, service: service, name: node.Name, capacity: node.Capacity, known: node.Holders,
		before: earlierState{idle: idle},
	}
}

func (n *usedNode) add(backend harness.Holding) {
	n.owed = append(n.owed, backend.Given...)
	n.before.add(backend)
}

// nodeNamed returns a node with no devices if nodes lacks it.
func nodeNamed(nodes []allocation.Node, name string) allocation.Node {
	i := slices.IndexFunc(nodes, func(node allocation.Node) bool { return node.Name == name })
	if i < 0 {
		return allocation.Node{Name: name}
	}
	return nodes[i]
}

// holder is a pod of the run's own that was given some of the backend's devices.
type holder struct {
	pod *corev1.Pod
	// idle is false if the pod runs the engine, because the image can run nothing else.
	idle bool
	harness.Holding
}

// awaitReallocation waits until other pods have been given each device, and judges the state of those that it can read.
// What another team's pod may have caused is never a failure.
func (n *usedNode) awaitReallocation(ctx context.Context) (err error) {
	for len(n.owed) > 0 && err == nil {
		var next *holder
		what := "the backend's devices to be given to another pod"
		err = n.t.Await(ctx, what, n.t.Profile.Limits.Drain.Duration, func(context.Context) (err error) {
			next, err = n.reallocate(ctx) // a pod that is slow to start may outlast the wait
			return err
		})
		if next != nil {
			err = n.judge(ctx, next)
		}
	}
	if err != nil && len(n.newcomers) > 0 {
		return harness.Unobserved(fmt.Errorf("%w; another workload may be the cause, since meanwhile %s",
			err, prose.List(n.newcomers)))
	}
	return err
}

// reallocate tries once to have another pod given some of the devices. It returns no holder if other teams have all.
func (n *usedNode) reallocate(ctx context.Context) (*holder, error) {
	node, err := n.lookForNewcomers(ctx)
	if err != nil || len(n.owed) == 0 {
		return nil, err
	}
	stillOwed := fmt.Errorf("%s could not be allocated again", prose.List(n.owed))
	next, err := n.holdAllFree(ctx, node)
	if kube.Unanswered(err) {
		return nil, err
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %s", stillOwed, err.Error()) // not final: another workload may have come between
	}

	next.Holding, err = n.t.Examine(ctx, next.pod)
	if harness.IsInconclusive(err) {
		err = harness.Unobserved(errors.New(err.Error())) // another attempt would not see what this backend left behind
	}
	if err == nil {
		err = sameNumbering(n.owed[0], next.Holding)
	}
	if err == nil {
		settled := n.settle(next.Given)
		if len(settled) > 0 {
			n.observed = append(n.observed, prose.List(settled)+" could be allocated again")
			return next, nil
		}
		err = stillOwed
	}
	return nil, errors.Join(err, n.t.RemovePod(context.WithoutCancel(ctx), next.pod))
}

// judge reads the devices in next, and then removes that pod.
func (n *usedNode) judge(ctx context.Context, next *holder) error {
	state, err := n.before.awaitRestored(ctx, n.t, next)
	n.memoryUnread = n.memoryUnread || !state.memoryRead
	n.observed = append(n.observed, state.observed)
	removal := n.t.RemovePod(context.WithoutCancel(ctx), next.pod)
	return cmp.Or(err, harness.Unobserved(removal))
}

// settle takes the devices that another pod was given off those that are owed, and returns them.
func (n *usedNode) settle(given []identity.Device) (settled []identity.Device) {
	n.owed = slices.DeleteFunc(n.owed, func(owed identity.Device) bool {
		isGiven := slices.ContainsFunc(given, func(device identity.Device) bool { return same(owed, device) })
		if isGiven {
			settled = append(settled, owed)
		}
		return isGiven
	})
	return settled
}

// holdAllFree starts one pod that has every free device of the node. With fewer, the plugin could hand out a spare in
// place of one that leaked.
func (n *usedNode) holdAllFree(ctx context.Context, node allocation.Node) (*holder, error) {
	count := node.Free()
	if count == 0 {
		return nil, fmt.Errorf("no %s is free: %s", n.service.DeviceKind(), node)
	}
	if n.before.shared {
		// Shares merge inside a pod, so they cannot all be named. A lost one shows in the node's count.
		if node.Allocatable < node.Capacity {
			return nil, errors.New(node.String())
		}
		if node.Capacity < n.capacity {
			return nil, fmt.Errorf("%s, and had %d", node, n.capacity)
		}
		count = n.service.Accelerators()
	}
	limit := n.t.Profile.Limits.Ready.Duration
	pod, err := n.t.StartIdlePod(ctx, n.name, count, limit)
	if !errors.Is(err, harness.ErrCannotIdle) {
		return &holder{pod: pod, idle: true}, err
	}
	pod = workload.PlainPod(n.service.Spec, count)
	pod.GenerateName = "reallocation-"
	n.service.AddWeights(pod, n.t.StagerImage)
	return &holder{pod: pod}, n.t.StartPod(ctx, pod, n.name, limit)
}

// sameNumbering fails if one pod's devices have the host's numbers, and the other's only those within the pod.
func sameNumbering(owed identity.Device, next harness.Holding) error {
	source := next.Given[0].Source
	if next.Seen.Named || (owed.Source == identity.Tool) == (source == identity.Tool) {
		return nil
	}
	return harness.Unobserved(fmt.Errorf("the source %s names the backend's devices, and %s those of the next pod; "+
		"the two number devices differently", owed.Source, source))
}

// same compares whole devices by what they physically are, since two sources may spell one ID differently.
// One share of a node is as good as another.
func same(a, b identity.Device) bool {
	whole := a.Physical != "" && a.Sharing == "" && b.Sharing == ""
	return a.Node == b.Node && (a.ID == b.ID || a.Sharing != "" || whole && a.Physical == b.Physical)
}
