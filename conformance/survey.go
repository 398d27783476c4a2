package conformance

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/lab"
	"github.com/assay-project/assay/conformance/internal/observe"
	"github.com/assay-project/assay/devices"
)

// stage is where a run takes place: nowhere, at an endpoint, in the embedded lab, or on a named cluster.
type stage struct {
	settings
	*console
	// declared is the profile with the user's options applied.
	declared  *devices.Profile
	simulated bool

	cluster *kube.Cluster
	nodes   []corev1.Node
	// lab is set once the embedded lab runs.
	lab       *lab.Lab
	installed observe.Installation
	// leave ends the heartbeat of the run's namespace.
	leave func()
}

// survey chooses the profile, and refuses what cannot work. It starts and changes nothing.
func survey(ctx context.Context, s settings, output io.Writer) (*stage, error) {
	st := &stage{settings: s, console: newConsole(output), simulated: s.usesLab() || s.needsCluster() && s.Simulate}
	if s.Device == "" {
		var names []string
		for _, profile := range devices.All() {
			names = append(names, profile.Name)
		}
		return nil, fmt.Errorf("no device was given: set -device to a vendor, a profile's folder or one of %s", strings.Join(names, ", "))
	}
	var err error
	if st.declared, err = devices.Select(s.Device, nil); err != nil {
		return nil, err
	}
	if s.usesLab() {
		err = st.labConfig().Check()
	} else if s.needsCluster() {
		err = st.surveyCluster(ctx)
	}
	if err != nil {
		return nil, err
	}
	st.installed.Profile, st.installed.ProfileDigest = origin(st.declared), digestOf(st.declared)
	st.applyOptions()
	if err := st.refuseWhatCannotWork(); err != nil {
		return nil, err
	}
	return st, st.labConfig().CheckEngine(ctx)
}

func (st *stage) surveyCluster(ctx context.Context) (err error) {
	if st.cluster, err = kube.ConnectNamed(st.Kubeconfig, st.Context); err != nil {
		return err
	}
	if err := st.listNodes(ctx); err != nil {
		return err
	}
	if st.Simulate && len(st.simulatedNodes()) == 0 {
		return nil
	}
	matched, err := devices.Select(st.Device, st.nodes)
	if err != nil && !st.Simulate {
		return err
	}
	st.declared = cmp.Or(matched, st.declared)
	// A node that is only simulated can never give a real run.
	st.simulated = st.Simulate || slices.ContainsFunc(st.simulatedNodes(), func(n corev1.Node) bool { return st.declared.MatchesNode(&n) })
	return nil
}

func (st *stage) listNodes(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 15*time.Second)
	defer cancel()
	var nodes corev1.NodeList
	if err := st.cluster.List(ctx, &nodes); err != nil {
		return fmt.Errorf("list the nodes of %s: %w; check the cluster with `kubectl get nodes`", st.cluster.Config.Host, err)
	}
	st.nodes = nodes.Items
	return nil
}

func (st *stage) simulatedNodes() []corev1.Node {
	return slices.DeleteFunc(slices.Clone(st.nodes), func(n corev1.Node) bool { return n.Labels[devices.LabelSimulated] != "true" })
}
