// Package cost keeps backend pods' deletion costs in step with their load, so that scale-in takes the idlest.
package cost

import (
	"context"
	"log/slog"
	"maps"
	"math/bits"
	"time"
)

const period = time.Second

// Ranker writes the costs.
type Ranker struct {
	// Load returns the requests in flight on each pod from all gateways, or nothing if another replica is to write.
	Load func() map[string]int
	// Set writes one pod's cost.
	Set func(ctx context.Context, pod string, cost int) error
}

// Run works until ctx ends. To spare the API server it writes only when there is a choice between pods, and only when
// a pod's load has crossed a power of two.
func (r Ranker) Run(ctx context.Context) {
	written := map[string]int{}
	var warned time.Time
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(period):
		}
		load := r.Load()
		maps.DeleteFunc(written, func(pod string, _ int) bool { _, present := load[pod]; return !present })
		if len(load) < 2 {
			continue
		}
		for pod, requests := range load {
			cost := bits.Len(uint(requests))
			if old, known := written[pod]; known && old == cost {
				continue
			}
			if err := r.Set(ctx, pod, cost); err == nil {
				written[pod] = cost
			} else if ctx.Err() == nil && time.Since(warned) > time.Minute {
				warned = time.Now()
				slog.Warn("cannot set a deletion cost yet; scale-in may take a busy pod", "pod", pod, "error", err)
			}
		}
	}
}
