package server_test

import (
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/assay-project/assay/gateway/internal/kube"
	"github.com/assay-project/assay/gateway/internal/server"
	"github.com/assay-project/assay/stub/engine"
)

func TestABackendThatKeepsFailingIsSetAsideUntilItWorks(t *testing.T) {
	t.Parallel()
	var broken atomic.Bool
	broken.Store(true)
	g := startGateway(t)
	bad := startEngine(t, func(w http.ResponseWriter, _ *http.Request) {
		if broken.Load() {
			w.WriteHeader(http.StatusInternalServerError)
		}
	})
	g.setBackends(bad, startStub(t, engine.Config{}), startStub(t, engine.Config{}), startStub(t, engine.Config{}))
	failed := 0
	for range 200 {
		if g.post(plainBody).status != http.StatusOK {
			failed++
		}
	}
	// Three set it aside. On a busy machine, it may have had a trial or two since.
	if failed < 3 || failed > 5 {
		t.Errorf("%d of 200 requests failed, want 3", failed)
	}
	g.awaitMetric("backends_set_aside", 1)

	broken.Store(false)
	eventually(t, "a trial to put the pod back", func() bool {
		equal(t, "status", g.post(plainBody).status, http.StatusOK)
		return strings.Contains(g.get("/metrics").body, "backends_set_aside 0\n")
	})
}

// picky answers the body {} with 500, and keeps a stream going until the test ends.
func picky(w http.ResponseWriter, r *http.Request) {
	switch body, _ := io.ReadAll(r.Body); {
	case string(body) == "{}":
		w.WriteHeader(http.StatusInternalServerError)
	case strings.Contains(string(body), "stream"):
		<-r.Context().Done()
	}
}

func TestRequestsThatFailEverywhereLeaveNoBackendAside(t *testing.T) {
	t.Parallel()
	noneAside := func(g *gateway, when string) {
		t.Helper()
		g.awaitMetric("backends", 4)
		equal(t, "none is aside "+when, strings.Contains(g.get("/metrics").body, "backends_set_aside 0\n"), true)
	}
	start := func() (*gateway, []kube.Endpoint) {
		return startGateway(t), []kube.Endpoint{
			startEngine(t, picky), startEngine(t, picky), startEngine(t, picky), startEngine(t, picky),
		}
	}

	// By load alone, every bad request would go to the one pod that is idle.
	g, pods := start()
	g.setBackends(pods[1:]...)
	for range 30 {
		g.begin(t.Context(), streamBody)
	}
	g.awaitPending(30)
	g.setBackends(pods...)
	for range 40 {
		equal(t, "the engine's own status", g.post("{}").status, http.StatusInternalServerError)
		noneAside(g, "beside busy pods")
	}

	g, pods = start()
	g.setBackends(pods...)
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		g.post([]string{"{}", plainBody, plainBody}[random.IntN(3)])
		noneAside(g, "among good requests")
	}
}

func TestABackendThatFailsEverySecondRequestIsSetAside(t *testing.T) {
	t.Parallel()
	var requests atomic.Int64
	fitful := startEngine(t, func(w http.ResponseWriter, _ *http.Request) {
		if requests.Add(1)%2 == 0 {
			w.WriteHeader(http.StatusInternalServerError)
		}
	})
	g := startGateway(t)
	g.setBackends(fitful, startEngine(t, picky), startEngine(t, picky))
	failed := 0
	for range 300 {
		if g.post(plainBody).status != http.StatusOK {
			failed++
		}
	}
	// Eight set it aside. On a busy machine, it may have had a trial or two since.
	if failed < 8 || failed > 10 {
		t.Errorf("%d of 300 requests failed, want 8", failed)
	}
	g.awaitMetric("backends_set_aside", 1)
}

func TestTheLastBackendIsUsedEvenIfItWasSetAside(t *testing.T) {
	t.Parallel()
	g := startGateway(t, func(c *server.Config) { c.ActivationTimeout = time.Second })
	bad := startEngine(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusInternalServerError) })
	g.setBackends(bad, startStub(t, engine.Config{}))
	for range 8 {
		g.post(plainBody)
	}
	g.awaitMetric("backends_set_aside", 1)
	g.setBackends(bad)
	equal(t, "the engine's own status", g.post(plainBody).status, http.StatusInternalServerError)
}

// hangAfter is an engine that sends some events, if any, and then nothing while it keeps the connection.
func hangAfter(events string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		if events != "" {
			send(w, events)
		}
		<-r.Context().Done()
	}
}

func TestASilentBackendIsGivenUpOn(t *testing.T) {
	t.Parallel()
	failsInStream := func(r reply, want string) {
		t.Helper()
		if r.err == nil || !strings.Contains(r.body, "backend_timeout") || !strings.Contains(r.body, want) {
			t.Errorf("want an error event with %q and a cut connection, got %+v", want, r)
		}
	}
	mute := startGateway(t, func(c *server.Config) { c.ResponseTimeout = 200 * time.Millisecond })
	mute.setBackends(startEngine(t, hangAfter("")))
	mute.post(plainBody).isError(t, http.StatusGatewayTimeout, "backend_timeout")
	failsInStream(mute.post(streamBody), "nothing for 200ms")
	mute.awaitPending(0)

	stalled := startGateway(t, func(c *server.Config) { c.StallTimeout = 300 * time.Millisecond })
	stalled.setBackends(startEngine(t, hangAfter(tokenEvent)))
	failsInStream(stalled.post(streamBody), "nothing for 300ms")
}

func TestASteadyStreamMayOutlastBothTimeouts(t *testing.T) {
	t.Parallel()
	g := startGateway(t, func(c *server.Config) { c.ResponseTimeout, c.StallTimeout = 2*time.Second, 2*time.Second })
	g.setBackends(startStub(t, engine.Config{TokenCount: 50, TokenDelay: 100 * time.Millisecond}))
	g.post(`{"messages":[{"role":"user","content":"hi"}],"stream":true,"max_tokens":50}`).isWholeStream(t)
}

func TestACapSpreadsAColdBurstOverReplicasAsTheyCome(t *testing.T) {
	t.Parallel()
	g := startGateway(t, func(c *server.Config) { c.MaxPerBackend = 4 })
	first, second := startSlowEngine(t), startSlowEngine(t)
	var streams []<-chan reply
	for range 40 {
		streams = append(streams, g.begin(t.Context(), streamBody))
	}
	g.awaitPending(40)
	takesFour := func(e *slowEngine) {
		for range 4 {
			receive(t, "a stream to begin", e.began)
		}
		stays(t, "a fifth stream", 100*time.Millisecond, e.began)
	}
	g.setBackends(first.Endpoint)
	takesFour(first)
	g.setBackends(first.Endpoint, second.Endpoint)
	takesFour(second)
	equal(t, "demand, which counts those that wait", g.total().Demand, 40)

	close(first.finish)
	close(second.finish)
	for _, stream := range streams {
		receive(t, "the stream", stream).isWholeStream(t)
	}
}

func TestRejectModeHoldsARequestThatOnlyWaitsForRoom(t *testing.T) {
	t.Parallel()
	g := startGateway(t, func(c *server.Config) { c.MaxPerBackend, c.RejectCold = 1, true })
	e := startSlowEngine(t)
	g.setBackends(e.Endpoint)
	g.runStream(e)
	waiting := g.begin(t.Context(), streamBody)
	g.awaitPending(2)
	close(e.finish)
	receive(t, "the stream", waiting).isWholeStream(t)
}
