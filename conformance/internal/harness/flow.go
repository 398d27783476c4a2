package harness

import (
	"context"
	"time"
)

// A pause between two tokens is a stall if it is longer than leastStall, and stallFactor times the pause before it.
// An engine that is only very slow thus has no stalls.
const (
	leastStall  = 2 * time.Second
	stallFactor = 4
)

// flow follows the tokens of one stream after another.
type flow struct {
	// arrived gets the total length of the stalls so far with each token, if someone is waiting for one.
	arrived chan time.Duration

	// Only noteToken uses these.
	last           time.Time
	pause, stalled time.Duration
}

func newFlow() *flow { return &flow{arrived: make(chan time.Duration)} }

// noteToken is called as each token arrives, by one goroutine.
func (f *flow) noteToken() {
	if !f.last.IsZero() {
		pause := time.Since(f.last)
		if pause > max(leastStall, stallFactor*f.pause) {
			f.stalled += pause
		}
		f.pause = pause
	}
	f.last = time.Now()
	select {
	case f.arrived <- f.stalled:
	default:
	}
}

// awaitToken waits for the next token, and returns the total length of the stalls before it.
func (f *flow) awaitToken(ctx context.Context) (stalled time.Duration, _ error) {
	select {
	case stalled = <-f.arrived:
		return stalled, nil
	case <-ctx.Done():
		return 0, context.Cause(ctx)
	}
}
