package arbiter

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/assay-project/assay/operator/internal/label"
	"github.com/assay-project/assay/operator/internal/sharing"
)

func TestAPodThatKueueKeepsBackLacksItsDeviceAfterAWhile(t *testing.T) {
	const gpu = "example.com/gpu"
	for _, c := range []struct {
		gates  []corev1.PodSchedulingGate
		waited time.Duration
		want   string
	}{
		{[]corev1.PodSchedulingGate{{Name: kueueGate}}, time.Minute, gpu},
		{[]corev1.PodSchedulingGate{{Name: kueueGate}}, time.Second, ""},
		{[]corev1.PodSchedulingGate{{Name: kueueGate}, {Name: label.WeightsGate}}, time.Minute, ""},
		{[]corev1.PodSchedulingGate{{Name: "example.com/other"}}, time.Minute, ""},
		{nil, time.Minute, ""},
	} {
		pod := &corev1.Pod{Spec: corev1.PodSpec{SchedulerName: corev1.DefaultSchedulerName, SchedulingGates: c.gates}}
		b := backend{Pod: pod, uses: sharing.Resources{"cpu": one, gpu: one}, firstSeen: time.Now()}
		if got := lackedDevice(b, b.firstSeen.Add(c.waited)); got != c.want {
			t.Errorf("%v after %s: got %q, want %q", c.gates, c.waited, got, c.want)
		}
	}
}
