package server_test

import (
	"bufio"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/assay-project/assay/gateway/internal/server"
	"github.com/assay-project/assay/stub/engine"
)

func TestOfficialClientReadsAColdStream(t *testing.T) {
	t.Parallel()
	g := startGateway(t)
	result := g.ask(question("m"))
	g.awaitPending(1)
	g.setBackends(startStub(t, engine.Config{Answers: map[string]string{"hi": "hello to you"}}))
	equal(t, "answer", receive(t, "the answer", result), answer{text: "hello to you", finish: "stop"})
}

func TestBackendErrorAfterHeartbeatsIsRaisedByTheClient(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		status     int
		body, code string
	}{
		"OpenAI's shape":  {404, "{\n \"error\": {\"message\": \"the cause\", \"code\": 404}\n}", "404"},
		"old vLLM":        {400, `{"object":"error","message":"the cause","code":400}`, "400"},
		"text like SSE":   {500, "the cause\n\ndata: [DONE]\n\n", "500"},
		"200 as one JSON": {200, `{"choices":"the cause"}`, "502"},
	} {
		t.Run(name, func(t *testing.T) {
			g := startGateway(t)
			result := g.ask(question("m"))
			g.awaitPending(1)
			g.setBackends(startEngine(t, func(w http.ResponseWriter, _ *http.Request) {
				w.WriteHeader(c.status)
				_, _ = io.WriteString(w, c.body)
			}))
			if err := receive(t, "the answer", result).err; err == nil || !strings.Contains(err.Error(), "the cause") {
				t.Errorf("want the backend's error, got %v", err)
			}
			g.awaitMetric(`requests_total{code="`+c.code+`"}`, 1)
		})
	}
}

func TestUnfinishedStreamFailsAndIsNeverReplayed(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		events string
		drop   bool
	}{
		"dropped between events":     {tokenEvent, true},
		"dropped within an event":    {tokenEvent + `data: {"cho`, true},
		"dropped before any event":   {"", true},
		"ended without a terminator": {tokenEvent, false},
		"ended on a look-alike":      {`data: {"x":"data: [DONE]"}` + "\n\n", false},
	} {
		t.Run(name, func(t *testing.T) {
			g, runs := startGateway(t), make(chan struct{}, 10)
			handler := func(w http.ResponseWriter, _ *http.Request) {
				runs <- struct{}{}
				if send(w, c.events); c.drop {
					panic(http.ErrAbortHandler)
				}
			}
			g.setBackends(startEngine(t, handler), startEngine(t, handler))
			r := g.post(streamBody)
			if r.err == nil || !strings.Contains("\n"+r.body, "\nevent: error\n") || strings.Contains(r.body, lastEvent) {
				t.Errorf("want an error event, a cut connection and no [DONE], got %+v", r)
			}
			if receive(t, "the official client", g.ask(question("m"))).err == nil {
				t.Error("the official client raised nothing")
			}
			equal(t, "runs of two requests", len(runs), 2)
			g.awaitMetric("stream_failures_total", 2)
		})
	}
}

func TestTruncatedJSONIsNeverWhole(t *testing.T) {
	t.Parallel()
	g := startGateway(t)
	g.setBackends(startEngine(t, func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"choices":[`)
		w.(http.Flusher).Flush()
		panic(http.ErrAbortHandler)
	}))
	if r := g.post(plainBody); r.err == nil {
		t.Errorf("want a transport error, got %+v", r)
	}
}

func TestHeartbeatsLastUntilTheFirstTokenAndTokensAreNotBuffered(t *testing.T) {
	t.Parallel()
	g, step := startGateway(t), make(chan string)
	g.setBackends(startEngine(t, func(w http.ResponseWriter, _ *http.Request) {
		for events := range step {
			send(w, events)
		}
	}))
	defer close(step)
	response, err := client.Do(g.request(t.Context(), "POST", chat, streamBody))
	must(t, err)
	defer response.Body.Close()
	lines := bufio.NewScanner(response.Body)
	expect := func(want string) {
		t.Helper()
		lines.Scan()
		equal(t, "line", lines.Text(), want)
	}
	for i := range 10 {
		expect(": heartbeat")
		expect("")
		if i == 0 {
			step <- "" // the head alone, as vLLM sends it while the request is queued
		}
	}
	step <- tokenEvent
	for lines.Scan() && (lines.Text() == ": heartbeat" || lines.Text() == "") {
	}
	equal(t, "first token", lines.Text()+"\n\n", tokenEvent)
	expect("")
	time.Sleep(5 * g.config.HeartbeatInterval)
	step <- lastEvent
	expect("data: [DONE]")
}

func TestAnAbortedStreamIsPassedOnAsItIs(t *testing.T) {
	t.Parallel()
	g := startGateway(t)
	g.setBackends(startStub(t, engine.Config{Fault: engine.AbortedStream, TokenCount: 4}))
	equal(t, "finish reason", receive(t, "the answer", g.ask(question("m"))).finish, "abort")
}

func TestAnEventThatOnlyAnnouncesAnAnswerIsNoContent(t *testing.T) {
	t.Parallel()
	for path, events := range map[string][2]string{
		"/v1/responses": {"event: response.created\ndata: {}\n\n", "event: response.completed\ndata: {}\n\n"},
		"/v1/messages":  {"event: message_start\ndata: {}\n\n", "event: message_stop\ndata: {}\n\n"},
		chat:            {`data: {"choices":[{"delta":{"role":"assistant","content":""}}]}` + "\n\n", lastEvent},
	} {
		g := startGateway(t, func(c *server.Config) { c.StallTimeout = 200 * time.Millisecond })
		g.setBackends(startEngine(t, func(w http.ResponseWriter, _ *http.Request) {
			send(w, events[0])
			time.Sleep(time.Second) // a long prefill
			_, _ = io.WriteString(w, events[1])
		}))
		r := g.call("POST", path, streamBody, nil)
		_, rest, _ := strings.Cut(r.body, events[0])
		if r.err != nil || !strings.HasPrefix(rest, ": heartbeat\n\n") || !strings.HasSuffix(rest, events[1]) {
			t.Errorf("%s: want heartbeats after the opening, and then the answer; got %q and %v", path, r.body, r.err)
		}
	}
}

func TestAResponsesStreamThatTimesOutEndsAsFailed(t *testing.T) {
	t.Parallel()
	g := startGateway(t, func(c *server.Config) { c.ActivationTimeout = 100 * time.Millisecond })
	blocks := blocksOf(g.call("POST", "/v1/responses", streamBody, nil).body)
	data, isFailed := strings.CutPrefix(blocks[len(blocks)-1], "event: response.failed\ndata: ")
	equal(t, "the last event is response.failed", isFailed, true)
	equal(t, "its code", gjson.Get(data, "response.error.code").Str, "activation_timeout")
	equal(t, "it has the reason", strings.Contains(gjson.Get(data, "response.error.message").Str, "100ms"), true)
}
