package target

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/assay-project/assay/conformance/internal/harness/allocation"
	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/lab/simulate"
	"github.com/assay-project/assay/conformance/internal/release/build"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/devices"
)

// chooseNode returns the hostname of the matching node with the most free devices, if the scheduler could otherwise
// choose another product, or bind a node-local cache to a node that has no room. It is empty if neither can happen.
func (c *cluster) chooseNode(ctx context.Context, p plan, nodes []corev1.Node) (string, error) {
	if p.kept != nil {
		return p.kept.PinnedTo(), nil // the weights are there
	}
	m := workload.Main(p.profile)
	eligible, err := allocation.For(c.connection, p.profile).Capacity(ctx, m)
	if err != nil || len(eligible) < 2 {
		return "", err
	}
	hostname := map[string]string{}
	for _, node := range nodes {
		if p.published.has(p.profile, node) {
			hostname[node.Name] = node.Labels[corev1.LabelHostname]
		}
	}
	matching := slices.DeleteFunc(slices.Clone(eligible), func(n allocation.Node) bool { return hostname[n.Name] == "" })
	if len(matching) == 0 || len(matching) == len(eligible) && !m.CacheIsOnOneNode() {
		return "", nil
	}
	best := slices.MaxFunc(matching, func(a, b allocation.Node) int { return a.Free() - b.Free() })
	return hostname[best.Name], nil
}

// planSimulation returns the profile as it runs on simulated devices and, if no node has those, the node to get them.
func (c *cluster) planSimulation(
	ctx context.Context, nodes []corev1.Node, published published,
) (_ *devices.Profile, node string, _ error) {
	declared := c.profile.Declared
	stub, err := c.stubImage(ctx)
	if err != nil {
		return nil, "", err
	}
	if serving := published.simulatedFor(declared, nodes); len(serving) > 0 {
		temporary := slices.ContainsFunc(serving, func(n corev1.Node) bool { return simulate.IsTemporary(&n, declared) })
		simulated := onStub(c.config, declared, stub, !temporary)
		return simulated, "", c.keepStorageClass(ctx, simulated, !temporary)
	}

	repels := func(t corev1.Taint) bool { return t.Effect != corev1.TaintEffectPreferNoSchedule }
	for _, candidate := range nodes {
		hasDevices := published.isTaken(declared, candidate)
		if !hasDevices && !candidate.Spec.Unschedulable && !slices.ContainsFunc(candidate.Spec.Taints, repels) {
			simulated := onStub(c.config, declared, stub, false)
			return simulated, candidate.Name, c.keepStorageClass(ctx, simulated, false)
		}
	}
	return nil, "", fmt.Errorf(
		"-simulate needs a schedulable, untainted node that has no real %s, and the cluster has none",
		workload.Main(declared).DeviceKind())
}

// stubImage is the one that the user named, or else that of a simulated plugin that runs, or else this version's.
func (c *cluster) stubImage(ctx context.Context) (string, error) {
	if c.config.StubImage != "" {
		return c.config.ImageOf(build.Stub), nil
	}
	plugin := c.profile.Declared.Simulated("").PluginPods[0]
	pods, err := c.connection.PodsMatching(ctx, "", plugin.Selector)
	for _, pod := range kube.ReadyOnly(pods) {
		if container := kube.Container(&pod.Spec, plugin.Container); container != nil {
			return container.Image, nil
		}
	}
	return c.config.ImageOf(build.Stub), err
}

func isSimulated(node corev1.Node) bool { return node.Labels[devices.LabelSimulated] == "true" }
