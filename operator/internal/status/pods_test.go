package status

import (
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/assay-project/assay/operator/api/v1alpha1"
)

func TestEachStartIsMeasuredOnce(t *testing.T) {
	second := func(n int64) metav1.Time { return metav1.Unix(1e9+n, 0) }
	var known v1alpha1.LLMServiceStatus
	for _, step := range []struct {
		what                 string
		started, ready, want int64
	}{{"a load", 0, 10, 10}, {"ready again after a failed probe", 0, 900, 10}, {"a restart", 1000, 1007, 7}} {
		running := corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: second(step.started)}}
		noteLoad(&known, &corev1.Pod{Status: corev1.PodStatus{
			Conditions: []corev1.PodCondition{
				{Type: corev1.PodReady, Status: "True", LastTransitionTime: second(step.ready)},
			},
			ContainerStatuses: []corev1.ContainerStatus{{Name: v1alpha1.ServingContainer, State: running}},
		}})
		if known.LoadTime.Duration != time.Duration(step.want)*time.Second {
			t.Errorf("%s: got %s, want %d s", step.what, known.LoadTime.Duration, step.want)
		}
	}
}

func TestMessagesAreCutBetweenWords(t *testing.T) {
	for shift := range 8 {
		text := strings.Repeat("x", shift) + strings.Repeat(" größer", 300) + strings.Repeat(" ", shift)
		if got := firstWords(text); len(got) > maxMessage || !strings.HasSuffix(got, " größer …") {
			t.Errorf("the beginning of a message ends in %q", got[len(got)-20:])
		}
		if got := lastWords(text + strings.Repeat("y", shift)); !strings.HasPrefix(got, "… größer ") {
			t.Errorf("the end of a log begins with %q", got[:20])
		}
	}
}
