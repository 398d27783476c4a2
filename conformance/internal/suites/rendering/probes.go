package rendering

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/reports"
)

// Probes checks how kubelet asks the engine for its health. The default is GET /health.
var Probes = harness.Check{
	ID:    reports.CheckRenderingProbes,
	Level: reports.LevelRendering,
	Summary: "The engine has the runtime's probes, with no less time to answer them. " +
		"It has no liveness probe unless it also has a startup probe",
	Uses: harness.UsesRendering,
	Faults: []harness.Fault{{
		Name: "wrong-probe", Does: "Probes another path", Cause: "/version",
		Tamper: func(m workload.Spec) {
			get := &corev1.HTTPGetAction{Path: "/version", Port: m.Port()}
			m.SetReadiness(&corev1.Probe{ProbeHandler: corev1.ProbeHandler{HTTPGet: get}})
		},
	}},
	Run: ofEachBackend(probes),
}

func probes(b backend, f *findings) string {
	health := b.want.Probes()
	standard := &corev1.Probe{
		ProbeHandler: corev1.ProbeHandler{HTTPGet: &corev1.HTTPGetAction{Path: "/health", Port: b.want.Port()}},
	}
	readiness := cmp.Or(b.action(health.Readiness), b.action(standard))

	for _, probe := range []struct {
		name      string
		got, want *corev1.Probe
	}{
		{"readiness", b.engine.ReadinessProbe, cmp.Or(health.Readiness, standard)},
		{"startup", b.engine.StartupProbe, health.Startup},
		{"liveness", b.engine.LivenessProbe, health.Liveness},
	} {
		if probe.got == nil {
			f.require(probe.want == nil, "there is no %s probe", probe.name)
			continue
		}
		// A probe that the runtime gives no action may follow the readiness probe, or the default.
		allowed := []string{readiness, b.action(standard)}
		if written := b.action(probe.want); written != "" {
			allowed = []string{written}
		}
		f.require(slices.Contains(allowed, b.action(probe.got)), "the %s probe is %q, expected %q",
			probe.name, b.action(probe.got), allowed[0])
		if got, want := probe.got, probe.want; want != nil {
			f.require(want.PeriodSeconds == 0 || got.PeriodSeconds == want.PeriodSeconds,
				"the %s probe runs every %d s, expected %d s", probe.name, got.PeriodSeconds, want.PeriodSeconds)
			f.require(got.InitialDelaySeconds >= want.InitialDelaySeconds && got.TimeoutSeconds >= want.TimeoutSeconds &&
				got.FailureThreshold >= want.FailureThreshold,
				"the %s probe allows less time than asked: it has %s, expected at least %s",
				probe.name, allowance(got), allowance(want))
		}
	}
	f.require(b.engine.LivenessProbe == nil || b.engine.StartupProbe != nil || health.Liveness != nil,
		"a liveness probe without a startup probe would kill a model that is still loading")
	return "readiness is " + readiness + ", and the other probes are as asked"
}

func allowance(probe *corev1.Probe) string {
	return fmt.Sprintf("a delay of %d s, a timeout of %d s and %d failures",
		probe.InitialDelaySeconds, probe.TimeoutSeconds, probe.FailureThreshold)
}

// action says what a probe does, with ports as numbers, or "" if it has no action.
func (b backend) action(probe *corev1.Probe) string {
	number := func(port intstr.IntOrString) string {
		for _, named := range b.engine.Ports {
			if port.Type == intstr.String && named.Name == port.StrVal {
				return fmt.Sprint(named.ContainerPort)
			}
		}
		return port.String()
	}
	switch {
	case probe == nil:
		return ""
	case probe.HTTPGet != nil:
		return fmt.Sprintf("GET %s on port %s", cmp.Or(probe.HTTPGet.Path, "/"), number(probe.HTTPGet.Port))
	case probe.TCPSocket != nil:
		return "a connection to port " + number(probe.TCPSocket.Port)
	case probe.GRPC != nil:
		return fmt.Sprintf("gRPC on port %d", probe.GRPC.Port)
	case probe.Exec != nil:
		return fmt.Sprintf("the command %q", probe.Exec.Command)
	}
	return ""
}
