package controller

import (
	"maps"
	"sync"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/operator/internal/rollout"
)

// longestTurn is how long one service's rollout may hold up the others of its runtime.
const longestTurn = 15 * time.Minute

// turns lets one running service of each runtime be replaced at a time, so that an edit of the runtime, or an upgrade
// of the operator, does not restart every model at once. Its zero value is ready for use.
type turns struct {
	mu        sync.Mutex // guards byRuntime
	byRuntime map[string]turn
}

type turn struct {
	service client.ObjectKey
	since   time.Time
}

// takeTurn reports whether the step may be taken now. An edit of the service itself never waits.
func (p *pass) takeTurn(step rollout.Step) bool {
	service := client.ObjectKeyFromObject(p.svc)
	if !step.UnderWay {
		p.turns.end(service)
		return true
	}
	isOwnEdit := p.svc.Status.ObservedGeneration != p.svc.Generation
	if step.Disturbs && isOwnEdit {
		return true
	}
	// A rollout that has begun takes a free turn too, since the operator may have restarted in the middle of it.
	return p.turns.take(p.seen.Runtime, service, step.Disturbs) || !step.Disturbs
}

// take reports whether the service has the turn. Only a rollout that begins takes one over that has run out.
func (t *turns) take(runtime string, service client.ObjectKey, begins bool) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.byRuntime == nil {
		t.byRuntime = map[string]turn{}
	}
	current, taken := t.byRuntime[runtime]
	if !taken || begins && time.Since(current.since) > longestTurn {
		t.byRuntime[runtime] = turn{service: service, since: time.Now()}
	}
	return t.byRuntime[runtime].service == service
}

func (t *turns) end(service client.ObjectKey) {
	t.mu.Lock()
	defer t.mu.Unlock()
	maps.DeleteFunc(t.byRuntime, func(_ string, current turn) bool { return current.service == service })
}
