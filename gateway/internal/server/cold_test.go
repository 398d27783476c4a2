package server_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/assay-project/assay/gateway/internal/demand"
	"github.com/assay-project/assay/gateway/internal/server"
	"github.com/assay-project/assay/stub/engine"
)

func rejectCold(c *server.Config) { c.RejectCold = true }

func TestHeldRequestsLeaveWithoutWaitingForKubelet(t *testing.T) {
	t.Parallel()
	g := startGateway(t)
	stream, plain := g.begin(t.Context(), streamBody), g.begin(t.Context(), plainBody)
	g.awaitPending(2)
	g.setBackends(starting(startStub(t, engine.Config{StartupDelay: 200 * time.Millisecond})))

	r := receive(t, "the stream", stream)
	r.isWholeStream(t)
	equal(t, "starts with a heartbeat", strings.HasPrefix(r.body, ":"), true)
	equal(t, "content type", r.header.Get("Content-Type"), "text/event-stream")
	r = receive(t, "the JSON answer", plain)
	equal(t, "status", r.status, 200)
	equal(t, "is bare JSON", strings.HasPrefix(r.body, "{"), true)
	g.awaitMetric("activation_wait_seconds_count", 2)
	g.awaitMetric("time_to_first_token_seconds_count", 1)
	g.awaitMetric(`requests_total{code="200"}`, 2)
	g.awaitMetric("demand", 0)
}

func TestWithoutAHealthPathKubeletDecides(t *testing.T) {
	t.Parallel()
	g := startGateway(t, func(c *server.Config) { c.HealthPath = "" })
	pod := startStub(t, engine.Config{})
	g.setBackends(starting(pod))
	held := g.begin(t.Context(), streamBody)
	stays(t, "an answer from an unready pod", 300*time.Millisecond, held)
	g.setBackends(pod)
	receive(t, "the stream", held).isWholeStream(t)
}

func TestHeldRequestsAreReleasedInArrivalOrder(t *testing.T) {
	t.Parallel()
	const n = 20
	g := startGateway(t, func(c *server.Config) { c.HealthPath = "" })
	for i := range n {
		g.begin(t.Context(), fmt.Sprintf(`{"n":%d}`, i))
		g.awaitPending(i + 1)
	}
	// No answer is given, so each request has its own connection, and the order of accepting is that of sending.
	listener := listen(t, anyPort)
	g.setBackends(endpoint(listener))
	must(t, listener.(*net.TCPListener).SetDeadline(time.Now().Add(waitLimit)))
	for i := 0; i < n; i++ {
		conn, err := listener.Accept()
		must(t, err)
		defer conn.Close()
		request, err := http.ReadRequest(bufio.NewReader(conn))
		must(t, err)
		if request.Method == http.MethodGet { // the gateway's own question for the models
			i--
			continue
		}
		body, _ := io.ReadAll(request.Body)
		equal(t, "next request", string(body), fmt.Sprintf(`{"n":%d}`, i))
	}
}

func TestActivationTimeoutFailsRequestsAndDemandFalls(t *testing.T) {
	t.Parallel()
	g := startGateway(t, func(c *server.Config) { c.ActivationTimeout = 2 * time.Second })
	g.setBackends(starting(startStub(t, engine.Config{Fault: engine.NeverReady})))
	stream, official := g.begin(t.Context(), streamBody), g.ask(question("m"))
	g.post(plainBody).isError(t, 503, "activation_timeout")

	body := receive(t, "the stream", stream).body
	if strings.Count(body, ": heartbeat\n") < 2 || !strings.Contains(body, `"activation_timeout"`) ||
		strings.Contains(body, "[DONE]") {
		t.Errorf("want heartbeats, an error event and no [DONE], got %q", body)
	}
	if err := receive(t, "the official client", official).err; err == nil ||
		!strings.Contains(err.Error(), "activation_timeout") {
		t.Errorf("the official client must raise the time-out, got %v", err)
	}
	g.awaitMetric(`rejections_total{reason="activation_timeout"}`, 3)
	g.awaitMetric(`requests_total{code="503"}`, 3)
	g.awaitMetric("demand", 0)
}

func TestRejectModeWakesAndKeepsTheBackendForTheRetry(t *testing.T) {
	t.Parallel()
	g := startGateway(t, rejectCold)
	g.post(streamBody).isError(t, 503, "cold_start")
	g.awaitMetric(`rejections_total{reason="cold_start"}`, 1)
	g.setBackends(startStub(t, engine.Config{}))
	time.Sleep(2 * time.Second)
	equal(t, "total before the retry", g.total(), demand.Total{Demand: 1})
	g.post(streamBody).isWholeStream(t)
}

func TestALoadingPodKeepsItsDemandWhenTheClientLeaves(t *testing.T) {
	t.Parallel()
	g := startGateway(t)
	ctx, cancel := context.WithCancel(t.Context())
	g.begin(ctx, plainBody)
	g.awaitPending(1)
	cancel()
	g.awaitMetric(`requests_total{code="499"}`, 1)
	time.Sleep(2 * time.Second)
	equal(t, "total while loading", g.total(), demand.Total{Demand: 1})
	g.setBackends(startStub(t, engine.Config{}))
	g.awaitMetric("demand", 0)
}

func TestOnlyInferenceWakesTheBackend(t *testing.T) {
	t.Parallel()
	g := startGateway(t)
	for _, path := range []string{"/healthz", "/metrics", "/noctaya/queue", "/v1/models"} {
		equal(t, path, g.get(path).status, 200)
	}
	g.get("/favicon.ico").isError(t, 404, "not_found")
	g.get(chat).isError(t, 405, "method_not_allowed")
	g.post(`{"messages":`).isError(t, 400, "invalid_body")
	g.post(strings.Repeat("[", 1<<20)).isError(t, 400, "invalid_body")
	equal(t, "total", g.total(), demand.Total{})
}

func TestModelsComeFromConfigurationThenEngineThenMemory(t *testing.T) {
	t.Parallel()
	g := startGateway(t)
	api := g.openAI()
	listed := func() string {
		page, err := api.Models.List(t.Context())
		must(t, err)
		return page.Data[0].ID
	}
	equal(t, "at zero", listed(), "configured")
	g.setBackends(startStub(t, engine.Config{ServedNames: []string{"served"}}))
	equal(t, "warm", listed(), "served")
	g.setBackends()
	equal(t, "at zero again", listed(), "served")
	equal(t, "total", g.total(), demand.Total{})
}

func TestTheEnginesListOutlastsItThoughNoClientAskedInTime(t *testing.T) {
	t.Parallel()
	const list = `{"object":"list","data":[{"id":"configured","max_model_len":4096}]}`
	g, asked := startGateway(t), make(chan struct{}, 1)
	g.setBackends(serve(t, listen(t, anyPort), &http.Server{
		Handler: http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			_, _ = io.WriteString(w, list)
			asked <- struct{}{}
		}),
	}))
	receive(t, "the gateway to ask by itself", asked)
	g.setBackends()
	eventually(t, "the engine's list at zero", func() bool { return g.get("/v1/models").body == list })
}

func TestToolsThatProbeFirstAreAnsweredAndWakeNothing(t *testing.T) {
	t.Parallel()
	g := startGateway(t, withKey(t, "k"))
	equal(t, "/health with no key", g.get("/health").status, http.StatusOK)
	upgrade := http.Header{"Connection": {"Upgrade"}, "Upgrade": {"websocket"}, "X-Api-Key": {"k"}}
	g.call("GET", "/v1/responses", "", upgrade).isError(t, http.StatusUpgradeRequired, "websocket_not_supported")
	equal(t, "total", g.total(), demand.Total{})
}

func TestAClientThatSendsMoreAndThenLeavesIsNoDemand(t *testing.T) {
	t.Parallel()
	for _, more := range []string{"\r\n", "GET /health HTTP/1.1\r\nHost: test\r\n\r\n"} {
		g := startGateway(t)
		conn := g.raw(head(len(plainBody)) + plainBody)
		g.awaitPending(1)
		_, err := io.WriteString(conn, more)
		must(t, err)
		must(t, conn.Close())
		g.awaitPending(0)
		g.awaitMetric(`requests_total{code="499"}`, 1)
	}
}
