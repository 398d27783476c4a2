package workload

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/assay-project/assay/internal/family"
	"github.com/assay-project/assay/internal/hub"
)

// spellOut writes a family's ways into the runtime, wherever that is silent. A stack would otherwise assume vLLM's.
func (m Spec) spellOut(f family.Family) {
	if !f.HasOwnWays() {
		return
	}
	metrics := &m.Runtime.Spec.Metrics
	metrics.Path = cmp.Or(metrics.Path, f.Metrics.Path)
	metrics.Port = cmp.Or(metrics.Port, intstr.FromInt32(f.Metrics.Port))
	metrics.Running = cmp.Or(metrics.Running, f.Metrics.Running)
	metrics.QueueDepth = cmp.Or(metrics.QueueDepth, f.Metrics.QueueDepth)
	metrics.KVCacheUtil = cmp.Or(metrics.KVCacheUtil, f.Metrics.KVCacheUtil)
	metrics.TTFT = cmp.Or(metrics.TTFT, f.Metrics.TTFT)

	if f.Health.Port != 0 || f.Health.Paths[0] != family.Default().Health.Paths[0] {
		m.askHealthAt(f.Health.Paths[0], cmp.Or(intstr.FromInt32(f.Health.Port), m.Port()))
	}
	_, isSet := Variable(m.Env(), f.ModelScope)
	if kind, _, _ := m.Hub(); kind == hub.ModelScope && !isSet && f.ModelScope != family.Default().ModelScope {
		m.SetVariable(corev1.EnvVar{Name: f.ModelScope, Value: "true"})
	}
}

// askHealthAt leaves a readiness probe alone if it has an action of its own.
func (m Spec) askHealthAt(path string, port intstr.IntOrString) {
	if written := m.Probes().Readiness; written != nil && written.ProbeHandler != (corev1.ProbeHandler{}) {
		return
	}
	probe := m.readiness()
	probe.HTTPGet = &corev1.HTTPGetAction{Path: path, Port: port}
	m.SetReadiness(probe)
}

// TensorParallelism is the number of devices over which the engine's arguments split each layer.
func (m Spec) TensorParallelism() int {
	return family.Named(m.Runtime.Spec.Family).ParallelFlags().Parse(m.Args()).Tensor.Size()
}
