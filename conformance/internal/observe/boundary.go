package observe

import (
	"slices"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/operator/api/v1alpha1"
	"github.com/assay-project/assay/reports"
)

// optional lists the integrations that a report calls untested unless the run used them.
var optional = []reports.Integration{
	{Kind: "scaler", Name: string(v1alpha1.ScalerExternalPush)}, {Kind: "scaler", Name: string(v1alpha1.ScalerMetricsAPI)},
	{Kind: "cache", Name: string(v1alpha1.CacheNodeLocalPVC)}, {Kind: "cache", Name: string(v1alpha1.CacheSharedPVC)},
	{Kind: "cache", Name: string(v1alpha1.CacheHostPath)},
	{Kind: "scheduler", Name: "volcano"}, {Kind: "scheduler", Name: "kueue"},
	{Kind: "sharing", Name: "mig"}, {Kind: "sharing", Name: "time-slicing"}, {Kind: "sharing", Name: "hami"},
	{Kind: "allocation", Name: "dra"},
}

// Boundary records what the run used, and of what it says nothing.
func Boundary(run *harness.Run, installed Installation) {
	report, m := run.Report, run.Sent(harness.MainManifests(run.Profile))
	integrations := slices.Clone(optional)
	use := func(kind, name string, shownBy reports.CheckID) {
		if name == "" || report.Check(shownBy).Status != reports.StatusPassed {
			return
		}
		unused := reports.Integration{Kind: kind, Name: name}
		integrations = append(slices.DeleteFunc(integrations, func(i reports.Integration) bool { return i == unused }),
			reports.Integration{Kind: kind, Name: name, Used: true})
	}
	use("scaler", run.Seen.Trigger, reports.CheckScaleCold)
	if report.Check(reports.CheckIntegratedInference).Status == reports.StatusPassed {
		report.Run.ScalerMode = run.Seen.Trigger // what was asked for is no evidence of what scaled the backend
	}
	if strategy := m.CacheStrategy(); strategy != v1alpha1.CacheNone {
		use("cache", string(strategy), reports.CheckIntegratedInference)
	}
	use("scheduler", m.Runtime.Spec.Accelerator.Scheduler.Name, reports.CheckIntegratedAllocation)
	if held := run.Seen.Devices; len(held) > 0 {
		use("sharing", held[0].Sharing, reports.CheckIntegratedAllocation)
	}
	report.Observations.Integrations = integrations

	untested := func(applies bool, scenario string) {
		if applies {
			report.Untested = append(report.Untested, scenario)
		}
	}
	seen := report.Observations
	untested(seen.Simulated, "the vendor's driver and device plugin")
	replaced := run.Profile.Runtime.Spec.Container.Image != run.Declared.Runtime.Spec.Container.Image
	untested(replaced && installed.LabEngine == "",
		"the profile's engine image, model, sizes and time limits: the stub, with its own, took their place")
	untested(installed.LabEngine != "", "the profile's engine image, arguments, model, sizes and time limits: "+
		installed.LabEngine+" on the CPU, with a small model, took their place")
	untested(installed.LabEngine != "", "the public hub: the pods downloaded the model from the lab's own copy")
	untested(!slices.ContainsFunc(report.Checks, func(c reports.Check) bool { return !c.ID.Core() }), "the extended checks: restarts, errors on streams, authentication")
	untested(report.RequestedLevel == reports.LevelScaleToZero, "a drain that lasts longer than the profile's long stream")
	untested(run.Endpoint != nil, "that the process on the device is the endpoint's")
	untested(m.Accelerators() == 1, "a model that spans several devices")
	untested(true, "other models and engine versions, the loss of a node, and throughput")
}
