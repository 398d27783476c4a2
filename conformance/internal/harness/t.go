package harness

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/assay-project/assay/conformance/internal/harness/evidence"
	"github.com/assay-project/assay/conformance/internal/harness/facts"
	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/reports"
)

// reminderPeriod is how often a long wait says what it last saw.
const reminderPeriod = 20 * time.Second

// T is one attempt at one check. It owns that attempt's evidence and clean-ups, so checks that run side by side
// do not mix theirs.
type T struct {
	Env
	// Keeper saves evidence, which the check's result links to.
	*evidence.Keeper
	// Facts takes what the check saw for the report's observations and baseline.
	Facts *facts.Facts

	id      reports.CheckID
	attempt int
	session *Session
	seen    seenPods

	mu       sync.Mutex // guards cleanups
	cleanups []func(context.Context) error
}

// NewT begins an attempt at a check. The first attempt is number 1.
func (s *Session) NewT(id reports.CheckID, attempt int) *T {
	return &T{
		Env: s.env, Keeper: s.outputs.Evidence.NewKeeper(), Facts: s.outputs.Facts,
		id: id, attempt: attempt, session: s, seen: seenPods{pods: map[string]corev1.Pod{}},
	}
}

// ID is the check's.
func (t *T) ID() reports.CheckID { return t.id }

// Say prints a line under the check's ID.
func (t *T) Say(line string) { t.session.outputs.Say("  " + string(t.id) + ": " + line) }

// Progress shows, for the moment, what the check is doing.
func (t *T) Progress(line string) { t.session.outputs.Progress("  " + string(t.id) + ": " + line) }

// Waiting says what the check waits for.
func (t *T) Waiting(ctx context.Context, what string) {
	t.Progress("waiting for " + what)
	go t.lookAtPods(ctx) // in the background, to add nothing to a time that the check measures
}

// Await says what the check waits for, and polls condition for at most limit.
func (t *T) Await(ctx context.Context, what string, limit time.Duration, condition kube.Condition) error {
	t.Waiting(ctx, what)
	reminded := time.Now()
	return kube.Await(ctx, what, limit, func(ctx context.Context) error {
		err := condition(ctx)
		if err != nil && time.Since(reminded) > reminderPeriod {
			reminded = time.Now()
			t.Progress("still waiting for " + what + ": " + err.Error())
		}
		return err
	})
}

// Sent returns a copy of the manifests as they leave the suite, with any injected fault.
func (t *T) Sent(m workload.Spec) workload.Spec { return m.Altered(t.session.fault.Tamper) }

// Cleanup has undo called when the attempt ends, however it ends. Later clean-ups run first.
func (t *T) Cleanup(undo func(context.Context) error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.cleanups = append(t.cleanups, undo)
}

// End saves the pods that the attempt worked with. It then runs every clean-up, whether or not an earlier one fails.
func (t *T) End(ctx context.Context) error {
	t.keepPods(ctx)
	t.mu.Lock()
	cleanups := t.cleanups
	t.cleanups = nil
	t.mu.Unlock()

	var errs []error
	for _, undo := range slices.Backward(cleanups) {
		errs = append(errs, undo(ctx))
	}
	return errors.Join(errs...)
}

// Sealed carries a T through the exported package check, whose users must not reach its Facts.
type Sealed struct{ t *T }

// Seal wraps t.
func (t *T) Seal() *Sealed { return &Sealed{t} }

// Open returns the T that was sealed.
func (s *Sealed) Open() *T { return s.t }

// OwnName makes a name this attempt's own, since an earlier attempt's objects may still be going.
func (t *T) OwnName(name string) string {
	if t.attempt > 1 {
		return fmt.Sprintf("%s-%d", name, t.attempt)
	}
	return name
}
