package server_test

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/assay-project/assay/gateway/internal/demand"
	"github.com/assay-project/assay/gateway/internal/server"
)

func withKey(t *testing.T, key string) setting {
	file := filepath.Join(t.TempDir(), "key")
	must(t, os.WriteFile(file, []byte(key), 0o600))
	return func(c *server.Config) { c.KeyFile = file }
}

func (g *address) call(method, path, body string, header http.Header) reply {
	request := g.request(g.t.Context(), method, path, body)
	request.Header = header
	return g.do(request)
}

func TestAStreamOfNamedEventsNeedsItsLastOne(t *testing.T) {
	t.Parallel()
	const delta = "event: delta\ndata: {\"text\":\"event: message_stop\"}\n\n"
	long := strings.Repeat("x", 40<<10)
	for _, c := range []struct{ path, events, failure string }{
		{"/v1/messages", delta + "event: message_stop\ndata: {}\n\n", ""},
		{"/v1/messages", delta + "event:message_stop\r\ndata: {}\r\n\r\ndata: [DONE]\r\n\r\n", ""},
		{
			"/v1/messages", delta,
			`{"type":"error","error":{"message":"The backend failed before its response was complete.","type":"api_error"`,
		},
		{"/v1/responses", delta + "event: response.completed\ndata: \"" + long + "\"\n\n", ""},
		{"/v1/responses", delta + `data: {"type": "response.incomplete"}` + "\n\n", ""},
		{
			"/v1/responses", delta + "event: response.completed\ndata: \"" + long,
			`"code":"backend_failed","message":"The backend failed`,
		},
		{"/v1/responses", delta + lastEvent, `{"type":"error"`},
	} {
		g := startGateway(t)
		g.setBackends(startEngine(t, func(w http.ResponseWriter, _ *http.Request) { send(w, c.events) }))
		r := g.call("POST", c.path, streamBody, nil)
		whole := r.err == nil && !strings.Contains(r.body, "event: error")
		if whole != (c.failure == "") || !strings.Contains(r.body, c.failure) {
			t.Errorf("%s with %.120q: want the failure %q, got %v after %q",
				c.path, c.events, c.failure, r.err, r.body[max(0, len(r.body)-300):])
		}
	}
}

func TestAKeyInEitherHeaderIsAcceptedAndNeverPassedOn(t *testing.T) {
	t.Parallel()
	g := startGateway(t, withKey(t, "right"))
	g.setBackends(startEngine(t, func(_ http.ResponseWriter, r *http.Request) {
		equal(t, "keys seen by the engine", r.Header.Get("Authorization")+r.Header.Get("X-Api-Key"), "")
	}))
	for _, c := range []struct {
		bearer, key string
		status      int
	}{{"", "right", 200}, {"right", "other", 200}, {"wrong", "right", 200}, {"", "wrong", 401}, {"", "", 401}} {
		r := g.call("POST", "/v1/messages", plainBody, http.Header{
			"Authorization": {"Bearer " + c.bearer}, "X-Api-Key": {c.key},
		})
		equal(t, "status with "+c.bearer+" and "+c.key, r.status, c.status)
	}
}

func TestOnlyAllowedOriginsMayReadAndAPreflightWakesNothing(t *testing.T) {
	t.Parallel()
	const ours, theirs, allowOrigin = "https://chat.example", "https://other.example", "Access-Control-Allow-Origin"
	g := startGateway(t, withKey(t, "k"), func(c *server.Config) { c.AllowedOrigins = []string{"https://Chat.example"} })
	preflight := func(origin string) reply {
		return g.call("OPTIONS", chat, "", http.Header{
			"Origin": {origin}, "Access-Control-Request-Method": {"POST"}, "Access-Control-Request-Headers": {"authorization"},
		})
	}
	from := func(origin string) http.Header { return http.Header{"Origin": {origin}, "Authorization": {"Bearer k"}} }
	r := preflight(ours)
	equal(t, "preflight", r.status, 204)
	equal(t, "it allows", r.header.Get(allowOrigin)+" "+r.header.Get("Access-Control-Allow-Headers"),
		ours+" authorization")
	preflight(theirs).isError(t, 403, "origin_not_allowed")
	equal(t, "the model list", g.call("GET", "/v1/models", "", from(ours)).header.Get(allowOrigin), ours)
	equal(t, "a refusal", g.call("POST", chat, "{}", http.Header{"Origin": {ours}}).header.Get(allowOrigin), ours)
	equal(t, "total", g.total(), demand.Total{})

	cold := make(chan reply, 1)
	go func() { cold <- g.call("POST", chat, streamBody, from(ours)) }()
	g.awaitPending(1)
	g.setBackends(startEngine(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set(allowOrigin, "*")
		send(w, lastEvent)
	}))
	equal(t, "a cold stream", receive(t, "the stream", cold).header.Get(allowOrigin), ours)
	equal(t, "another origin, which the engine allows",
		g.call("POST", chat, plainBody, from(theirs)).header.Get(allowOrigin), "")
}

func TestAModelIsDescribedWithoutAWake(t *testing.T) {
	t.Parallel()
	g := startGateway(t, func(c *server.Config) { c.Models = []string{"org/model"} })
	for _, path := range []string{"/v1/models/org/model", "/v1/models/org%2Fmodel"} {
		r := g.get(path)
		equal(t, path, r.status == 200 && strings.HasPrefix(r.body, `{"id":"org/model"`), true)
	}
	g.get("/v1/models/org").isError(t, 404, "model_not_found")
	equal(t, "total", g.total(), demand.Total{})
}

func TestAStoredResponseIsFoundOnTheEngineThatHasIt(t *testing.T) {
	t.Parallel()
	g := startGateway(t)
	g.get("/v1/responses/resp_1").isError(t, 404, "not_found")
	equal(t, "total at zero", g.total(), demand.Total{})

	keeps := func(id string) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			if !strings.Contains(r.URL.Path, id) {
				w.WriteHeader(http.StatusNotFound)
			}
			_, _ = io.WriteString(w, r.Method+" "+r.URL.Path)
		}
	}
	g.setBackends(startEngine(t, keeps("resp_1")), startEngine(t, keeps("resp_2")))
	for _, call := range []string{"GET /v1/responses/resp_2", "DELETE /v1/responses/resp_1",
		"POST /v1/responses/resp_2/cancel"} {
		method, path, _ := strings.Cut(call, " ")
		equal(t, "the engine's answer", g.call(method, path, "", nil).body, call)
	}
	for _, id := range []string{"resp_3", "resp_1%20HTTP/1.1%0d%0a", "resp_1/../../../sleep"} {
		g.get("/v1/responses/"+id).isError(t, 404, "not_found")
	}
}

func TestWhatSucceedsWarmSucceedsCold(t *testing.T) {
	t.Parallel()
	g := startGateway(t)
	requests := []struct{ path, body string }{
		{chat, `{"temperature":NaN}`},
		{chat, "{\x00}\x00"},
		{chat, `{"Stream":true}`},
		{"/v1/embeddings", `{"stream":true}`},
		{"/v1/messages/count_tokens", `{"stream":true}`},
	}
	replies := make(chan reply, len(requests))
	for _, request := range requests {
		go func() { replies <- g.call("POST", request.path, request.body, nil) }()
	}
	g.awaitPending(len(requests))
	g.setBackends(startEngine(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "{}") }))
	for range requests {
		equal(t, "the answer", receive(t, "an answer", replies).body, "{}")
	}
}
