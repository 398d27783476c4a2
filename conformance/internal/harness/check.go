// Package harness is what checks are written against: the run, the services that it deploys, the
// requests that it sends, and the devices that it sees. It reaches only the Kubernetes API and HTTP.
package harness

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/reports"
)

// Check is one requirement.
type Check struct {
	ID reports.CheckID
	// Run passes by returning what it observed. An error fails the check, unless it is from
	// Unobserved, Skip or NotApplicable.
	Run func(ctx context.Context, run *Run) (observed string, err error)
}

// Suite is the checks of one level, in the order in which they run.
type Suite struct {
	Name   string
	Checks []Check
	// Release, if set, frees what the checks shared, so that the next level has the devices.
	Release func(ctx context.Context, run *Run) error
}

type statusError struct {
	status reports.Status
	error
}

func (e statusError) Unwrap() error { return e.error }

// Unobserved marks err as the reason that a check could not look, as opposed to a wrong behaviour. It keeps nil.
func Unobserved(err error) error {
	if err == nil {
		return nil
	}
	return statusError{reports.StatusError, err}
}

// Skip gives the reason that a check was not tried.
func Skip(reason string) error { return statusError{reports.StatusSkipped, errors.New(reason)} }

// NotApplicable gives the reason that a check has nothing to judge.
func NotApplicable(reason string) error {
	return statusError{reports.StatusNotApplicable, errors.New(reason)}
}

// Perform runs a check and records its result. A check that an interruption cuts short stays not-run.
func (r *Run) Perform(ctx context.Context, check Check) reports.Check {
	result := reports.Check{ID: check.ID, Status: reports.StatusNotRun}
	if ctx.Err() != nil {
		return result
	}
	r.begin(check.ID)
	began := time.Now()
	observed, err := r.despiteDrops(ctx, check)
	result.Duration, result.Evidence = reports.SecondsOf(time.Since(began)), r.end()

	var special statusError
	switch {
	case ctx.Err() != nil:
		result.Message = "interrupted: " + context.Cause(ctx).Error()
	case errors.As(err, &special):
		result.Status, result.Message = special.status, err.Error()
	case err != nil:
		result.Status, result.Message = reports.StatusFailed, err.Error()
	case observed == "":
		result.Status, result.Message = reports.StatusError, "the check reported no observation"
	default:
		result.Status, result.Message = reports.StatusPassed, observed
	}
	r.Report.Record(result)
	r.Progress(fmt.Sprintf("%s %s: %s", result.ID, result.Status, result.Message))
	return result
}

// despiteDrops runs a check again if it failed on a request whose own port-forward dropped: that says nothing of the cluster's
// serving. Any other failure stands.
func (r *Run) despiteDrops(ctx context.Context, check Check) (observed string, err error) {
	const attempts = 3
	defer func() { r.retries = 0 }()
	for ; r.retries < attempts; r.retries++ {
		drops := r.Cluster.Drops()
		if observed, err = guarded(ctx, r, check); err == nil && r.retries > 0 {
			observed += fmt.Sprintf(" (attempt %d, after a dropped port-forward)", r.retries+1)
		}
		// Records hold errors as text. The count keeps an engine from earning a retry by saying the words.
		if err == nil || ctx.Err() != nil || r.Cluster.Drops() == drops || !strings.Contains(err.Error(), kube.ErrDropped.Error()) {
			return observed, err
		}
		r.Progress(fmt.Sprintf("  a port-forward dropped, so this result does not count: %v", err))
	}
	return "", Unobserved(fmt.Errorf("port-forwards dropped in each of %d attempts; the last saw: %w", attempts, err))
}

// guarded turns a panic into an error, so that the cluster is still cleaned and the report written.
func guarded(ctx context.Context, run *Run, check Check) (observed string, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = Unobserved(fmt.Errorf("the check crashed, which is a fault in Assay: %v", cause))
		}
	}()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	return check.Run(ctx, run)
}
