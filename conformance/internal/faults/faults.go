// Package faults lists the ways to break a simulated run on purpose, each with the check that must notice.
// All act from outside the operator and the gateway: in the stub, in the simulated plugin, or on manifests.
package faults

import (
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/operator/api/v1alpha1"
	"github.com/assay-project/assay/reports"
	"github.com/assay-project/assay/stub/simulation"
)

// Fault is one way to break a run.
type Fault struct {
	Name string
	// Fails lists the checks that must fail, lowest level first, and Cause is in each of their messages.
	Fails []reports.CheckID
	Cause string

	// Tamper alters manifests. Plugin is a fault of the simulated plugin, which only the embedded lab can have.
	Tamper func(harness.Manifests)
	Plugin simulation.Fault
	// Devices, if set, is how many the lab needs.
	Devices int
	// NeedsStub is true for a fault that only the stub can be told to have.
	NeedsStub bool
}

// All lists the faults. Together they fail every core check.
var All = []Fault{
	{Name: "wrong-argument", Fails: ids(reports.CheckRenderingWorkload), Cause: "--enforce-eager", Tamper: func(m harness.Manifests) {
		m.Service.Spec.Runtime.ArgsOverride = append(m.Service.Spec.Runtime.ArgsOverride, "--enforce-eager")
	}},
	{Name: "extra-accelerator", Fails: ids(reports.CheckRenderingResources), Cause: "the limit of", Tamper: func(m harness.Manifests) {
		m.Service.Spec.Resources.Accelerators = new(int32(m.Accelerators() + 1))
	}},
	{Name: "missing-mount", Fails: ids(reports.CheckRenderingMounts), Cause: "is not mounted", Tamper: func(m harness.Manifests) {
		m.Runtime.Spec.Accelerator.HostMounts = []string{}
		m.Service.Spec.Cache = v1alpha1.Cache{Strategy: v1alpha1.CacheNone}
	}},
	{Name: "wrong-probe", Fails: ids(reports.CheckRenderingProbes), Cause: "/version", Tamper: func(m harness.Manifests) {
		m.Runtime.Spec.Health.Readiness = &corev1.Probe{ProbeHandler: corev1.ProbeHandler{HTTPGet: &corev1.HTTPGetAction{Path: "/version", Port: m.Port()}}}
	}},

	{Name: "wrong-device", Fails: ids(reports.CheckRuntimeInventory), Cause: "wrong device", Plugin: simulation.WrongDevice},
	inStub("garbage-output", "!!!!", reports.CheckRuntimeServes, reports.CheckRuntimeStreams, reports.CheckIntegratedInference),
	inStub("cut-stream", "the stream was cut", reports.CheckRuntimeStreams),
	inStub("aborted-stream", "abort", reports.CheckRuntimeStreams, reports.CheckIntegratedInference, reports.CheckScaleCold),
	{Name: "no-allocation", Fails: ids(reports.CheckIntegratedAllocation), Cause: "unidentified", Plugin: simulation.NoAllocation},

	inStub("cold-cache", "did not reuse the cache", reports.CheckScalePrewarm),
	{Name: "shared-device", Fails: ids(reports.CheckScaleOut), Cause: "share one physical device", Plugin: simulation.SharedDevice},
	// Spare devices keep the run going, and would hide the leak from a careless check.
	{Name: "leaked-device", Fails: ids(reports.CheckScaleRelease), Cause: "could not be allocated again", Plugin: simulation.LeakedDevice, Devices: 32},
	{Name: "never-idle", Fails: ids(reports.CheckScaleIdle, reports.CheckScaleRelease), Cause: "is scaled to 1", Tamper: inMain(func(m harness.Manifests) {
		m.Service.Spec.Scaling.Min = 1
	})},
	{Name: "stuck-at-one", Fails: ids(reports.CheckScaleOut), Cause: "is scaled to 1", Tamper: inMain(func(m harness.Manifests) {
		m.Service.Spec.Scaling.Max = 1
	})},
	{Name: "no-drain", Fails: ids(reports.CheckScaleDrain), Cause: "did not survive", Tamper: func(m harness.Manifests) {
		// With a long grace period, nothing but a stream can show the fault.
		m.Runtime.Spec.Lifecycle = v1alpha1.Lifecycle{PreStopDrain: new(false), TerminationGracePeriodSeconds: new(int64(600))}
	}},
	{Name: "unbounded-queue", Fails: ids(reports.CheckScaleAdmission), Cause: "expected 429", Tamper: func(m harness.Manifests) {
		m.Service.Spec.Endpoint.MaxQueue = 10_000
	}},
	{Name: "hung-activation", Fails: ids(reports.CheckScaleActivationFailure), Cause: "still unanswered", Tamper: func(m harness.Manifests) {
		m.Service.Spec.Scaling.ActivationTimeout.Duration = time.Hour
	}},
}

// Find returns the fault of that name, in any letter case. Its error lists the names.
func Find(name string) (Fault, error) {
	var names []string
	for _, fault := range All {
		if strings.EqualFold(fault.Name, strings.TrimSpace(name)) {
			return fault, nil
		}
		names = append(names, fault.Name)
	}
	return Fault{}, fmt.Errorf("unknown fault %q: the faults are %s", name, strings.Join(names, ", "))
}

// FirstLevel is the lowest level that notices the fault.
func (f Fault) FirstLevel() reports.Level { return levelOf(f.Fails[0]) }

// LastLevel is the lowest level that runs every check that the fault fails.
func (f Fault) LastLevel() reports.Level { return levelOf(f.Fails[len(f.Fails)-1]) }

func levelOf(id reports.CheckID) reports.Level {
	levels := reports.Levels()
	return levels[slices.IndexFunc(levels, func(l reports.Level) bool { return slices.Contains(l.Checks(), id) })]
}

func ids(checks ...reports.CheckID) []reports.CheckID { return checks }

func inStub(name, cause string, fails ...reports.CheckID) Fault {
	return Fault{Name: name, Fails: fails, Cause: cause, NeedsStub: true, Tamper: func(m harness.Manifests) {
		m.Runtime.Spec.Container.Env = append(m.Runtime.Spec.Container.Env, v1alpha1.EnvVar{Name: "STUB_FAULT", Value: name})
	}}
}

func inMain(tamper func(harness.Manifests)) func(harness.Manifests) {
	return func(m harness.Manifests) {
		if m.Service.Name == harness.MainService {
			tamper(m)
		}
	}
}
