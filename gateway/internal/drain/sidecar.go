// Package drain lets a backend pod live exactly as long as gateways have requests on it.
//
// A gateway takes a lease from the pod's sidecar before it routes there. A lease is an open HTTP response, so that of
// a dead gateway ends by itself. When a drain starts, the sidecar refuses new leases and writes a notice on the open
// ones; each gateway stops routing to the pod and hangs up when its last request there has ended.
package drain

import (
	"context"
	"io"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/assay-project/assay/internal/launch/wire"
)

const (
	notice = "drain\n"
	// hookTimeout is how long a terminated sidecar waits for the preStop hook, which never comes for a dead engine.
	hookTimeout = time.Second
	// reopenAfter is how long after a drain leases stay refused. Kubelet also runs the hook when it restarts the
	// engine alone; no SIGTERM follows then, and the pod must take requests again.
	reopenAfter = 3 * time.Second
)

// round is the time from one opening for leases to the end of the drain that follows.
type round struct {
	leases   sync.WaitGroup
	draining chan struct{}
	drained  chan struct{}
	hooked   chan struct{}
	hookOnce sync.Once
	reopenAt time.Time // set before drained is closed
}

func newRound() *round {
	return &round{draining: make(chan struct{}), drained: make(chan struct{}), hooked: make(chan struct{})}
}

type sidecar struct {
	timeout time.Duration

	mu         sync.Mutex // guards the rest, and orders new leases before the start of a drain
	round      *round
	terminated bool
}

// Serve runs the sidecar. The end of ctx stands for SIGTERM: Serve then drains, for at most timeout, and returns.
func Serve(ctx context.Context, listener net.Listener, timeout time.Duration) error {
	s := &sidecar{timeout: timeout, round: newRound()}
	mux := http.NewServeMux()
	mux.HandleFunc("GET "+wire.LeasePath, s.lease)
	mux.HandleFunc("GET "+wire.DrainPath, s.hook)
	server := &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second, MaxHeaderBytes: 8 << 10}
	server.SetKeepAlivesEnabled(false)
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}

	noHook := time.After(hookTimeout)
	r := s.drain(true)
	<-r.drained
	select {
	case <-r.hooked:
	case <-noHook:
	}
	// Let the hook's answer out first.
	grace, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = server.Shutdown(grace)
	return server.Close()
}

func (s *sidecar) hook(_ http.ResponseWriter, _ *http.Request) {
	r := s.drain(false)
	r.hookOnce.Do(func() { close(r.hooked) })
	<-r.drained
}

func (s *sidecar) lease(w http.ResponseWriter, request *http.Request) {
	r := s.admit()
	if r == nil {
		http.Error(w, "the pod is draining", http.StatusServiceUnavailable)
		return
	}
	defer r.leases.Done()
	flusher := http.NewResponseController(w)
	_ = flusher.Flush() // a failed write ends the request's context
	select {
	case <-request.Context().Done():
		return
	case <-r.draining:
	}
	_, _ = io.WriteString(w, notice)
	_ = flusher.Flush()
	select {
	case <-request.Context().Done():
	case <-r.drained:
	}
}

// admit counts a new lease, or returns nil during a drain.
func (s *sidecar) admit() *round {
	s.mu.Lock()
	defer s.mu.Unlock()
	r := s.current()
	if closed(r.draining) {
		return nil
	}
	r.leases.Add(1)
	return r
}

// drain starts a drain unless one has started.
func (s *sidecar) drain(terminated bool) *round {
	s.mu.Lock()
	defer s.mu.Unlock()
	r := s.current()
	s.terminated = s.terminated || terminated
	if !closed(r.draining) {
		close(r.draining)
		go r.finish(s.timeout)
	}
	return r
}

func (s *sidecar) current() *round {
	if !s.terminated && closed(s.round.drained) && time.Now().After(s.round.reopenAt) {
		s.round = newRound()
	}
	return s.round
}

func (r *round) finish(timeout time.Duration) {
	started := time.Now()
	slog.Info("draining", "timeout", timeout)
	idle := make(chan struct{})
	go func() {
		r.leases.Wait()
		close(idle)
	}()
	select {
	case <-idle:
		slog.Info("drained", "after", time.Since(started))
	case <-time.After(timeout):
		slog.Warn("requests are still running at the drain timeout and will be cut", "timeout", timeout)
	}
	r.reopenAt = time.Now().Add(reopenAfter)
	close(r.drained)
}

func closed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
