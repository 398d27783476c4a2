package workload

import (
	"maps"
	"math"
	"path"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

const (
	// hostCacheDir holds a folder for each namespace, and in it one for each service.
	hostCacheDir = "/var/lib/assay/cache"
	// exitTime is what a backend gets to stop in, once it has been drained.
	exitTime = 30 * time.Second
)

// BackendPod is a replica as its users would write it for a stack that takes a pod. It is a PlainPod that restarts,
// and has the service's cache, weights, resources and probes. How it drains is left to the stack.
//
// It needs its ClaimTemplates and, if the cache is on a claim, that claim.
func BackendPod(m Spec, stagerImage string) *corev1.Pod {
	pod := PlainPod(m, m.Accelerators())
	pod.Labels, pod.Spec.RestartPolicy = nil, ""
	pod.Spec.PriorityClassName = m.Service.Spec.PriorityClassName
	// As a container's first process, an engine that is still loading would miss SIGTERM.
	pod.Spec.ShareProcessNamespace = new(true)
	pod.Spec.TerminationGracePeriodSeconds = m.gracePeriod()

	engine, asked := &pod.Spec.Containers[0], m.Resources()
	engine.Resources.Requests = asked.Requests
	maps.Copy(engine.Resources.Limits, asked.Limits)
	engine.StartupProbe = m.likeReadiness(m.Probes().Startup)
	engine.LivenessProbe = m.likeReadiness(m.Probes().Liveness)

	m.AddWeights(pod, stagerImage)
	switch {
	case m.CacheIsOnAClaim():
		CacheOnClaim(pod, CacheClaim(m.Name()))
	case m.Cache().Strategy == CacheHostPath:
		_, cache := MountAt(&pod.Spec, engine, CacheDir)
		cache.VolumeSource = corev1.VolumeSource{HostPath: &corev1.HostPathVolumeSource{
			Path: path.Join(hostCacheDir, m.Namespace(), m.Name()), Type: new(corev1.HostPathDirectoryOrCreate),
		}}
	}
	if m.WeightsClaim() != "" {
		pod.Spec.SecurityContext = nil // a group would apply to the user's own claim too
	}
	return pod
}

// gracePeriod is the profile's, or as much more as the drain needs.
func (m Spec) gracePeriod() *int64 {
	written := m.Runtime.Spec.Lifecycle.TerminationGracePeriodSeconds
	if !m.Drains() {
		return written
	}
	needed := math.Ceil((m.Scaling().DrainTimeout + exitTime).Seconds())
	return new(max(ptr.Deref(written, 0), int64(needed)))
}

// likeReadiness gives a probe that has no action that of the readiness probe. It keeps nil.
func (m Spec) likeReadiness(written *corev1.Probe) *corev1.Probe {
	probe := written.DeepCopy()
	if probe != nil && probe.ProbeHandler == (corev1.ProbeHandler{}) {
		probe.ProbeHandler = m.readiness().ProbeHandler
	}
	return probe
}
