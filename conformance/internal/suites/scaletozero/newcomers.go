package scaletozero

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/harness/allocation"
	"github.com/assay-project/assay/conformance/internal/prose"
	"github.com/assay-project/assay/devices/identity"
)

// lookForNewcomers counts a device as given again if another team's pod now has it. It returns the node as it is.
func (n *usedNode) lookForNewcomers(ctx context.Context) (allocation.Node, error) {
	nodes, err := n.t.Allocator.Capacity(ctx, n.service.Spec)
	if err != nil {
		return allocation.Node{}, err
	}
	node := nodeNamed(nodes, n.name)
	for _, other := range node.Holders {
		if other.Namespace == n.t.Namespace.Name || slices.Contains(n.known, other) {
			continue
		}
		n.newcomers = slices.DeleteFunc(n.newcomers, func(h allocation.Holder) bool { return h == other })
		given, err := n.devicesOfNewcomer(ctx, other)
		if err != nil {
			n.newcomers = append(n.newcomers, other)
			continue
		}
		n.known = append(n.known, other)
		taken := n.settle(given)
		if len(taken) > 0 {
			n.memoryUnread = true
			n.observed = append(n.observed,
				prose.List(taken)+" went to another workload's pod, where memory and health cannot be read")
		}
	}
	return node, nil
}

// devicesOfNewcomer reads only what Kubernetes says. A run executes nothing in another team's pod.
func (n *usedNode) devicesOfNewcomer(ctx context.Context, other allocation.Holder) ([]identity.Device, error) {
	seen := identity.Observation{Pod: &corev1.Pod{}, Node: &corev1.Node{}}
	key := client.ObjectKey{Namespace: other.Namespace, Name: other.Pod}
	if err := n.t.Cluster.Get(ctx, key, seen.Pod); err != nil {
		return nil, err
	}
	if err := n.t.Cluster.Get(ctx, client.ObjectKey{Name: n.name}, seen.Node); err != nil {
		return nil, err
	}
	return n.t.Allocator.Identify(ctx, seen)
}
