package backends

import (
	"context"
	"log/slog"
	"sync/atomic"

	"github.com/assay-project/assay/gateway/internal/kube"
	"github.com/assay-project/assay/gateway/internal/transport"
)

type leaseState int

const (
	leaseUnknown leaseState = iota
	leaseHeld
	leaseUnreachable
	leaseRefused
)

// Pod is one engine.
type Pod struct {
	*transport.Host
	// These say what is known of how the engine takes the option that asks for a stream's usage.
	AcceptsUsageOption, RefusesUsageOption atomic.Bool

	pool     *Pool
	endpoint kube.Endpoint   // its conditions are those first seen
	listed   context.Context // ends when the pod terminates or goes
	unlist   context.CancelFunc
	doubted  chan struct{} // wakes the prober
	idled    chan struct{} // wakes a drain

	// The pool's lock guards these.
	serving  bool // kubelet calls it ready
	probed   bool // our own last probe passed
	suspect  bool // a connection has failed since it was last known to be well
	lease    leaseState
	usable   bool
	inFlight int
	record   record
}

func (p *Pool) start(e kube.Endpoint) *Pod {
	pod := &Pod{
		Host: transport.NewHost(e.Address()), pool: p, endpoint: e, serving: e.Serving,
		doubted: make(chan struct{}, 1), idled: make(chan struct{}, 1),
	}
	pod.listed, pod.unlist = context.WithCancel(p.ctx)
	p.tasks.Go(pod.probe)
	p.tasks.Go(pod.attend)
	return pod
}

// Name is the pod's name.
func (pod *Pod) Name() string { return pod.endpoint.Name }

// Done ends the request for which the pod was picked.
func (pod *Pod) Done() {
	pod.pool.mu.Lock()
	defer pod.pool.mu.Unlock()
	pod.inFlight--
	if pod.inFlight == 0 && !pod.usable {
		signal(pod.idled)
	}
	pod.pool.startRelease()
}

// Suspect takes the pod out of use, after a failed connection, until it is seen to be well.
func (pod *Pod) Suspect() {
	pod.pool.change(func() { pod.suspect, pod.probed = true, false })
	signal(pod.doubted)
}

func (pod *Pod) is(e kube.Endpoint) bool {
	return e.Name == pod.endpoint.Name && e.Host == pod.endpoint.Host && e.Port == pod.endpoint.Port
}

// judge says whether the pod can take requests. A ready pod whose sidecar cannot be reached is used without a lease:
// a stream that may be cut is better than none.
func (pod *Pod) judge() bool {
	well := pod.probed || pod.serving && !pod.suspect
	protected := pod.pool.config.DrainPort == 0 || pod.lease == leaseHeld
	return well && (protected || pod.lease == leaseUnreachable && pod.serving)
}

func (pod *Pod) setServing(serving bool) {
	if serving != pod.serving {
		pod.serving, pod.probed, pod.suspect = serving, false, false
		signal(pod.doubted)
	}
}

func (pod *Pod) leave() {
	slog.Info("backend is leaving", "pod", pod.endpoint.Name, "inFlight", pod.inFlight)
	pod.usable = false
	pod.unlist()
}

func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
