package server_test

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/assay-project/assay/gateway/internal/server"
	"github.com/assay-project/assay/stub/engine"
)

func TestTheLeastLoadedPodIsPicked(t *testing.T) {
	t.Parallel()
	g, busy, fresh := startGateway(t), startSlowEngine(t), startSlowEngine(t)
	g.setBackends(busy.Endpoint)
	for range 4 {
		g.runStream(busy)
	}
	g.setBackends(busy.Endpoint, fresh.Endpoint)
	for range 4 {
		g.runStream(fresh)
	}
	equal(t, "further requests on the busy pod", len(busy.began), 0)
}

func TestATerminatingPodFinishesItsStreamAndGetsNoMore(t *testing.T) {
	t.Parallel()
	g, old, next := startGateway(t), startSlowEngine(t), startSlowEngine(t)
	g.setBackends(old.Endpoint)
	stream := g.runStream(old)
	g.setBackends(terminating(old.Endpoint), next.Endpoint)
	for range 3 {
		g.runStream(next)
	}
	g.setBackends(next.Endpoint)
	close(old.finish)
	receive(t, "the stream", stream).isWholeStream(t)
	equal(t, "further requests on the terminating pod", len(old.began), 0)
	g.awaitMetric("drain_seconds_count", 1)
}

func TestARefusedConnectionIsRetriedOnAnotherPod(t *testing.T) {
	t.Parallel()
	g := startGateway(t)
	g.setBackends(deadPod(t), startStub(t, engine.Config{}))
	for range 6 {
		g.post(streamBody).isWholeStream(t)
	}
	g.awaitMetric("retries_total", 1)
	g.awaitMetric("backends", 1)
}

func TestARequestThatMayHaveRunIsNotRetried(t *testing.T) {
	t.Parallel()
	for _, ending := range []string{"close", "reset"} {
		var runs atomic.Int32
		crash := func(w http.ResponseWriter, r *http.Request) {
			if body, _ := io.ReadAll(r.Body); string(body) == "{}" {
				return
			}
			runs.Add(1)
			conn, _, _ := w.(http.Hijacker).Hijack()
			if ending == "reset" {
				_ = conn.(*net.TCPConn).SetLinger(0)
			}
			_ = conn.Close()
		}
		g := startGateway(t)
		g.setBackends(startEngine(t, crash), startEngine(t, crash))
		for range 4 { // so that the connection is a reused one, where a retry is most tempting
			g.post("{}")
		}
		g.post(plainBody).isError(t, 502, "backend_failed")
		equal(t, "runs after a "+ending, runs.Load(), 1)
	}
}

func TestAnIdleConnectionClosedByTheEngineCostsNoRequest(t *testing.T) {
	t.Parallel()
	g, idle := startGateway(t), make(chan net.Conn, 10)
	g.setBackends(serve(t, listen(t, anyPort), &http.Server{
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if _, _ = io.Copy(io.Discard, r.Body); r.Method == http.MethodGet {
				w.Header().Set("Connection", "close") // so that only the test's own requests leave connections idle
			}
		}),
		ConnState: func(conn net.Conn, state http.ConnState) {
			if state == http.StateIdle {
				idle <- conn
			}
		},
	}))
	for range 5 {
		equal(t, "status", g.post(plainBody).status, 200)
		_ = receive(t, "an idle connection", idle).Close()
	}
}

func TestCancellationReachesTheEngineAndNobodyElse(t *testing.T) {
	t.Parallel()
	g, e := startGateway(t), startSlowEngine(t)
	g.setBackends(e.Endpoint)
	other := g.runStream(e)
	ctx, cancel := context.WithCancel(t.Context())
	g.begin(ctx, streamBody)
	receive(t, "the second stream", e.began)
	cancel()
	receive(t, "the engine to see the cancellation", e.cancelled)
	g.awaitPending(1)
	g.awaitMetric("backends", 1)
	close(e.finish)
	receive(t, "the other stream", other).isWholeStream(t)
}

func TestControlRoutesNeverReachTheEngine(t *testing.T) {
	t.Parallel()
	g := startGateway(t)
	g.setBackends(startEngine(t, func(_ http.ResponseWriter, r *http.Request) { t.Errorf("the engine got %s", r.URL) }))
	for _, path := range []string{"/sleep", "/collective_rpc", "/control", "/v1/load_lora_adapter",
		chat + "/../../../sleep", chat + "%2f..", "/lease"} {
		do(g.request(t.Context(), "POST", path, "{}")).isError(t, 404, "not_found")
	}
}

func TestEndToEndHeadersPassAndHopByHopHeadersDoNot(t *testing.T) {
	t.Parallel()
	g := startGateway(t)
	g.setBackends(startEngine(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Request-Id", "7")
		w.Header().Set("Keep-Alive", "timeout=5")
		w.WriteHeader(http.StatusTeapot)
		_, _ = fmt.Fprint(w, r.URL, r.Header["Authorization"], r.Header["X-Hop"], r.Header["Accept-Encoding"],
			r.Header["User-Agent"])
	}))
	request := g.request(t.Context(), "POST", chat+"?a=%0D%0A", "{}")
	request.Header = http.Header{
		"Authorization": {"Bearer engine"}, "Connection": {"x-hop"}, "X-Hop": {"1"}, "Expect": {"100-continue"},
	}
	request.Header["User-Agent"] = nil
	r := do(request)
	equal(t, "status", r.status, 418)
	equal(t, "what the engine saw", r.body, chat+"?a=%0D%0A [Bearer engine] [] [] []")
	equal(t, "response headers", r.header.Get("X-Request-Id")+r.header.Get("Keep-Alive"), "7")
}

func TestConcurrentBodiesArriveWholeAtAnEngineThatAnswersAtOnce(t *testing.T) {
	t.Parallel()
	g := startGateway(t, func(c *server.Config) { c.HeartbeatInterval = time.Second })
	pod := startEngine(t, func(w http.ResponseWriter, r *http.Request) {
		_ = http.NewResponseController(w).EnableFullDuplex()
		send(w, tokenEvent)
		body, _ := io.ReadAll(r.Body)
		send(w, fmt.Sprintf("data: %x\n\n%s", sha256.Sum256(body), lastEvent))
	})
	const clients = 16
	var all sync.WaitGroup
	for seed := range uint64(clients) {
		all.Go(func() {
			random := rand.New(rand.NewPCG(seed, 1))
			for range 8 { // the first is held, the rest are warm
				body := `{"stream":true,"stream_options":{"include_usage":true},"prompt":"` +
					strings.Repeat("x", random.IntN(1<<random.IntN(20))) + `"}`
				request := g.request(t.Context(), "POST", chat, body)
				if random.IntN(2) == 0 {
					request.ContentLength = -1
				}
				r := do(request)
				r.isWholeStream(t)
				equal(t, "the engine had the whole body", strings.Contains(r.body, fmt.Sprintf("%x", sha256.Sum256([]byte(body)))),
					true)
			}
		})
	}
	g.awaitPending(clients)
	g.setBackends(pod)
	all.Wait()
	g.awaitPending(0)
}

// The engine is as lax as one can be: it takes whatever follows the head of a GET or a DELETE for the next request.
func TestABodyNeverReachesAnEngineAsASecondRequest(t *testing.T) {
	t.Parallel()
	const smuggled = "POST /sleep HTTP/1.1\r\nHost: engine\r\nContent-Length: 0\r\n\r\n"
	var seen lockedText
	g := startGateway(t)
	g.setBackends(serve(t, listen(t, anyPort), &http.Server{
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			conn, buffered, _ := w.(http.Hijacker).Hijack()
			defer conn.Close()
			_ = conn.SetDeadline(time.Now().Add(100 * time.Millisecond))
			rest, _ := io.ReadAll(buffered)
			_, _ = fmt.Fprintf(&seen, "%s %s %q\n", r.Method, r.URL.Path, rest)
			_ = conn.SetDeadline(time.Time{})
			_, _ = io.WriteString(conn, "HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n{}")
		}),
	}))
	for _, at := range []*address{&g.address, &startRouter(t, []*gateway{g}).address} {
		for _, call := range []string{"GET /v1/responses/x", "DELETE /v1/responses/x", "GET /v1/models"} {
			method, path, _ := strings.Cut(call, " ")
			equal(t, call, at.call(method, path, smuggled, nil).status, http.StatusOK)
		}
	}
	if got := seen.String(); strings.Contains(got, "sleep") || strings.Count(got, "/v1/responses/x") != 4 {
		t.Errorf("want each request once and with no body, got:\n%s", got)
	}
}
