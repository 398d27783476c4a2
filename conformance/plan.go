package conformance

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/assay-project/assay/conformance/internal/build"
	"github.com/assay-project/assay/conformance/internal/doctor"
	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/redact"
	"github.com/assay-project/assay/conformance/internal/simulate"
	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/reports"
)

// plan is what a cluster lacks for a run, and the profile as it will run there.
type plan struct {
	profile *devices.Profile
	// simulateOn is the node that needs the simulated plugin, if one does.
	simulateOn string
	// install is true if the cluster has no operator.
	install bool
}

func (st *stage) plan(ctx context.Context) (p plan, err error) {
	p.profile = st.declared
	if st.simulated {
		if p.profile, p.simulateOn, err = st.planSimulation(ctx); err != nil {
			return p, err
		}
	}
	if secrets := secretsOf(p.profile); len(secrets) > 0 && st.SecretsFrom == "" {
		return p, fmt.Errorf("the profile names the Secrets %v, and the run's namespace is new; say where they are with -secrets-from NAMESPACE", secrets)
	}
	if p.profile, err = st.pinned(ctx, p.profile); err != nil {
		return p, err
	}
	if !st.needsOperator() {
		return p, nil
	}
	operator := st.operator()
	pods, err := operator.Pods(ctx, st.cluster)
	if err != nil {
		return p, err
	}
	p.install = len(pods) == 0 && operator.Reference
	if !p.install && len(kube.ReadyOnly(pods)) == 0 {
		// It may be starting, as when another run has just installed it.
		err = kube.Await(ctx, fmt.Sprintf("a ready pod of the operator (%s)", operator.Selector), operatorPatience, func(ctx context.Context) error {
			if pods, err := operator.Pods(ctx, st.cluster); len(kube.ReadyOnly(pods)) == 0 {
				return cmp.Or(err, errors.New(kube.Describe(pods...)))
			}
			return nil
		})
	}
	if err != nil || p.install {
		return p, err
	}
	return p, st.refuseAnotherOperator(ctx, pods)
}

// refuseAnotherOperator keeps a pass from being credited to an operator that did not earn it.
func (st *stage) refuseAnotherOperator(ctx context.Context, judged []corev1.Pod) error {
	ours, err := settings{}.operator().Pods(ctx, st.cluster)
	for _, pod := range ours {
		if !slices.ContainsFunc(judged, func(p corev1.Pod) bool { return p.UID == pod.UID }) {
			return fmt.Errorf("the reference operator also runs here, in %s, and might do the work that is judged; uninstall it", pod.Namespace)
		}
		running := pod.Spec.Containers[0]
		if st.OperatorImage != "" && running.Image != st.imageOf(build.Operator) ||
			st.GatewayImage != "" && !slices.Contains(running.Args, "--gateway-image="+st.imageOf(build.Gateway)) {
			return fmt.Errorf("the operator in %s has other images than those given, and a run never replaces one; "+
				"upgrade or uninstall it, or leave out -operator-image and -gateway-image", pod.Namespace)
		}
	}
	return err
}

// pinned keeps a run on the matching node with the most free devices, where the scheduler could otherwise
// choose another product, or bind a node-local cache to a node that has no room.
func (st *stage) pinned(ctx context.Context, profile *devices.Profile) (*devices.Profile, error) {
	m := mainManifests(profile)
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

const operatorPatience = 15 * time.Second

func (st *stage) planSimulation(ctx context.Context) (profile *devices.Profile, node string, err error) {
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

func (st *stage) examine(ctx context.Context, p plan, redactor *redact.Redactor) []doctor.Finding {
	needs := doctor.Needs{
		Cluster: st.cluster, Manifests: mainManifests(p.profile), Service: st.needsOperator(), Install: p.install,
		Simulate: p.simulateOn != "", Extended: st.Extended,
		Devices:    st.level.Includes(reports.LevelRuntime) && p.simulateOn == "",
		Registries: st.registries(ctx, redactor), Images: []string{p.profile.Runtime.Spec.Container.Image},
	}
	if p.install {
		needs.Images = append(needs.Images, st.imageOf(build.Operator), st.imageOf(build.Gateway))
	}
	return doctor.Examine(ctx, needs)
}
