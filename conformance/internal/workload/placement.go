package workload

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/klog/v2"
)

// Obstacle says what keeps the engine off a node, whatever its devices, or is "" if nothing does.
func (m Spec) Obstacle(node corev1.Node) string {
	if node.Spec.Unschedulable {
		return "is cordoned"
	}
	selector := m.NodeSelector()
	for _, label := range slices.Sorted(maps.Keys(selector)) {
		value, set := node.Labels[label]
		if !set || value != selector[label] {
			return fmt.Sprintf("lacks the label %s=%s", label, selector[label])
		}
	}
	for _, taint := range node.Spec.Taints {
		tolerated := slices.ContainsFunc(m.Tolerations(), func(t corev1.Toleration) bool {
			return t.ToleratesTaint(klog.Background(), &taint, false)
		})
		if taint.Effect != corev1.TaintEffectPreferNoSchedule && !tolerated {
			return "has the taint " + taint.ToString() + ", which the profile does not tolerate"
		}
	}
	return ""
}
