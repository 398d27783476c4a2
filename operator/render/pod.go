package render

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// podWithCache is what the backend and the prewarm Job have in common: their placement, and the cache.
func (p *plan) podWithCache(container corev1.Container) corev1.PodSpec {
	pod := corev1.PodSpec{
		Containers:                   []corev1.Container{container},
		ImagePullSecrets:             p.spec.ImagePullSecrets,
		AutomountServiceAccountToken: new(false),
		// A Service named vllm would otherwise set VLLM_PORT to a URL.
		EnableServiceLinks: new(false),
		Tolerations:        slices.Clone(p.runtime.Accelerator.Tolerations),
	}
	if len(p.runtime.Accelerator.NodeSelector)+len(p.spec.NodeSelector) > 0 {
		pod.NodeSelector = map[string]string{}
		maps.Copy(pod.NodeSelector, p.runtime.Accelerator.NodeSelector)
		maps.Copy(pod.NodeSelector, p.spec.NodeSelector)
	}
	for _, toleration := range p.spec.Tolerations {
		if !slices.ContainsFunc(pod.Tolerations, func(t corev1.Toleration) bool { return t.MatchToleration(&toleration) }) {
			pod.Tolerations = append(pod.Tolerations, toleration)
		}
	}
	p.attachCache(&pod)
	return pod
}

type access bool

const readOnly, writable access = true, false

// mount adds a volume to the pod and to its first container.
func mount(pod *corev1.PodSpec, name, dir string, mode access, source corev1.VolumeSource) {
	pod.Volumes = append(pod.Volumes, corev1.Volume{Name: name, VolumeSource: source})
	first := &pod.Containers[0]
	first.VolumeMounts = append(first.VolumeMounts, corev1.VolumeMount{
		Name: name, MountPath: dir, ReadOnly: mode == readOnly,
	})
}
