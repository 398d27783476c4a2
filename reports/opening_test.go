package reports_test

import (
	"testing"

	"github.com/assay-project/assay/internal/reporting/sample"
	"github.com/assay-project/assay/reports"
)

func TestTheOpeningSaysNoMoreThanTheClaim(t *testing.T) {
	const (
		on    = "Qwen/Qwen3 on Ascend 910B3 with driver 24.10 "
		setUp = "Qwen/Qwen3, set up for ascend-910b3 with driver 24.10, "
		top   = "wakes from zero, answers requests, scales out to 2 replicas and returns to zero; this run does not show "
	)
	type change = func(*reports.Report)
	for _, c := range []struct {
		change change
		want   string
	}{
		{func(*reports.Report) {}, on + top + "how accurate it is."},
		{func(r *reports.Report) { r.Measurements = nil }, on + top + "how fast it is or how accurate it is."},
		{set("extended.accuracy", reports.StatusPassed), on + "wakes from zero, answers requests, scales out to 2 " +
			"replicas, returns to zero and agrees with a reference; this run does not show how any other model, " +
			"device or driver would do."},
		{set(reports.CheckRuntimeOnDevice, reports.StatusNotApplicable),
			setUp + top + "that the device did the work or how accurate it is."},
		{func(r *reports.Report) {
			r.SchemaVersion = 2
			lastReplicaBy(reports.MethodOpenFiles, "/dev/davinci3")(&r.Observations)
		}, on + top + "that the device did the work or how accurate it is."},
		{set(reports.CheckIntegratedIsolation, reports.StatusNotApplicable),
			on + top + "that it sees only its own devices or how accurate it is."},
		{func(r *reports.Report) { r.Observations.Simulated = true },
			"Qwen/Qwen3 on a simulated ascend-910b3 " + top + "anything about real hardware."},
		{func(r *reports.Report) { r.Observations.Simulated, r.Observations.RealEngine = true, nil },
			"A simulation of Qwen/Qwen3 on ascend-910b3 " + top + "anything about real hardware."},
		{set(reports.CheckScaleDrain, reports.StatusFailed), on + "failed the check scale.drain; this run shows that it " +
			"answers requests as a Kubernetes service, but not that it meets every requirement of scale-to-zero or " +
			"how accurate it is."},
		{set(reports.CheckScaleRelease, reports.StatusFailed), on + "failed the check scale.release; " +
			"this run shows that it answers requests as a Kubernetes service, but not that it scales to zero or " +
			"how accurate it is."},
		{set(reports.CheckRuntimeOnDevice, reports.StatusFailed), setUp + "failed the check runtime.on-device; " +
			"this run shows that it gets the right Kubernetes manifests, but not that it works on the device."},
		{set(reports.CheckRenderingProbes, reports.StatusError),
			setUp + "was not fully tested, because rendering.probes could not observe; this run earns no level."},
		{set(reports.CheckRenderingProbes, reports.StatusSkipped),
			setUp + "fell short of what was asked; this run earns no level."},
		{func(r *reports.Report) { r.Checks, r.Baseline, r.Run.Error = nil, nil, "no cluster" },
			"An unnamed model, set up for ascend-910b3 with an unknown driver, was not tested, because the run could " +
				"not start; this run earns no level."},
	} {
		r := sample.Measured()
		r.Baseline = append(r.Baseline, reports.Known("model", "ID", "hf://Qwen/Qwen3", "a test"),
			reports.Known("accelerator", "product", "Ascend 910B3", "a test"))
		c.change(r)
		r.Claim = reports.ComputeClaim(r)
		if got := r.Opening(); got != c.want {
			t.Errorf("got  %s\nwant %s", got, c.want)
		}
	}
}
