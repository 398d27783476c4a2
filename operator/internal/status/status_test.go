package status_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	kedav1 "github.com/kedacore/keda/v2/apis/keda/v1alpha1"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/assay-project/assay/operator/api/v1alpha1"
	"github.com/assay-project/assay/operator/internal/status"
)

func observed(replicas int32, pods ...corev1.PodStatus) status.Observed {
	o := status.Observed{
		Gateway: &appsv1.Deployment{Status: appsv1.DeploymentStatus{ReadyReplicas: 1}},
		Backend: &appsv1.Deployment{Spec: appsv1.DeploymentSpec{Replicas: &replicas}},
	}
	for _, pod := range pods {
		o.BackendPods = append(o.BackendPods, corev1.Pod{Status: pod})
	}
	return o
}

func TestPhaseAndReason(t *testing.T) {
	ready := corev1.PodStatus{Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}}
	leftover := corev1.PodStatus{Phase: corev1.PodFailed, Reason: "UnexpectedAdmissionError", Conditions: ready.Conditions}
	crashing := []corev1.ContainerStatus{
		{State: corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "CrashLoopBackOff"}}},
	}
	staged := []corev1.ContainerStatus{{State: corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{}}}}
	stuck := observed(1)
	stuck.Backend.Status.Conditions = []appsv1.DeploymentCondition{
		{Type: appsv1.DeploymentProgressing, Reason: "ProgressDeadlineExceeded"},
	}
	gated := stuck
	gated.Prewarming = true

	for name, c := range map[string]struct {
		seen status.Observed
		want string
	}{
		"scaled up, with no pod yet": {observed(1), "Loading False Activating"},
		"a leftover failed pod":      {observed(0, leftover), "ScaledToZero False ScaledToZero"},
		"one replica serves, another crashes": {
			observed(2, ready, corev1.PodStatus{ContainerStatuses: crashing}), "Degraded True Available",
		},
		"staging crashes": {
			observed(1, corev1.PodStatus{InitContainerStatuses: crashing}), "Degraded False CrashLoopBackOff",
		},
		"staging has finished": {
			observed(1, corev1.PodStatus{InitContainerStatuses: staged}), "Loading False Activating",
		},
		"a stuck rollout":                     {stuck, "Degraded False ProgressDeadlineExceeded"},
		"a long download is no stuck rollout": {gated, "Pending False Prewarming"},
	} {
		next := status.Next(&v1alpha1.LLMService{}, c.seen)
		condition := meta.FindStatusCondition(next.Conditions, v1alpha1.ConditionReady)
		NewWithT(t).Expect(string(next.Phase)+" "+string(condition.Status)+" "+condition.Reason).To(Equal(c.want), name)
	}
}

func TestEveryWayNotToGetAnImageIsAFailure(t *testing.T) {
	for _, reason := range []string{"ErrImagePull", "ImageInspectError", "RegistryUnavailable",
		"SignatureValidationFailed"} {
		waiting := corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: reason}}
		next := status.Next(&v1alpha1.LLMService{}, observed(1, corev1.PodStatus{
			ContainerStatuses: []corev1.ContainerStatus{{State: waiting}},
		}))
		degraded := meta.FindStatusCondition(next.Conditions, v1alpha1.ConditionDegraded)
		NewWithT(t).Expect(degraded.Reason).To(Equal(v1alpha1.ReasonImagePullFailed), reason)
	}
}

func TestALongMessageIsCutToFitAnEvent(t *testing.T) {
	g, seen := NewWithT(t), observed(0)
	seen.Fault = status.Because(v1alpha1.ReasonPrewarmFailed, "%s", strings.Repeat("模", 1000))
	message := meta.FindStatusCondition(status.Next(&v1alpha1.LLMService{}, seen).Conditions, v1alpha1.ConditionDegraded).
		Message
	g.Expect(len(message)).To(BeNumerically("~", 1000, 3))
	g.Expect(utf8.ValidString(message)).To(BeTrue())
}

// Each change of a status is a write, and a new service's children reach the cache one by one.
func TestANewServiceKeepsItsStatusUntilItsGatewayIsReady(t *testing.T) {
	svc := &v1alpha1.LLMService{}
	svc.Status = status.Next(svc, status.Observed{})

	created := observed(0)
	created.Gateway.Status.ReadyReplicas = 0
	created.Scaler = &kedav1.ScaledObject{}
	NewWithT(t).Expect(status.Next(svc, created)).To(Equal(svc.Status))
}
