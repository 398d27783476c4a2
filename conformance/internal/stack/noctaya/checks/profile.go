package checks

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/stack"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/devices"
	hardware "github.com/assay-project/assay/operator/api/hardware/v1"
	"github.com/assay-project/assay/operator/api/v1alpha1"
	"github.com/assay-project/assay/reports"
)

// HardwareProfile checks the webhook that turns a HardwareProfile into placement and limits.
var HardwareProfile = harness.Check{
	ID:    "extended.hardware-profile",
	Level: reports.LevelScaleToZero,
	Summary: "The device's hardware profile is enough to place a pod on the device's node. " +
		"The pod tolerates that node's taints. " +
		"A request for more accelerators than the profile allows is refused",
	Features: []stack.Feature{stack.FeatureHardwareProfiles},
	Uses:     harness.UsesOwnService | harness.UsesOwnDevice | harness.UsesAllDevices,
	Faults: []harness.Fault{{
		Name: "unbound-profile", Does: "The service names no hardware profile", Cause: "node selector lacks",
		Tamper: func(m workload.Spec) { m.Service.Annotations = nil },
	}},
	Run: hardwareProfile,
}

func hardwareProfile(ctx context.Context, t *harness.T) (string, error) {
	profile := t.Profile.HardwareProfile.DeepCopy()
	if profile == nil || profile.Spec.Scheduling == nil || profile.Spec.Scheduling.Node == nil {
		return "", harness.Skip("the device's folder has no hardware profile that selects nodes")
	}
	profile.Namespace = t.Namespace.Name
	profile.Name += "-" + t.RunID // a kept namespace may hold an earlier run's
	t.KeepYAML(profile, "manifests", "hardwareprofile.yaml")
	if err := t.Cluster.Create(ctx, profile); client.IgnoreAlreadyExists(err) != nil {
		return "", err
	}
	bound := func(m workload.Spec) {
		m.Disposable()
		m.Runtime.Spec.Accelerator.NodeSelector, m.Runtime.Spec.Accelerator.Tolerations = nil, nil
		m.Service.Spec.NodeSelector, m.Service.Spec.Tolerations = nil, nil
		m.Service.Spec.Resources = v1alpha1.Resources{}
		metav1.SetMetaDataAnnotation(&m.Service.ObjectMeta, hardware.AnnotationProfileName, profile.Name)
	}
	service, err := t.Apply(ctx, "bound", bound)
	if err != nil {
		return "", err
	}
	if err := service.AwaitGateway(ctx); err != nil {
		return "", harness.Unobserved(err)
	}
	if err := service.AwaitRoom(ctx); err != nil {
		return "", harness.Unobserved(err)
	}
	node, err := placed(ctx, t, service, profile.Spec.Scheduling.Node.NodeSelector)
	if err != nil {
		return "", err
	}

	i := slices.IndexFunc(profile.Spec.Identifiers, func(id hardware.Identifier) bool {
		return id.Identifier == string(service.CountedAs())
	})
	if i < 0 || profile.Spec.Identifiers[i].MaxCount == nil {
		return "", harness.Unobserved(errors.New("the hardware profile sets no maximum for the accelerator"))
	}
	excess := int32(profile.Spec.Identifiers[i].MaxCount.IntValue() + 1)
	_, refusal := t.Apply(ctx, "excess", func(m workload.Spec) {
		bound(m)
		m.Service.Spec.Resources.Accelerators = &excess
	})
	said := fmt.Sprint(refusal)
	if !strings.Contains(said, "denied the request") || !strings.Contains(said, profile.Name) {
		accepted := fmt.Errorf("expected the profile %s to refuse %d accelerators", profile.Name, excess)
		return "", errors.Join(accepted, refusal)
	}
	return fmt.Sprintf("the profile placed the pod on %s, tolerating its %d taints, and refused %d accelerators",
		node.Name, len(node.Spec.Taints), excess), nil
}

func placed(
	ctx context.Context, t *harness.T, service *harness.Service, selector map[string]string,
) (*corev1.Node, error) {
	if _, err := service.Wake(ctx, harness.AsJSON); err != nil {
		return nil, err
	}
	ready, stop, err := service.Warm(ctx)
	if err != nil {
		return nil, err
	}
	stop()
	pod := &ready[0]
	node, err := t.NodeOf(ctx, pod)
	if err != nil {
		return nil, err
	}
	for label, value := range selector {
		if pod.Spec.NodeSelector[label] != value {
			return nil, fmt.Errorf("the pod's node selector lacks the profile's %s=%s", label, value)
		}
	}
	return node, toleratesEveryTaint(*pod, node)
}

func toleratesEveryTaint(pod corev1.Pod, node *corev1.Node) error {
	for _, taint := range node.Spec.Taints {
		softened := node.Labels[devices.LabelSimulated] == "true" && taint.Effect == corev1.TaintEffectPreferNoSchedule
		if !slices.ContainsFunc(pod.Spec.Tolerations, func(t corev1.Toleration) bool {
			if softened {
				t.Effect = "" // simulation replaced the effect that the profile tolerates
			}
			return t.ToleratesTaint(klog.Background(), &taint, false)
		}) {
			return fmt.Errorf("the pod does not tolerate its node's taint %s", taint.ToString())
		}
	}
	return nil
}
