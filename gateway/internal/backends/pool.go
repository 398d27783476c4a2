// Package backends knows which engine pods can take a request, picks among them, and queues requests while none can.
package backends

import (
	"container/list"
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/assay-project/assay/gateway/internal/kube"
)

// Config says how pods are judged.
type Config struct {
	// HealthPath is probed on pods that kubelet does not call ready. Empty leaves readiness to kubelet.
	HealthPath string
	// DrainPort is the port of the pods' drain sidecar, or zero if they have none.
	DrainPort int
	// MaxInFlight is the most requests that one pod is given at a time. Zero is no limit.
	MaxInFlight int
	// OnWarm is told when the pool gains its first usable pod or loses its last. It must not call the pool.
	OnWarm func(warm bool)
	// OnDrained is told how long a terminating pod took to finish this gateway's requests.
	OnDrained func(time.Duration)
}

// Pool is the set of a service's backend pods.
type Pool struct {
	config Config
	ctx    context.Context
	stop   context.CancelFunc
	tasks  sync.WaitGroup

	mu        sync.Mutex // guards the rest, and the state of every Pod and Ticket
	pods      []*Pod
	turn      int // rotates the choice among equally loaded pods
	picks     int // counts the requests that pods have been given
	warm      bool
	queue     list.List // of *Ticket, oldest first
	releasing bool
}

// NewPool returns an empty pool. The caller must Close it.
func NewPool(config Config) *Pool {
	p := &Pool{config: config}
	p.ctx, p.stop = context.WithCancel(context.Background())
	return p
}

// Close gives up all leases and stops probing. Update must not be called after it.
func (p *Pool) Close() {
	p.change(p.stop) // under the lock, so that no task starts after it
	p.tasks.Wait()
}

// Update replaces the set of endpoints. Requests on a pod that has gone run on.
func (p *Pool) Update(endpoints []kube.Endpoint) {
	p.change(func() {
		p.pods = slices.DeleteFunc(p.pods, func(pod *Pod) bool {
			i := slices.IndexFunc(endpoints, pod.is)
			if i < 0 || endpoints[i].Terminating {
				pod.leave()
				return true
			}
			pod.setServing(endpoints[i].Serving)
			return false
		})
		for _, e := range endpoints {
			if !e.Terminating && !slices.ContainsFunc(p.pods, func(pod *Pod) bool { return pod.is(e) }) {
				p.pods = append(p.pods, p.start(e))
			}
		}
	})
}

// Warm reports whether some pod is usable.
func (p *Pool) Warm() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.warm
}

// Load returns the number of requests in flight on each usable pod, by name.
func (p *Pool) Load() map[string]int {
	p.mu.Lock()
	defer p.mu.Unlock()
	load := map[string]int{}
	for _, pod := range p.pods {
		if pod.usable {
			load[pod.endpoint.Name] = pod.inFlight
		}
	}
	return load
}

// change applies an edit to the pods' state under the lock, and acts on the result.
func (p *Pool) change(edit func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	edit()
	warm := false
	for _, pod := range p.pods {
		if usable := pod.judge(); usable != pod.usable {
			pod.usable = usable
			if usable {
				p.forgetFailures()
			}
			slog.Info("backend changed", "pod", pod.endpoint.Name, "usable", usable)
		}
		warm = warm || pod.usable
	}
	if warm != p.warm {
		p.warm = warm
		p.config.OnWarm(warm)
	}
	p.keepOneInService()
	p.startRelease()
}
