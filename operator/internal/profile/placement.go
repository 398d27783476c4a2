package profile

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	hardwarev1 "github.com/assay-project/assay/operator/api/hardware/v1"
)

// nodeScheduling is nil unless the profile places workloads on nodes.
func (j *injection) nodeScheduling() *hardwarev1.NodeScheduling {
	scheduling := j.Profile.Spec.Scheduling
	if scheduling == nil || scheduling.Type != hardwarev1.SchedulingNode {
		return nil
	}
	return scheduling.Node
}

func (j *injection) placeOnNodes(t *target, v values, added *targetRecord) error {
	node := j.nodeScheduling()
	if node == nil {
		return nil
	}
	added.NodeSelector = j.impose(node.NodeSelector, t.name, t.pod, "nodeSelector")
	for _, key := range sortedKeys(added.NodeSelector) {
		change := added.NodeSelector[key]
		if was, ok := t.inherited.nodeSelector[key]; ok && was != change.Value && change.Replaced == nil {
			j.warn("%s inherits nodeSelector[%s] as %q; the profile sets it to %q", t.name, key, was, change.Value)
		}
	}

	tolerations := node.Tolerations
	if len(v.Tolerations) == 0 && len(tolerations) > 0 {
		// A pod with a list of its own inherits none, so the new list must hold the inherited one.
		tolerations = slices.Concat(t.inherited.tolerations, tolerations)
	}
	for _, toleration := range tolerations {
		if slices.ContainsFunc(slices.Concat(v.Tolerations, added.Tolerations), sameAs(toleration)) {
			continue
		}
		item, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&toleration)
		if err != nil {
			return err
		}
		list, _ := t.pod["tolerations"].([]any)
		t.pod["tolerations"] = append(list, item)
		added.Tolerations = append(added.Tolerations, toleration)
	}
	return nil
}

func sameAs(a corev1.Toleration) func(corev1.Toleration) bool {
	return func(b corev1.Toleration) bool {
		return a.Key == b.Key && a.Value == b.Value && a.Effect == b.Effect &&
			cmp.Or(a.Operator, corev1.TolerationOpEqual) == cmp.Or(b.Operator, corev1.TolerationOpEqual)
	}
}

func (j *injection) placeInQueue(workload *unstructured.Unstructured) map[string]imposed {
	scheduling := j.Profile.Spec.Scheduling
	if scheduling == nil || scheduling.Type != hardwarev1.SchedulingQueue || scheduling.Kueue == nil {
		return nil
	}
	labels := map[string]string{hardwarev1.LabelQueueName: scheduling.Kueue.LocalQueueName}
	// "None" cannot be the name of a class.
	if class := scheduling.Kueue.PriorityClass; class != "" && class != "None" {
		labels[hardwarev1.LabelPriorityClass] = class
	}
	return j.impose(labels, "metadata", within(workload.Object, "metadata"), "labels")
}

// impose writes the profile's entries into the map holder[field], over the user's where they differ.
func (j *injection) impose(
	entries map[string]string, holderPath string, holder object, field string,
) (changes map[string]imposed) {
	for _, key := range sortedKeys(entries) {
		change := imposed{Value: entries[key]}
		if own, ok := at(holder, field)[key].(string); ok {
			if own == change.Value {
				continue
			}
			change.Replaced = &own
			j.warn("%s.%s[%s] was %q; the profile sets it to %q", holderPath, field, key, own, change.Value)
		}
		within(holder, field)[key] = change.Value
		put(&changes, key, change)
	}
	return changes
}
