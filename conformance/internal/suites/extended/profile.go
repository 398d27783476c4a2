package extended

import (
	"cmp"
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
	"github.com/assay-project/assay/devices"
	hardware "github.com/assay-project/assay/operator/api/hardware/v1"
	"github.com/assay-project/assay/operator/api/v1alpha1"
)

// hardwareProfile: the device's HardwareProfile, and nothing else, places a service's pod on the
// device's node, tolerating its taints; and more accelerators than the profile allows are refused.
func hardwareProfile(ctx context.Context, run *harness.Run) (string, error) {
	profile := run.Profile.HardwareProfile.DeepCopy()
	if profile == nil || profile.Spec.Scheduling == nil || profile.Spec.Scheduling.Node == nil {
		return "", harness.Skip("the device's folder has no hardware profile that selects nodes")
	}
	profile.Namespace = run.Namespace.Name
	run.KeepYAML(profile, "manifests", "hardwareprofile.yaml")
	if err := run.Cluster.Create(ctx, profile); client.IgnoreAlreadyExists(err) != nil {
		return "", err
	}
	bound := func(m harness.Manifests) {
		m.Disposable()
		m.Runtime.Spec.Accelerator.NodeSelector, m.Runtime.Spec.Accelerator.Tolerations = nil, nil
		m.Service.Spec.NodeSelector, m.Service.Spec.Tolerations, m.Service.Spec.Resources = nil, nil, v1alpha1.Resources{}
		metav1.SetMetaDataAnnotation(&m.Service.ObjectMeta, hardware.AnnotationProfileName, profile.Name)
	}
	service, err := run.Apply(ctx, "bound", bound)
	if err != nil {
		return "", err
	}
	defer service.Remove(ctx)
	if err := cmp.Or(service.AwaitGateway(ctx), service.AwaitRoom(ctx)); err != nil {
		return "", harness.Unobserved(err)
	}
	node, err := placed(ctx, run, service, profile.Spec.Scheduling.Node.NodeSelector)
	if err != nil {
		return "", err
	}

	i := slices.IndexFunc(profile.Spec.Identifiers, func(id hardware.Identifier) bool { return id.Identifier == string(service.Resource()) })
	if i < 0 || profile.Spec.Identifiers[i].MaxCount == nil {
		return "", harness.Unobserved(errors.New("the hardware profile sets no maximum for the accelerator"))
	}
	excess := int32(profile.Spec.Identifiers[i].MaxCount.IntValue() + 1)
	_, refusal := run.Apply(ctx, "excess", func(m harness.Manifests) {
		bound(m)
		m.Service.Spec.Resources.Accelerators = &excess
	})
	if refusal == nil || !strings.Contains(refusal.Error(), profile.Name) || !strings.Contains(refusal.Error(), "denied the request") {
		return "", errors.Join(fmt.Errorf("expected the profile %s to refuse %d accelerators", profile.Name, excess), refusal)
	}
	return fmt.Sprintf("the profile placed the pod on %s, tolerating its %d taints, and refused %d accelerators", node.Name, len(node.Spec.Taints), excess), nil
}

func placed(ctx context.Context, run *harness.Run, service *harness.Service, selector map[string]string) (*corev1.Node, error) {
	if _, err := service.Wake(ctx, harness.AsJSON); err != nil {
		return nil, err
	}
	var pods []corev1.Pod
	if err := run.Await(ctx, "the backend to be ready", run.Profile.Limits.Ready.Duration, service.ReadyReplicas(1, &pods)); err != nil {
		return nil, err
	}
	pod, node := pods[0], &corev1.Node{}
	if err := run.Cluster.Get(ctx, client.ObjectKey{Name: pod.Spec.NodeName}, node); err != nil {
		return nil, harness.Unobserved(err)
	}
	for label, value := range selector {
		if pod.Spec.NodeSelector[label] != value {
			return nil, fmt.Errorf("the pod's node selector lacks the profile's %s=%s", label, value)
		}
	}
	return node, toleratesEveryTaint(pod, node)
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
