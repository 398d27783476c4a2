package conformance

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/lab"
	"github.com/assay-project/assay/conformance/internal/observe"
	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/operator/api/v1alpha1"
	"github.com/assay-project/assay/reports"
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
	st.installed.Profile = origin(st.declared)
	st.applyOptions()
	return st, st.refuseWhatCannotWork()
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

// origin tells a built-in profile from a copy that kept its name, by which reports and policies know a device.
func origin(profile *devices.Profile) string {
	for _, builtIn := range devices.All() {
		if builtIn.Default = profile.Default; reflect.DeepEqual(builtIn, profile) {
			return "built-in"
		} else if builtIn.Name == profile.Name {
			return "edited copy of a built-in"
		}
	}
	return "custom"
}

func (st *stage) applyOptions() {
	scaling := &st.declared.Service.Spec.Scaling
	scaling.ScalerMode, scaling.Max = cmp.Or(st.scalerMode, scaling.ScalerMode), cmp.Or(int32(st.MaxReplicas), scaling.Max)
	if st.scalerMode == v1alpha1.ScalerExternalPush {
		scaling.ScalerMode = "" // the default, which an implementation without the field has too
	}
	engine := &st.declared.Runtime.Spec.Container
	engine.Image = mirrored(st.ImageMirror, engine.Image)
}

func (st *stage) refuseWhatCannotWork() error {
	m := harness.MainManifests(st.declared)
	scaling, uri := m.Scaling(), m.Service.Spec.Model.Source.URI
	queue := cmp.Or(m.Service.Spec.Endpoint.MaxQueue, 100)
	switch {
	case st.Inject != "" && st.needsCluster() && !st.simulated:
		return errors.New("faults are for simulated runs; add -simulate, or leave out -inject")
	case !st.needsCluster() || !st.level.Includes(reports.LevelRuntime):
		return nil
	case m.Resource() == "":
		return fmt.Errorf("the profile %s asks for devices through DRA, and the suite can count only a device plugin's; use accelerator.resourceName", st.declared.Name)
	case strings.HasPrefix(uri, "pvc://") || strings.HasPrefix(uri, "oci://"):
		return fmt.Errorf("the runtime level runs the engine without the operator, so it cannot load %s; use an hf:// or modelscope:// model", uri)
	case st.level == reports.LevelScaleToZero && scaling.Min > 0:
		return fmt.Errorf("the profile's scaling.min is %d, so it cannot scale to zero; set it to 0", scaling.Min)
	case st.level == reports.LevelScaleToZero && scaling.Max*scaling.Target > queue:
		return fmt.Errorf("%d replicas need %d requests at once, beyond the profile's endpoint.maxQueue of %d; lower -max-replicas or scaling.target",
			scaling.Max, scaling.Max*scaling.Target, queue)
	}
	return nil
}
