package conformance

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/assay-project/assay/conformance/internal/build"
	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/simulate"
	"github.com/assay-project/assay/devices"
)

// pinned keeps a run on the matching node with the most free devices, where the scheduler could otherwise
// choose another product, or bind a node-local cache to a node that has no room.
func (st *stage) pinned(ctx context.Context, profile *devices.Profile) (*devices.Profile, error) {
	m := harness.MainManifests(profile)
	eligible, err := harness.Capacity(ctx, st.cluster, m)
	if err != nil || len(eligible) < 2 {
		return profile, err
	}
	hostname := map[string]string{}
	for _, node := range st.nodes {
		if profile.MatchesNode(&node) {
			hostname[node.Name] = node.Labels[corev1.LabelHostname]
		}
	}
	matching := slices.DeleteFunc(slices.Clone(eligible), func(n harness.NodeCapacity) bool { return hostname[n.Node] == "" })
	if len(matching) == 0 || len(matching) == len(eligible) && !m.CacheIsOnOneNode() {
		return profile, nil
	}
	best := slices.MaxFunc(matching, func(a, b harness.NodeCapacity) int { return a.Free() - b.Free() })
	copied := *profile
	copied.Runtime = profile.Runtime.DeepCopy()
	accelerator := &copied.Runtime.Spec.Accelerator
	accelerator.NodeSelector = labels.Merge(accelerator.NodeSelector, labels.Set{corev1.LabelHostname: hostname[best.Node]})
	return &copied, nil
}

// planSimulation returns the profile as it runs on simulated devices, and the node that needs simulated devices if none has them.
func (st *stage) planSimulation(ctx context.Context) (profile *devices.Profile, node string, err error) {
	if st.lab != nil {
		profile = st.lab.Running(st.declared)
		profile.Service.Spec.Model.Source.SecretRef = nil // nothing in the lab asks for a token
		return profile, "", nil
	}
	running, err := st.runningStub(ctx)
	if err != nil {
		return nil, "", err
	}
	if running == "" || st.StubImage != "" {
		running = st.imageOf(build.Stub)
	}
	profile = st.declared.Simulated(running)
	if st.SecretsFrom == "" {
		profile.Service.Spec.Model.Source.SecretRef = nil // the stub asks no hub
	}
	serving := slices.DeleteFunc(st.simulatedNodes(), func(n corev1.Node) bool { return !st.declared.MatchesNode(&n) })
	if len(serving) == 0 || slices.ContainsFunc(serving, func(n corev1.Node) bool { return simulate.IsTemporary(&n, st.declared) }) {
		profile.Runtime.Spec.Accelerator.HostMounts = []string{} // such a node has no driver files
	}
	if len(serving) > 0 {
		return profile, "", nil
	}
	for _, candidate := range st.nodes {
		hasDevices := !candidate.Status.Allocatable.Name(st.declared.Resource(), "").IsZero()
		tainted := slices.ContainsFunc(candidate.Spec.Taints, func(t corev1.Taint) bool { return t.Effect != corev1.TaintEffectPreferNoSchedule })
		if !hasDevices && !tainted && !candidate.Spec.Unschedulable {
			return profile, candidate.Name, nil
		}
	}
	return nil, "", fmt.Errorf("-simulate needs a schedulable, untainted node that has no real %s, and the cluster has none", st.declared.Resource())
}

// runningStub returns the image of the simulated plugin that the cluster has, or "" if it has none.
func (st *stage) runningStub(ctx context.Context) (string, error) {
	plugin := st.declared.Simulated("").PluginPods[0]
	pods, err := st.cluster.PodsMatching(ctx, "", plugin.Selector)
	for _, pod := range kube.ReadyOnly(pods) {
		if container := kube.Container(&pod.Spec, plugin.Container); container != nil {
			return container.Image, nil
		}
	}
	return "", err
}
