package runner

import (
	"context"
	"slices"
	"sync"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/reports"
)

// conflicts returns the rule for which two checks of a stage must not run at the same time.
// With spareDevices, a check's own service can have devices while the main service has its own.
func conflicts(serial, spareDevices bool) func(a, b harness.Check) bool {
	const (
		fixtures = harness.UsesRendering | harness.UsesEngine | harness.UsesMainService
		devices  = harness.UsesEngine | harness.UsesMainService | harness.UsesOwnDevice
	)
	return func(a, b harness.Check) bool {
		either := a.Uses | b.Uses
		switch {
		case serial || either.Any(harness.UsesWholeCluster):
			return true
		case a.Uses.Any(fixtures) && b.Uses.Any(fixtures):
			return true
		case a.Uses.Any(devices) && b.Uses.Any(devices):
			bothOwn := (a.Uses & b.Uses).Any(harness.UsesOwnDevice)
			return bothOwn || either.Any(harness.UsesAllDevices) || !spareDevices
		}
		return false
	}
}

// scheduler runs each check once every earlier check that conflicts with it, or that it comes After, has ended.
type scheduler struct {
	ctx context.Context
	// stop ends the checks that run, and keeps the others from starting.
	stop context.CancelCauseFunc
	// perform runs one check. It is given the results of the checks that this one comes After.
	perform  func(ctx context.Context, check harness.Check, after []reports.Check) reports.Check
	conflict func(a, b harness.Check) bool

	jobs    []*job
	running sync.WaitGroup
}

// job is one check that was started. Its result may be read once done is closed.
type job struct {
	check  harness.Check
	done   chan struct{}
	result reports.Check
}

func newScheduler(
	ctx context.Context,
	perform func(context.Context, harness.Check, []reports.Check) reports.Check,
	conflict func(a, b harness.Check) bool,
) *scheduler {
	ctx, stop := context.WithCancelCause(ctx)
	return &scheduler{ctx: ctx, stop: stop, perform: perform, conflict: conflict}
}

func (s *scheduler) start(check harness.Check) {
	if find(s.jobs, check.ID) != nil {
		return
	}
	earlier := slices.Clone(s.jobs)
	own := &job{check: check, done: make(chan struct{})}
	s.jobs = append(s.jobs, own)

	s.running.Go(func() {
		defer close(own.done)
		for _, other := range earlier {
			if s.conflict(other.check, check) {
				<-other.done
			}
		}
		var after []reports.Check
		for _, id := range check.After {
			after = append(after, resultOf(find(earlier, id), id, nil))
		}
		own.result = reports.Check{ID: check.ID, Status: reports.StatusNotRun}
		if s.ctx.Err() == nil {
			own.result = s.perform(s.ctx, check, after)
		}
	})
}

// await returns a check's result. It is not-run if the check was not started, or has not ended when giveUp is closed.
func (s *scheduler) await(id reports.CheckID, giveUp <-chan struct{}) reports.Check {
	return resultOf(find(s.jobs, id), id, giveUp)
}

func find(jobs []*job, id reports.CheckID) *job {
	i := slices.IndexFunc(jobs, func(j *job) bool { return j.check.ID == id })
	if i < 0 {
		return nil
	}
	return jobs[i]
}

func resultOf(j *job, id reports.CheckID, giveUp <-chan struct{}) reports.Check {
	notRun := reports.Check{ID: id, Status: reports.StatusNotRun}
	if j == nil {
		return notRun
	}
	select {
	case <-j.done:
	case <-giveUp:
	}
	// Both may be closed, and a result that is there must not be lost.
	select {
	case <-j.done:
		return j.result
	default:
		return notRun
	}
}
