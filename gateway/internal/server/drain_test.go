package server_test

import (
	"context"
	"net"
	"net/http"
	"testing"
	"time"

	"github.com/assay-project/assay/gateway/internal/drain"
	"github.com/assay-project/assay/gateway/internal/server"
	"github.com/assay-project/assay/stub/engine"
)

// sidecar is a running drain sidecar, with kubelet's two ways to stop it.
type sidecar struct {
	t        *testing.T
	listener net.Listener
	sigterm  context.CancelFunc
	exited   chan struct{}
}

func startSidecar(t *testing.T, listener net.Listener, timeout time.Duration) *sidecar {
	ctx, cancel := context.WithCancel(t.Context())
	s := &sidecar{t: t, listener: listener, sigterm: cancel, exited: make(chan struct{})}
	go func() {
		defer close(s.exited)
		equal(t, "the sidecar's exit", drain.Serve(ctx, s.listener, timeout), nil)
	}()
	t.Cleanup(func() { receive(t, "the sidecar to exit", s.exited) })
	return s
}

func (s *sidecar) use(c *server.Config) { c.DrainPort = port(s.listener) }

func (s *sidecar) preStop() <-chan reply {
	request, err := http.NewRequest(http.MethodGet, "http://"+s.listener.Addr().String()+"/drain", nil)
	must(s.t, err)
	result := make(chan reply, 1)
	go func() { result <- do(request) }()
	return result
}

func TestADrainWaitsForEveryGatewayAndNoLonger(t *testing.T) {
	t.Parallel()
	s, e := startSidecar(t, listen(t, anyPort), time.Hour), startSlowEngine(t)
	busy, idle := startGateway(t, s.use), startGateway(t, s.use)
	busy.setBackends(e.Endpoint)
	idle.setBackends(e.Endpoint)
	stream := busy.runStream(e)
	idle.awaitMetric("backends", 1)

	// The EndpointSlice lags: only the sidecar tells the gateways.
	hook := s.preStop()
	s.sigterm()
	busy.awaitMetric("backends", 0)
	idle.awaitMetric("backends", 0)
	busy.begin(t.Context(), streamBody)
	busy.awaitPending(2)
	stays(t, "the end of the drain", 1500*time.Millisecond, hook)

	close(e.finish)
	receive(t, "the stream", stream).isWholeStream(t)
	equal(t, "the hook's status", receive(t, "the hook", hook).status, 200)
	receive(t, "the sidecar to exit", s.exited)
	stays(t, "a request on the drained pod", 300*time.Millisecond, e.began)
}

func TestAnEndpointThatTerminatesFirstKeepsItsLease(t *testing.T) {
	t.Parallel()
	s, e := startSidecar(t, listen(t, anyPort), time.Hour), startSlowEngine(t)
	g := startGateway(t, s.use)
	g.setBackends(e.Endpoint)
	stream := g.runStream(e)
	g.setBackends(terminating(e.Endpoint))
	hook := s.preStop()
	stays(t, "the end of the drain", 300*time.Millisecond, hook)
	close(e.finish)
	receive(t, "the stream", stream).isWholeStream(t)
	receive(t, "the hook", hook)
}

func TestTheDrainTimeoutBoundsADrain(t *testing.T) {
	t.Parallel()
	s, e := startSidecar(t, listen(t, anyPort), 200*time.Millisecond), startSlowEngine(t)
	g := startGateway(t, s.use)
	g.setBackends(e.Endpoint)
	g.runStream(e)
	equal(t, "the hook's status", receive(t, "the hook", s.preStop()).status, 200)
}

func TestAPodReturnsToUseAfterItsEngineAloneRestarts(t *testing.T) {
	t.Parallel()
	s := startSidecar(t, listen(t, anyPort), time.Hour)
	g := startGateway(t, s.use)
	g.setBackends(startStub(t, engine.Config{}))
	g.awaitMetric("backends", 1)
	receive(t, "the hook", s.preStop())
	g.post(streamBody).isWholeStream(t)
}

func TestAReadyPodIsUsedEvenIfItsSidecarCannotBeReached(t *testing.T) {
	t.Parallel()
	notASidecar := serve(t, listen(t, anyPort), &http.Server{Handler: http.NotFoundHandler()})
	g := startGateway(t, func(c *server.Config) { c.DrainPort = notASidecar.Port })
	pod := startStub(t, engine.Config{})
	g.setBackends(starting(pod))
	held := g.begin(t.Context(), streamBody)
	stays(t, "a request before the sidecar has had time to start", 300*time.Millisecond, held)
	g.setBackends(pod)
	receive(t, "the stream", held).isWholeStream(t)
}
