package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/assay-project/assay/conformance/internal/harness/allocation"
)

// mostNodesNamed keeps a finding readable on a large cluster.
const mostNodesNamed = 5

func freeDevices(ctx context.Context, needs Needs) (Verdict, string) {
	m := needs.Spec
	nodes, err := needs.Allocator.Capacity(ctx, m)
	if err != nil {
		return unreadable(err)
	}
	if len(nodes) == 0 {
		return noEligibleNode(ctx, needs)
	}
	replicas := allocation.Room(nodes, needs.KeptNamespace, m.Accelerators())
	var shortages []string
	for _, node := range nodes {
		shortages = append(shortages, node.String())
	}
	switch most := int(m.Scaling().Max); {
	case replicas == 0:
		return Problem, fmt.Sprintf("no node has %d free and healthy %s: %s",
			m.Accelerators(), m.DeviceKind(), some(shortages))
	case replicas < most:
		return Warning, fmt.Sprintf("there are free devices for %d of %d replicas, and the claim will say so: %s",
			replicas, most, some(shortages))
	}
	return OK, fmt.Sprintf("there are free devices for %d replicas", replicas)
}

func noEligibleNode(ctx context.Context, needs Needs) (Verdict, string) {
	m := needs.Spec
	nodes, err := nodesWithDevices(ctx, needs)
	if err != nil {
		return unreadable(err)
	}
	const none = "no node can take the engine: "
	switch {
	case len(nodes) == 0 && needs.usesDRA():
		return Problem, none + "none has a device of the class " + m.DeviceClass()
	case len(nodes) == 0:
		return Problem, fmt.Sprintf(none+"none advertises %s; start the vendor's device plugin, or add -simulate%s",
			m.Resource(), draHint(ctx, needs))
	}
	var obstacles []string
	for _, node := range nodes {
		obstacles = append(obstacles, node.Name+" "+m.Obstacle(node))
	}
	return Problem, fmt.Sprintf(none+"of those that advertise %s, %s; change the node, or the profile's runtime.yaml",
		m.DeviceKind(), some(obstacles))
}

// nodesWithDevices have the profile's devices, whatever keeps the engine off them.
func nodesWithDevices(ctx context.Context, needs Needs) ([]corev1.Node, error) {
	lacks := func(node corev1.Node) bool { return node.Status.Capacity.Name(needs.Spec.Resource(), "").IsZero() }
	if needs.usesDRA() {
		names := nodesWithClass(ctx, needs)
		lacks = func(node corev1.Node) bool { return !slices.Contains(names, node.Name) }
	}
	var nodes corev1.NodeList
	err := needs.Cluster.List(ctx, &nodes)
	return slices.DeleteFunc(nodes.Items, lacks), err
}

func some(aboutNodes []string) string {
	if more := len(aboutNodes) - mostNodesNamed; more > 0 {
		aboutNodes = append(aboutNodes[:mostNodesNamed], fmt.Sprintf("and %d more nodes", more))
	}
	return strings.Join(aboutNodes, "; ")
}
