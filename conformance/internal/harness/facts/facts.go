// Package facts collects what a run saw, and is the only writer of a report's observations.
//
// Targets, checks and the observer tell it what they saw, through methods named Saw. No method takes a fact back,
// and none lets a caller state a conclusion: [Facts.Complete] draws those at the end. hardware.go has everything
// that bears on the claim of hardware.
package facts

import (
	"maps"
	"slices"
	"sync"
	"time"

	"k8s.io/utils/ptr"

	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/reports"
)

// Facts is safe for concurrent use.
type Facts struct {
	// declared is the profile with the user's options applied, before any simulation changed it.
	declared *devices.Profile
	origin   Origin

	mu sync.Mutex // guards the fields below
	hardware
	setting
	lifecycle     []int
	servingAtOnce []reports.Replica
	timeline      []reports.Sample
	timings       []reports.Timing
	coldStart     []reports.Phase
}

// Origin says where a run's profile came from.
type Origin struct {
	// Kind is "built-in", "edited copy of a built-in" or "custom".
	Kind string
	// Digest stands for the values in the profile's folder.
	Digest string
}

// New returns the facts of a run that has seen nothing yet.
func New(declared *devices.Profile, origin Origin) *Facts {
	f := &Facts{declared: declared, origin: origin}
	f.running, f.sent = declared, workload.Main(declared)
	f.components, f.rejected = map[string]Component{}, map[string]string{}
	return f
}

// locked runs change while it holds the lock.
func (f *Facts) locked(change func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	change()
}

// SawReplicas adds a count of the main service's replicas to the lifecycle, unless the count has not changed.
func (f *Facts) SawReplicas(count int) {
	f.locked(func() { f.lifecycle = slices.Compact(append(f.lifecycle, count)) })
}

// SawServingAtOnce notes replicas that served at the same time. The largest such set is reported.
func (f *Facts) SawServingAtOnce(replicas []reports.Replica) {
	f.locked(func() {
		if len(replicas) >= len(f.servingAtOnce) {
			f.servingAtOnce = replicas
		}
	})
}

// SawSample adds to the timeline. Each sample holds until the next, so of a steady stretch only the ends are kept.
func (f *Facts) SawSample(now reports.Sample) {
	same := func(earlier reports.Sample) bool {
		return earlier.Replicas == now.Replicas && earlier.Ready == now.Ready && ptr.Equal(earlier.Demand, now.Demand)
	}
	f.locked(func() {
		n := len(f.timeline)
		if n >= 2 && same(f.timeline[n-2]) && same(f.timeline[n-1]) {
			f.timeline = f.timeline[:n-1]
		}
		f.timeline = append(f.timeline, now)
	})
}

// SawDuration records a named measurement. Of a check's several attempts, the last is reported.
func (f *Facts) SawDuration(name string, took time.Duration) {
	f.locked(func() {
		others := slices.DeleteFunc(f.timings, func(t reports.Timing) bool { return t.Name == name })
		f.timings = append(others, reports.Timing{Name: name, Duration: reports.SecondsOf(took)})
	})
}

// SawColdStart records the phases of a cold request.
func (f *Facts) SawColdStart(phases []reports.Phase) {
	f.locked(func() { f.coldStart = phases })
}

// Complete fills in everything that report says besides its run and its checks, which it must have already.
// It contacts nothing, so it works after any interruption.
func (f *Facts) Complete(report *reports.Report) {
	f.mu.Lock()
	defer f.mu.Unlock()
	report.Observations = reports.Observations{
		Simulated:      f.simulated,
		PhysicalDevice: f.physicalDevice(),
		RealEngine:     f.realEngine(),
		DeviceUses:     slices.Clone(f.uses),
		DeviceReadings: slices.Clone(f.deviceReadings),
		PrewarmEnabled: workload.Main(f.declared).Cache().Prewarm,
		ServingAtOnce:  slices.Clone(f.servingAtOnce),
		Lifecycle:      slices.Clone(f.lifecycle),
		Timeline:       slices.Clone(f.timeline),
		Integrations:   f.integrations(report),
	}
	report.Run.Stack = f.stackJudged()
	report.Run.ScalerMode = f.scalerMode(report)
	report.Timings = slices.Clone(f.timings)
	report.ColdStart = slices.Clone(f.coldStart)
	report.Images = slices.Clone(f.images)
	report.Baseline = f.baseline()
	report.Untested = f.untested(report)
}

func (f *Facts) rejectedPods() []string { return slices.Sorted(maps.Keys(f.rejected)) }
