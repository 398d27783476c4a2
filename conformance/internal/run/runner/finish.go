package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/assay-project/assay/conformance/internal/prose"
	"github.com/assay-project/assay/reports"
)

const (
	collectLimit = time.Minute
	cleanUpLimit = 10 * time.Minute
	// reminderPeriod is how often a slow clean-up says that it goes on.
	reminderPeriod = 20 * time.Second
)

// Outcome is a finished run, whether or not it passed.
type Outcome struct {
	Report *reports.Report
	Dir    string
	// Failure is nil if the run did what was asked of it.
	Failure error
}

// Finish ends any checks that still run, signs the report, cleans up, and prints the results. ctx is that of Start.
//
// The report is signed twice. The first time is before the clean-up, and says that this has not finished, so a run
// that is killed then still has an authentic report, which does not pass. The second time records how it ended.
//
// An error means that there is no such final report. The results are printed all the same.
func (r *Run) Finish(ctx context.Context) (*Outcome, error) {
	r.conclude(ctx)
	if r.session == nil || len(r.cleanups.Pending()) > 0 || ctx.Err() != nil {
		if _, err := r.sign(r.unfinishedCleanUp()); err == nil {
			r.console.say("a signed report is in " + r.dir + "; it passes only once the clean-up has ended")
			_ = r.signer.handOver(ctx, r.dir, r.console.say) // the KMS is asked again below
		}
	}
	report, err := r.sign(errors.Join(r.measuringFailure(), r.cleanUp(ctx)))
	if err != nil {
		r.console.summariseUnsigned(report, err)
		return nil, err
	}

	kmsErr := r.signer.handOver(ctx, r.dir, r.console.say)
	failure := failureOf(r.config, report)
	outcome := &Outcome{Report: report, Dir: r.dir, Failure: errors.Join(failure, kmsErr)}
	return outcome, r.console.summarise(outcome, r.signer.verifyWith(r.dir, kmsErr), r.rerunAdvice(report))
}

// conclude puts all that the checks saw into the report, once. A later interruption does not change the claim.
func (r *Run) conclude(ctx context.Context) {
	if r.concluded {
		return
	}
	r.concluded = true
	if ctx.Err() != nil {
		r.report.Run.Interrupted = true
		r.console.say("interrupted (" + context.Cause(ctx).Error() + "): writing a partial report")
	}
	r.recordResults()
	r.collectEvidence(ctx)
	r.outputs.Evidence.NewKeeper().Keep(r.console.progressLog(), "progress.log")
	r.outputs.Facts.Complete(r.report)
	r.problems = append(r.problems, r.outputs.Evidence.Close(), r.outputs.Evidence.Lost())
}

func (r *Run) recordResults() {
	if r.scheduler == nil {
		return
	}
	r.scheduler.stop(errors.New("the run was ended early"))
	r.unfinished.Go(r.scheduler.running.Wait)
	for _, check := range r.config.Chosen() {
		r.report.Record(r.Result(check.ID))
	}
}

// collectEvidence takes its time, unless the run is interrupted before it has ended.
func (r *Run) collectEvidence(ctx context.Context) {
	if r.observer == nil {
		return
	}
	r.console.progress("collecting the last evidence")
	collecting, cancel := context.WithTimeout(after(ctx, lastLook), collectLimit)
	defer cancel()
	_, err := await(r, after(collecting, lastLogs).Done(), func() (struct{}, error) {
		return struct{}{}, r.observer.Finish(collecting)
	})
	if err != nil {
		r.problems = append(r.problems, fmt.Errorf("collecting the last evidence: %w", err))
	}
}

// sign writes the report with one more problem, which may be nil. It returns the report even if that fails.
func (r *Run) sign(problem error) (*reports.Report, error) {
	report := *r.report
	report.Run.Ended = time.Now()
	if r.sheet != nil {
		r.sheet.AddTo(&report)
	} else {
		report.Untested = slices.Concat([]string{"speed under load, which -measure records"}, report.Untested)
	}
	if problems := errors.Join(append(slices.Clone(r.problems), problem)...); problems != nil {
		report.Run.Error = prose.Clauses(problems.Error())
	}
	return &report, r.outputs.Evidence.Finish(&report, r.signer.local)
}

// cleanUp undoes the set-up. It stops waiting when its time is up, or when the user abandons it.
func (r *Run) cleanUp(ctx context.Context) error {
	limit := cleanUpLimit
	if deadline, limited := ctx.Deadline(); limited {
		// Some of the time that was kept free must be left for the report.
		limit = min(limit, time.Until(deadline.Add(r.description.WindUp*3/4)))
	}
	cleaning, cancel := context.WithTimeout(context.WithoutCancel(ctx), max(limit, time.Second))
	defer cancel()

	ended := make(chan error, 1)
	go func() {
		r.unfinished.Wait()
		ended <- r.cleanups.Run(cleaning, r.console.say)
	}()
	overdue := after(cleaning, time.Second).Done()
	reminders := time.NewTicker(reminderPeriod)
	defer reminders.Stop()
	interrupted := ctx.Done()
	for {
		select {
		case err := <-ended:
			return err
		case <-overdue:
			return r.unfinishedCleanUp()
		case <-r.config.Abandon:
			return r.abandon(ended)
		case <-reminders.C:
			r.console.say("still cleaning up; the report is on disk")
		case <-interrupted:
			interrupted = nil
			if r.config.Abandon != nil {
				r.console.say("cleaning up; another signal ends the wait for that")
			}
		}
	}
}

// abandon gives a clean-up that has next to nothing to do the time to end.
func (r *Run) abandon(ended <-chan error) error {
	select {
	case err := <-ended:
		return err
	case <-time.After(100 * time.Millisecond):
		return r.unfinishedCleanUp()
	}
}

func (r *Run) unfinishedCleanUp() error {
	what := "the clean-up did not finish"
	if pending := r.cleanups.Pending(); len(pending) > 0 {
		what += " (" + prose.List(pending) + ")"
	}
	return errors.New(what + "; on a named cluster, run `assay clean`")
}
