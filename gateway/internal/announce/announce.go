// Package announce keeps the operator and the gateway informed of each other, through the API server. The operator
// learns the demand, to scale out at once and to tell idle backends from busy ones. The gateway learns what keeps
// its backend from starting, to tell its clients.
package announce

import (
	"context"
	"log/slog"
	"math/rand/v2"
	"time"

	"github.com/assay-project/assay/gateway/internal/demand"
	"github.com/assay-project/assay/internal/launch/wire"
)

const (
	// period is how often the demand is read while there is any.
	period = 100 * time.Millisecond
	// fallDelay is how long a lower demand must last to be announced, so that its noise causes few writes.
	fallDelay = 2 * time.Second
	// lastRetry is long, since every gateway of a cluster retries while its API server is away.
	lastRetry = 30 * time.Second
)

// Announcer writes the demand whenever the number of backends that it calls for has changed.
type Announcer struct {
	Tracker *demand.Tracker
	// Target is the demand per backend replica.
	Target int
	Write  func(context.Context, wire.Demand) error
}

// Run works until ctx ends.
func (a Announcer) Run(ctx context.Context) {
	level := level{Demand: wire.Demand{IdleSince: time.Now()}}
	var written wire.Demand
	for pause := period; ctx.Err() == nil; sleep(ctx, pause) {
		rise := a.Tracker.Rise()
		level.observe((a.Tracker.Total().Demand+a.Target-1)/a.Target, time.Now())
		level.observeWaiting(a.Tracker.Waiting(), time.Now())
		if level.Demand != written {
			if err := a.Write(ctx, level.Demand); err != nil {
				written, pause = wire.Demand{}, backOff(ctx, pause, err) // the write may have been applied
				continue
			}
		}
		written, pause = level.Demand, period
		// The operator counts the idle time from the end of the demand, so that is announced on time.
		if left := a.Tracker.LingersFor(); left > 0 {
			pause = min(pause, left)
		}
		if level.Replicas == 0 {
			select {
			case <-rise:
			case <-ctx.Done():
			}
		}
	}
}

func backOff(ctx context.Context, pause time.Duration, err error) time.Duration {
	// The first failures are expected: the operator may not have added this pod to the Role yet.
	if pause > lastRetry/4 && ctx.Err() == nil {
		slog.Warn("cannot announce the demand, so scaling out is slower and devices are not yielded", "error", err)
	}
	next := min(2*max(pause, period), lastRetry)
	return next - rand.N(next/4)
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}

// level follows a rise, and the end of all demand, at once. It follows any other fall late.
type level struct {
	wire.Demand
	// confirmed is when Replicas was last called for.
	confirmed time.Time
	// counted is when Waiting was last brought up to date.
	counted time.Time
}

// observeWaiting causes at most one write a second.
func (l *level) observeWaiting(requests int, now time.Time) {
	if l.Replicas > 0 && now.Sub(l.counted) >= time.Second {
		l.Waiting, l.counted = int32(requests), now
	}
}

func (l *level) observe(replicas int, now time.Time) {
	switch {
	case replicas == 0 && l.Replicas > 0:
		l.Demand = wire.Demand{IdleSince: now}
	case replicas == 0:
	case replicas >= int(l.Replicas) || now.Sub(l.confirmed) > fallDelay:
		l.Replicas, l.IdleSince, l.confirmed = int32(replicas), time.Time{}, now
	}
}
