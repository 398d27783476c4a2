package facts

import (
	"slices"
	"strings"

	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/reports"
)

// optional lists the integrations that a report calls untested unless the run used them.
var optional = []reports.Integration{
	{Kind: "scaler", Name: string(workload.ScalerExternalPush)},
	{Kind: "scaler", Name: string(workload.ScalerMetricsAPI)},
	{Kind: "cache", Name: string(workload.CacheNodeLocalPVC)},
	{Kind: "cache", Name: string(workload.CacheSharedPVC)},
	{Kind: "cache", Name: string(workload.CacheHostPath)},
	{Kind: "scheduler", Name: "volcano"},
	{Kind: "scheduler", Name: "kueue"},
	{Kind: "sharing", Name: "mig"},
	{Kind: "sharing", Name: "time-slicing"},
	{Kind: "sharing", Name: "hami"},
	{Kind: "allocation", Name: string(devices.AllocationDevicePlugin)},
	{Kind: "allocation", Name: string(devices.AllocationDRA)},
	{Kind: "plugin", Name: "vendor"},
}

func passed(report *reports.Report, id reports.CheckID) bool {
	return report.Check(id).Status == reports.StatusPassed
}

// integrations marks an integration as used only if the check that would show it at work has passed.
func (f *Facts) integrations(report *reports.Report) []reports.Integration {
	all := slices.Clone(optional)
	use := func(kind, name string, shownBy reports.CheckID) {
		if name == "" || !passed(report, shownBy) {
			return
		}
		all = slices.DeleteFunc(all, func(i reports.Integration) bool { return i.Kind == kind && i.Name == name })
		all = append(all, reports.Integration{Kind: kind, Name: name, Used: true})
	}
	use("scaler", f.trigger, reports.CheckScaleCold)
	if f.sent.Cache().Strategy != workload.CacheNone {
		use("cache", string(f.sent.Cache().Strategy), reports.CheckIntegratedInference)
	}
	use("allocation", string(f.running.Allocation()), reports.CheckIntegratedAllocation)
	// That is whatever hands out the devices on a user's cluster. On a bare machine it is Assay's own.
	if f.lab.DevicesOrigin != "" {
		use("plugin", "assay", reports.CheckIntegratedAllocation)
	} else if !f.simulated {
		use("plugin", "vendor", reports.CheckIntegratedAllocation)
	}
	scheduler, _ := f.sent.Scheduler()
	use("scheduler", scheduler, reports.CheckIntegratedAllocation)
	if len(f.backendDevices) > 0 {
		use("sharing", f.backendDevices[0].Sharing, reports.CheckIntegratedAllocation)
	}
	return all
}

// scalerMode is the trigger that was seen, once a backend has been woken. What was asked for is no evidence of that.
func (f *Facts) scalerMode(report *reports.Report) string {
	if passed(report, reports.CheckIntegratedInference) || passed(report, reports.CheckScaleCold) {
		return f.trigger
	}
	if f.judged.FromFiles() {
		return "" // its files choose the trigger
	}
	return string(workload.Main(f.declared).Scaling().Mode)
}

// untested names the scenarios of which the run says nothing.
func (f *Facts) untested(report *reports.Report) (scenarios []string) {
	add := func(applies bool, scenario string) {
		if applies {
			scenarios = append(scenarios, scenario)
		}
	}
	const accuracy = "extended.accuracy"
	pulled := slices.ContainsFunc(f.timings, func(t reports.Timing) bool { return t.Name == ImagePull })
	ownEngine := f.lab.ImageOrigin != ""
	replaced := !ownEngine && workload.Main(f.running).Image() != workload.Main(f.declared).Image()
	realInLab := f.lab.Engine != ""
	withoutHub := f.weights.value != ""
	extended := slices.ContainsFunc(report.Checks, func(c reports.Check) bool {
		return strings.HasPrefix(string(c.ID), "extended.") && c.ID != accuracy
	})
	compared := passed(report, accuracy) || report.Check(accuracy).WentWrong()

	add(f.kubernetes != "" && !f.simulated && !pulled,
		"pulling the engine's image: kubelet reported no pull, so the node may have had it")
	add(f.judged.FromFiles(), "prewarming the weights, which a stack that is described by files does not do")
	add(f.reusedWeights, "downloading the weights: an earlier run had left them in the namespace")
	add(f.simulated && f.running.DeviceClass() == "", "the vendor's driver and device plugin")
	add(f.simulated && f.running.DeviceClass() != "", "the vendor's driver and DRA driver")
	add(f.lab.DevicesOrigin != "",
		"the vendor's device plugin and container runtime: Assay's plugin gave pods their devices through CDI")
	add(f.lab.DevicesOrigin != "", "limits on CPU and memory, and the kernel's control of devices: pods had no cgroups")
	add(replaced && !realInLab,
		"the profile's engine image, model, sizes and time limits: the stub, with its own, took their place")
	add(realInLab, "the profile's engine image, arguments, model, sizes and time limits: "+
		f.lab.Engine+" on the CPU, with a small model, took their place")
	add(withoutHub, "downloading the weights from a hub: they came from a claim or an image")
	add((realInLab || ownEngine) && !withoutHub, "the public hub: the pods downloaded the model from the lab's own copy")
	add(!extended, "the extended checks: restarts, errors on streams, authentication")
	add(report.RequestedLevel == reports.LevelScaleToZero, "a drain that lasts longer than the profile's long stream")
	add(slices.ContainsFunc(f.engines, isDescribed),
		"that the engine is a well-known one: the profile itself describes its family, "+f.declared.FamilyName())
	add(f.atEndpoint, "that the process on the device is the endpoint's")
	add(passed(report, reports.CheckScaleRelease) && !f.memoryReadAfterRelease,
		"that the memory of every device was freed: scale.release says why it was not read")
	add(!f.spannedDevices(report), "a model that spans several devices")
	add(!compared, "accuracy beyond one known answer, which -reference compares with a trusted engine")
	add(true, "other models and engine versions, and the loss of a node")
	return scenarios
}

// spannedDevices is true if the counters of real devices show one engine at work on several of them.
func (f *Facts) spannedDevices(report *reports.Report) bool {
	return !f.simulated && slices.ContainsFunc(f.uses, func(use reports.DeviceUse) bool {
		return use.Node != "" && len(use.Devices) > 1 && report.Observations.CheckUse(use) == nil
	})
}
