package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/reports"
)

const (
	mostAttempts = 3
	// outageLimit is the longest that the first check that finds the API server gone waits for it to come back.
	outageLimit = time.Minute
)

// performer runs single checks. It is safe for concurrent use.
type performer struct {
	session *harness.Session
	console *console

	mu sync.Mutex // guards outage
	// outage is the check that waited in vain for the API server, which has not answered since.
	outage reports.CheckID
}

// perform runs a check and returns its result. after holds the results of the checks that it comes After.
// A check that an interruption cuts short stays not-run.
func (p *performer) perform(ctx context.Context, check harness.Check, after []reports.Check) reports.Check {
	p.console.progress(string(check.ID))
	began := time.Now()
	result := reports.Check{ID: check.ID, Started: began.UTC()}

	var observed string
	err := p.reasonNotToRun(ctx, check, after)
	if err == nil {
		observed, result.Evidence, err = p.repeated(ctx, check)
	}
	result.Status, result.Message = harness.Verdict(observed, err)
	if result.Status == reports.StatusFailed {
		// A wait that ran out while the cluster was gone shows no wrong behaviour.
		if lost := p.clusterAnswers(ctx); lost != nil {
			result.Status = reports.StatusError
			result.Message += "; the API server no longer answers: " + lost.Error()
		}
	}
	if ctx.Err() != nil {
		result.Status, result.Message = reports.StatusNotRun, "interrupted: "+context.Cause(ctx).Error()
	}

	result.Duration = reports.SecondsOf(time.Since(began))
	p.console.sayResult(result)
	return result
}

func (p *performer) reasonNotToRun(ctx context.Context, check harness.Check, after []reports.Check) error {
	judged := p.session.Env().Stack
	for _, feature := range check.Features {
		if !slices.Contains(judged.Features, feature) {
			return harness.Skip(fmt.Sprintf("%s does not list the feature %s", judged.Name, feature))
		}
	}
	for _, needed := range after {
		if needed.Status != reports.StatusPassed {
			return harness.Skip(fmt.Sprintf("it needs %s, whose status is %s", needed.ID, needed.Status))
		}
	}
	return harness.Unobserved(p.awaitCluster(ctx, check.ID))
}

// awaitCluster waits out one outage of the API server. If that lasts, later checks ask only once.
func (p *performer) awaitCluster(ctx context.Context, id reports.CheckID) error {
	err := p.clusterAnswers(ctx)
	p.mu.Lock()
	defer p.mu.Unlock()
	if err != nil && p.outage != "" {
		return fmt.Errorf("not run, because the API server still does not answer; see %s", p.outage)
	}
	if err != nil {
		p.console.say(fmt.Sprintf("  %s: waiting for the API server to answer: %v", id, err))
		limit := min(outageLimit, p.session.Env().Profile.Limits.Ready.Duration)
		err = kube.Await(ctx, "the API server to answer", limit, p.clusterAnswers)
	}
	p.outage = ""
	if err != nil {
		p.outage = id
	}
	return err
}

// clusterAnswers also holds for a run that has no cluster.
func (p *performer) clusterAnswers(ctx context.Context) error {
	cluster := p.session.Env().Cluster
	if cluster == nil {
		return nil
	}
	_, err := cluster.Version(ctx)
	if apierrors.IsForbidden(err) {
		return nil // that is an answer too
	}
	return err
}

// repeated runs a check again if the attempt was inconclusive, or failed on a request whose own port-forward dropped.
// Neither says anything of the cluster's serving. Any other failure stands. evidence is that of all attempts.
func (p *performer) repeated(ctx context.Context, check harness.Check) (observed string, evidence []string, err error) {
	var spoiledBy string
	for number := 1; number <= mostAttempts; number++ {
		t := p.session.NewT(check.ID, number)
		observed, err = attempt(ctx, t, check)
		for _, path := range t.Kept() {
			if !slices.Contains(evidence, path) {
				evidence = append(evidence, path)
			}
		}
		if err == nil && observed != "" && number > 1 {
			observed += fmt.Sprintf(" (attempt %d, after %s)", number, spoiledBy)
		}
		switch {
		case ctx.Err() == nil && errors.Is(err, kube.ErrDropped):
			spoiledBy = "a dropped port-forward"
		case ctx.Err() == nil && harness.IsInconclusive(err):
			spoiledBy = "an inconclusive result"
		default:
			return observed, evidence, err
		}
		t.Say(fmt.Sprintf("%s, so this attempt does not count: %v", spoiledBy, err))
	}
	err = fmt.Errorf("none of %d attempts counted; the last had %s: %w", mostAttempts, spoiledBy, err)
	return "", evidence, harness.Unobserved(err)
}

// attempt runs a check once, and then its clean-ups, even after an interruption.
func attempt(ctx context.Context, t *harness.T, check harness.Check) (string, error) {
	limits := t.Profile.Limits
	limit := check.Timeout
	if limit == 0 {
		limit = 2 * sumOf(limits)
	}
	observed, err := guarded(ctx, limit, func(ctx context.Context) (string, error) { return check.Run(ctx, t) })

	cleanUp := func(ctx context.Context) (string, error) { return "", t.End(ctx) }
	_, cleanupErr := guarded(context.WithoutCancel(ctx), limits.Ready.Duration+limits.Drain.Duration, cleanUp)
	switch {
	case cleanupErr == nil:
		return observed, err
	case err == nil:
		return "", harness.Unobserved(fmt.Errorf("the check could not clean up: %w", cleanupErr))
	}
	// Only the check's own error decides its status.
	return "", fmt.Errorf("%w; it could not clean up either: %s", err, cleanupErr.Error())
}

func sumOf(l devices.Limits) time.Duration {
	return l.Ready.Duration + l.Prewarm.Duration + l.ColdStart.Duration + l.ScaleOut.Duration +
		l.ScaleDown.Duration + l.Request.Duration + l.Drain.Duration
}

// guarded keeps a check's code from taking the run with it. If run panics, exits its goroutine or overruns limit,
// the result is an error from Unobserved. run's context ends when it returns.
func guarded(ctx context.Context, limit time.Duration, run func(context.Context) (string, error)) (string, error) {
	overdue := harness.Unobserved(fmt.Errorf("the check did not end within its limit of %s", limit))
	ctx, cancel := context.WithTimeoutCause(ctx, limit, overdue)
	defer cancel()

	type outcome struct {
		observed string
		err      error
	}
	ended := make(chan outcome, 1)
	go func() {
		result := outcome{err: harness.Unobserved(errors.New("the check ended its goroutine without a result"))}
		defer func() {
			if cause := recover(); cause != nil {
				result.err = harness.Unobserved(fmt.Errorf("the check crashed, which is a fault in its own code: %v", cause))
			}
			ended <- result
		}()
		result.observed, result.err = run(ctx)
	}()

	select {
	case result := <-ended:
		if ctx.Err() == nil {
			return result.observed, result.err
		}
	case <-after(ctx, stopGrace/2).Done():
	}
	return "", context.Cause(ctx)
}
