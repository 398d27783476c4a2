package harness

import (
	"context"
	"fmt"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/assay-project/assay/conformance/internal/harness/evidence"
	"github.com/assay-project/assay/conformance/internal/harness/facts"
	"github.com/assay-project/assay/conformance/internal/harness/redact"
	"github.com/assay-project/assay/reports"
)

// Outputs are where a run's findings go.
type Outputs struct {
	Evidence *evidence.Folder
	Facts    *facts.Facts
	// Redactor learns each secret, to keep it out of the evidence and the terminal.
	Redactor *redact.Redactor
	// Say prints one line for the user.
	Say func(line string)
	// Progress shows what the run is doing just now. Unlike a line of Say, it does not stay on the screen.
	Progress func(line string)
}

// Session holds what the checks of one run share: its environment, its outputs, and the fixtures that are too slow
// to set up for each check. The runner never lets two checks use one fixture at the same time.
type Session struct {
	env     Env
	outputs Outputs
	fault   Fault
	acted   sync.Once

	idle         fixture[Idle]
	enginePod    fixture[*corev1.Pod]
	engineLoaded fixture[*corev1.Pod]
	applied      fixture[*deployed]
	backend      fixture[*corev1.PodTemplateSpec]
	ready        fixture[*Prewarmed]
	// served records whether the main service's first backend became ready, and rested whether it first got to zero.
	served, rested fixture[struct{}]
}

// NewSession begins with nothing set up. fault is the zero Fault unless one is injected.
func NewSession(env Env, outputs Outputs, fault Fault) *Session {
	return &Session{env: env, outputs: outputs, fault: fault}
}

// Env is the session's environment.
func (s *Session) Env() Env { return s.env }

// ReleaseEngine removes the runtime level's pod, if there is one, and returns when its devices are free.
func (s *Session) ReleaseEngine(ctx context.Context) error {
	pod := s.enginePod.take()
	s.engineLoaded.take()
	if pod == nil {
		return nil
	}
	return s.NewT(reports.CheckID(reports.LevelRuntime), 1).RemovePod(ctx, pod)
}

// fixture remembers the outcome of a set-up that several checks share. If it failed, only the check that waited
// for it gets the error. The others get one at once that points to that check, so no cause is waited out twice.
type fixture[V any] struct {
	mu    sync.Mutex // guards the fields below, and is not held during the set-up
	done  bool
	value V
	err   error
	// by is the check that did the set-up, and problem says in a few words what a failure means.
	by      reports.CheckID
	problem string
}

// get returns the outcome, after calling setUp if no check has yet.
func (f *fixture[V]) get(t *T, problem string, setUp func() (V, error)) (V, error) {
	f.mu.Lock()
	done := f.done
	f.mu.Unlock()
	if !done {
		value, err := setUp()
		f.settle(t, problem, value, err)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.value, f.errorFor(t)
}

// settle records the outcome, unless there is one already.
func (f *fixture[V]) settle(t *T, problem string, value V, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if !f.done {
		f.done, f.value, f.err = true, value, err
		f.by, f.problem = t.id, problem
	}
}

// failure is the error of a set-up that has failed. It is nil if that succeeded, or has not ended.
func (f *fixture[V]) failure(t *T) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.errorFor(t)
}

// errorFor needs f.mu held.
func (f *fixture[V]) errorFor(t *T) error {
	if f.err == nil || f.by == t.id {
		return f.err
	}
	return Unobserved(fmt.Errorf("not run, because %s; see %s", f.problem, f.by))
}

// peek returns the value, which is the zero one unless a set-up has ended.
func (f *fixture[V]) peek() V {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.value
}

// take returns the value and forgets the outcome, so that the next get sets up again.
func (f *fixture[V]) take() V {
	f.mu.Lock()
	defer f.mu.Unlock()
	var none V
	value := f.value
	f.done, f.value, f.err = false, none, nil
	return value
}
