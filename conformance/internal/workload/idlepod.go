package workload

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// IdlePod is a PlainPod that runs command in place of the engine, so that its devices can be read while nothing
// uses them. With no accelerators it asks for none, and can still be placed beside the engine.
func IdlePod(m Spec, accelerators int, command []string) *corev1.Pod {
	pod := PlainPod(m, accelerators)
	pod.GenerateName = "idle-"
	pod.Spec.TerminationGracePeriodSeconds = new(int64(1)) // as a container's first process, sleep ignores SIGTERM

	container := &pod.Spec.Containers[0]
	container.Command = command
	container.Args = nil
	container.ReadinessProbe = nil
	// It must fit beside the engines, whose memory the node may have only just enough of.
	container.Resources.Requests = corev1.ResourceList{corev1.ResourceMemory: resource.MustParse("16Mi")}
	if accelerators == 0 && m.DeviceClass() == "" {
		delete(container.Resources.Limits, m.Resource())
		// Some clusters add this toleration by themselves, but only to pods that ask for the resource.
		toleration := corev1.Toleration{Key: string(m.Resource()), Operator: corev1.TolerationOpExists}
		pod.Spec.Tolerations = append(pod.Spec.Tolerations, toleration)
	}
	return pod
}

// OnlyOn keeps a pod to one node, and still leaves it to the scheduler.
func OnlyOn(node string) *corev1.Affinity {
	selector := &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{named(node)}}
	return &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: selector}}
}

// PreferablyOn has the scheduler choose a node if the pod fits there.
func PreferablyOn(node string) *corev1.Affinity {
	terms := []corev1.PreferredSchedulingTerm{{Weight: 100, Preference: named(node)}}
	return &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{PreferredDuringSchedulingIgnoredDuringExecution: terms}}
}

func named(node string) corev1.NodeSelectorTerm {
	name := corev1.NodeSelectorRequirement{Key: "metadata.name", Operator: corev1.NodeSelectorOpIn, Values: []string{node}}
	return corev1.NodeSelectorTerm{MatchFields: []corev1.NodeSelectorRequirement{name}}
}
