package checks

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/assay-project/assay/devices"
)

func TestOnlyASimulatedNodesTaintCountsAsSoftened(t *testing.T) {
	for _, c := range []struct {
		simulated, key string
		tolerated      bool
	}{{"true", "gpu", true}, {"true", "other", false}, {"", "gpu", false}} {
		node := &corev1.Node{
			Spec: corev1.NodeSpec{Taints: []corev1.Taint{{Key: "gpu", Effect: corev1.TaintEffectPreferNoSchedule}}},
		}
		node.Labels = map[string]string{devices.LabelSimulated: c.simulated}
		pod := corev1.Pod{
			Spec: corev1.PodSpec{
				Tolerations: []corev1.Toleration{
					{Key: c.key, Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoSchedule},
				},
			},
		}
		if err := toleratesEveryTaint(pod, node); (err == nil) != c.tolerated {
			t.Errorf("%+v: %v", c, err)
		}
	}
}
