// Package demand decides how much backend the service needs, from this replica's requests and its peers' shares.
//
// Demand is the number of admitted requests. With none, it is still one while a wake is under way, and for a moment
// after the last response so that KEDA's next poll sees that there was traffic.
package demand

import (
	"sync"
	"time"

	"github.com/assay-project/assay/internal/launch/wire"
)

const (
	// RetryAfter is when a refused client is told to come back.
	RetryAfter = 5 * time.Second
	// retryWindow is how long a backend that has become ready waits for such a client.
	retryWindow = 2 * RetryAfter
)

// Total is the demand of all replicas.
type Total struct {
	// Pending is the number of admitted requests.
	Pending int `json:"pending"`
	// Demand is what the backend scales on. It is above zero exactly when the backend must run.
	Demand int `json:"demand"`
}

// Tracker holds the state that demand is computed from. Its zero value is ready for use.
// It stores deadlines and runs no timers, so no reading can be stale.
type Tracker struct {
	mu          sync.Mutex // guards all fields
	pending     int
	lingerUntil time.Time
	wakeUntil   time.Time
	retryOwed   bool // a client was refused during this wake
	warm        bool
	leaving     bool
	peers       map[string]peer
	rise        chan struct{}

	obstacle        wire.Obstacle
	obstacleChanged chan struct{}
}

// Begin counts a request until End.
func (t *Tracker) Begin() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.pending == 0 {
		t.announce(time.Now())
	}
	t.pending++
}

// End stops counting a request. One that reached an engine also ends the wake: nobody is owed anything more.
func (t *Tracker) End(reachedEngine bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.pending--
	if t.pending == 0 {
		t.lingerUntil = time.Now().Add(wire.Linger)
	}
	if reachedEngine && t.warm {
		t.wakeUntil, t.retryOwed = time.Time{}, false
	}
}

// Wake keeps demand up until a backend is ready or the deadline passes, even if the request that asked goes away.
// Call it between Begin and End.
func (t *Tracker) Wake(deadline time.Time) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.wake(deadline)
}

// WakeForRetry is Wake for a client that was told to retry: the backend, once ready, also waits for that.
func (t *Tracker) WakeForRetry(deadline time.Time) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.wake(deadline)
	if t.warm { // it became ready just after the refusal
		t.wakeUntil = time.Now().Add(retryWindow)
	} else {
		t.retryOwed = true
	}
}

// SetWarm records whether any backend can take requests.
func (t *Tracker) SetWarm(warm bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if now := time.Now(); warm && !t.warm {
		if t.retryOwed && t.wakeUntil.After(now) {
			t.wakeUntil = now.Add(retryWindow)
		} else {
			t.wakeUntil = time.Time{}
		}
		t.retryOwed = false
	}
	t.warm = warm
}

// Total returns the present demand.
func (t *Tracker) Total() Total {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.total(time.Now())
}

// LingersFor returns how much longer this replica's last request counts as demand, which may be zero.
func (t *Tracker) LingersFor() time.Duration {
	t.mu.Lock()
	defer t.mu.Unlock()
	return max(time.Until(t.lingerUntil), 0)
}

// Rise returns a channel that is closed when this replica or a peer next turns from idle to active.
// Take it before reading the state.
func (t *Tracker) Rise() <-chan struct{} {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.rise == nil {
		t.rise = make(chan struct{})
	}
	return t.rise
}

func (t *Tracker) wake(deadline time.Time) {
	if !t.warm && deadline.After(t.wakeUntil) {
		t.wakeUntil = deadline
	}
}

func (t *Tracker) active(now time.Time) bool {
	return t.pending > 0 || t.lingerUntil.After(now) || t.wakeUntil.After(now)
}

// announce closes the rise channel unless this replica is active already.
func (t *Tracker) announce(now time.Time) {
	if t.rise != nil && !t.active(now) {
		close(t.rise)
		t.rise = nil
	}
}

func (t *Tracker) total(now time.Time) Total {
	pending, active := t.pending, t.active(now)
	for share := range t.shares(now) {
		pending += share.Pending
		active = active || share.Active
	}
	if active {
		return Total{Pending: pending, Demand: max(pending, 1)}
	}
	return Total{}
}
