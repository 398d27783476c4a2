package workload

import (
	"cmp"
	"time"

	"k8s.io/utils/ptr"

	"github.com/assay-project/assay/operator/api/v1alpha1"
)

// ScalerMode is the type of the KEDA trigger through which an LLMService is scaled.
type ScalerMode string

// The modes.
const (
	ScalerExternalPush = ScalerMode(v1alpha1.ScalerExternalPush)
	ScalerMetricsAPI   = ScalerMode(v1alpha1.ScalerMetricsAPI)
)

// defaultQueue is the limit on requests of a service that states none.
const defaultQueue = 100

// Scaling says how many replicas a service has, and when.
type Scaling struct {
	// Target is the number of requests that one replica should carry.
	Min, Max, Target int32
	// Queue is the most requests that the service takes at once.
	Queue int32
	// ActivationTimeout is how long a request waits for a backend.
	ActivationTimeout time.Duration
	// Stabilization is how long a replica stays after it was last needed.
	Stabilization time.Duration
	// DrainTimeout is how long a replica that is leaving may finish its requests.
	DrainTimeout time.Duration
	Mode         ScalerMode
}

// Scaling is the service's, with the defaults filled in.
func (m Spec) Scaling() Scaling {
	s := m.Service.Spec.Scaling
	return Scaling{
		Min: s.Min, Max: cmp.Or(s.Max, 1), Target: cmp.Or(s.Target, 10),
		Queue:             cmp.Or(m.Service.Spec.Endpoint.MaxQueue, defaultQueue),
		ActivationTimeout: cmp.Or(s.ActivationTimeout.Duration, 5*time.Minute),
		Stabilization:     cmp.Or(s.ScaleDownStabilization.Duration, 5*time.Minute),
		DrainTimeout:      cmp.Or(s.DrainTimeout.Duration, 2*time.Minute),
		Mode:              cmp.Or(ScalerMode(s.ScalerMode), ScalerExternalPush),
	}
}

// Rescale changes the service's scaling. What change leaves alone stays as the profile wrote it, or left it out.
func (m Spec) Rescale(change func(*Scaling)) {
	before, after := m.Scaling(), m.Scaling()
	change(&after)
	spec := &m.Service.Spec
	setIfChanged(&spec.Scaling.Min, before.Min, after.Min)
	setIfChanged(&spec.Scaling.Max, before.Max, after.Max)
	setIfChanged(&spec.Scaling.Target, before.Target, after.Target)
	setIfChanged(&spec.Endpoint.MaxQueue, before.Queue, after.Queue)
	setIfChanged(&spec.Scaling.ActivationTimeout.Duration, before.ActivationTimeout, after.ActivationTimeout)
	setIfChanged(&spec.Scaling.ScaleDownStabilization.Duration, before.Stabilization, after.Stabilization)
	setIfChanged(&spec.Scaling.DrainTimeout.Duration, before.DrainTimeout, after.DrainTimeout)
	if after.Mode != before.Mode {
		spec.Scaling.ScalerMode = v1alpha1.ScalerMode(after.Mode)
	}
	if after.Mode != before.Mode && after.Mode == ScalerExternalPush {
		spec.Scaling.ScalerMode = "" // the default, which an implementation without the field has too
	}
}

func setIfChanged[T comparable](field *T, before, after T) {
	if after != before {
		*field = after
	}
}

// StatesQueue reports whether the limit on requests was asked for, and is not only the default.
func (m Spec) StatesQueue() bool { return m.Service.Spec.Endpoint.MaxQueue > 0 }

// Rejects reports whether a cold request is to be refused at once, in place of being held.
func (m Spec) Rejects() bool {
	return m.Service.Spec.Endpoint.ColdStart.Mode == v1alpha1.ColdStartReject
}

// Drains reports whether a replica that is leaving is to finish its requests.
func (m Spec) Drains() bool { return ptr.Deref(m.Runtime.Spec.Lifecycle.PreStopDrain, true) }

// Gateways is the number of the service's own gateways, on a stack that has those.
func (m Spec) Gateways() int32 { return max(1, m.Service.Spec.Endpoint.Replicas) }
