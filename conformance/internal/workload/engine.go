package workload

import (
	"cmp"
	"maps"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/assay-project/assay/internal/family"
)

// Image is the engine's.
func (m Spec) Image() string { return m.Runtime.Spec.Container.Image }

// Vendor is the accelerator's maker.
func (m Spec) Vendor() string { return m.Runtime.Spec.Vendor }

// PullSecrets are those with which the service's pods pull their images.
func (m Spec) PullSecrets() []corev1.LocalObjectReference { return m.Service.Spec.ImagePullSecrets }

// SecurityContext is the engine's, or nil.
func (m Spec) SecurityContext() *corev1.SecurityContext {
	return m.Runtime.Spec.Container.SecurityContext
}

// RuntimeClass is the engine's, or empty for the nodes' default.
func (m Spec) RuntimeClass() string { return m.Runtime.Spec.Accelerator.RuntimeClassName }

// Scheduler names the engine's scheduler and its queue there. Both are empty for Kubernetes' own.
func (m Spec) Scheduler() (name, queue string) {
	scheduler := m.Runtime.Spec.Accelerator.Scheduler
	return scheduler.Name, scheduler.Queue
}

// SharesDevices reports whether replicas may be given parts of one device.
func (m Spec) SharesDevices() bool { return m.Runtime.Spec.Accelerator.Sharing.Supported }

// Model says where the weights come from.
type Model struct {
	URI, Revision string
	// HasSecret is true if a Secret opens their hub or registry.
	HasSecret bool
}

// Model is the service's.
func (m Spec) Model() Model {
	source := m.Service.Spec.Model.Source
	return Model{URI: source.URI, Revision: source.Revision, HasSecret: source.SecretRef != nil}
}

// Probes are the engine's probes as the profile writes them. One that it leaves to the stack is nil.
type Probes struct{ Readiness, Startup, Liveness *corev1.Probe }

// Probes are the engine's.
func (m Spec) Probes() Probes { return Probes(m.Runtime.Spec.Health) }

// Gauge is the metric in which an engine counts the requests that it generates for.
type Gauge struct {
	Port       intstr.IntOrString
	Path, Name string
}

// RunningGauge is the profile's, or else vLLM's.
func (m Spec) RunningGauge() Gauge {
	metrics, vllm := m.Runtime.Spec.Metrics, family.Default().Metrics
	return Gauge{
		Port: cmp.Or(metrics.Port, m.Port()),
		Path: cmp.Or(metrics.Path, vllm.Path),
		Name: cmp.Or(metrics.Running, vllm.Running),
	}
}

// Resources are what the engine needs besides its accelerators.
func (m Spec) Resources() corev1.ResourceRequirements {
	asked := m.Service.Spec.Resources.DeepCopy()
	requests, limits := corev1.ResourceList{}, corev1.ResourceList{}
	if asked.CPU != nil {
		requests[corev1.ResourceCPU] = *asked.CPU
	}
	if asked.Memory != nil {
		requests[corev1.ResourceMemory], limits[corev1.ResourceMemory] = *asked.Memory, *asked.Memory
	}
	maps.Copy(requests, asked.Requests)
	maps.Copy(limits, asked.Limits)
	delete(requests, m.CountedAs())
	delete(limits, m.CountedAs())
	return corev1.ResourceRequirements{Requests: requests, Limits: limits}
}
