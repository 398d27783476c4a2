package render

import (
	"cmp"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

const (
	// defaultLoadBudget is how long a model may load if the runtime has no startup probe of its own.
	defaultLoadBudget = time.Hour
	// loadMargin keeps the startup probe from killing a load that ends just as the activation timeout does.
	loadMargin = 30 * time.Second
)

// kubernetesTiming is what a probe in a runtime gets for the fields that it leaves out, as it would in a Pod.
var kubernetesTiming = corev1.Probe{PeriodSeconds: 10, TimeoutSeconds: 1, FailureThreshold: 3}

func (p *plan) readinessProbe() *corev1.Probe {
	return p.probe(p.runtime.Health.Readiness, corev1.Probe{PeriodSeconds: 2, TimeoutSeconds: 5, FailureThreshold: 3})
}

func (p *plan) livenessProbe() *corev1.Probe {
	return p.probe(p.runtime.Health.Liveness, corev1.Probe{PeriodSeconds: 10, TimeoutSeconds: 5, FailureThreshold: 6})
}

// startupProbe always outlasts the activation timeout. By default it asks every second, since each second between the
// end of the load and the next probe is added to a cold start.
func (p *plan) startupProbe() *corev1.Probe {
	probe := p.probe(p.runtime.Health.Startup, corev1.Probe{
		PeriodSeconds: 1, TimeoutSeconds: 5, FailureThreshold: seconds(defaultLoadBudget),
	})
	needed := seconds(p.spec.Scaling.ActivationTimeout.Duration + loadMargin)
	probe.FailureThreshold = max(probe.FailureThreshold, (needed-1)/probe.PeriodSeconds+1)
	return probe
}

// probe completes the runtime's probe, or makes one with the given timing. A probe without an action borrows the
// readiness probe's, so that an engine with another health path names it once.
func (p *plan) probe(written *corev1.Probe, timing corev1.Probe) *corev1.Probe {
	probe := cmp.Or(written, &timing).DeepCopy()
	orDefault(&probe.PeriodSeconds, kubernetesTiming.PeriodSeconds)
	orDefault(&probe.TimeoutSeconds, kubernetesTiming.TimeoutSeconds)
	orDefault(&probe.FailureThreshold, kubernetesTiming.FailureThreshold)
	orDefault(&probe.SuccessThreshold, 1)
	if readiness := p.runtime.Health.Readiness; readiness != nil {
		orDefault(&probe.ProbeHandler, *readiness.ProbeHandler.DeepCopy())
	}
	orDefault(&probe.ProbeHandler, corev1.ProbeHandler{
		HTTPGet: &corev1.HTTPGetAction{Path: "/health", Port: intstr.FromString(p.runtime.Container.Port.Name)},
	})
	return probe
}

func probeBudget(probe *corev1.Probe) int64 {
	return int64(probe.InitialDelaySeconds) + int64(probe.PeriodSeconds)*int64(probe.FailureThreshold)
}

// healthPath is the path that the gateway may probe itself, or "" if readiness is more than a plain GET on the engine's
// port.
func (p *plan) healthPath() string {
	get, port := p.readinessProbe().HTTPGet, p.runtime.Container.Port
	if get == nil || get.Host != "" || get.Scheme == corev1.URISchemeHTTPS || len(get.HTTPHeaders) > 0 ||
		(get.Port.StrVal != port.Name && get.Port.IntVal != port.ContainerPort) {
		return ""
	}
	if len(get.Path) == 0 || get.Path[0] != '/' {
		return "/" + get.Path
	}
	return get.Path
}
