package server_test

import (
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/assay-project/assay/gateway/internal/kube"
	"github.com/assay-project/assay/gateway/internal/server"
	"github.com/assay-project/assay/internal/llamatest"
)

func (g *gateway) awaitUsage(model, key string, requests, input, output int) {
	g.t.Helper()
	labels := fmt.Sprintf(`{key_name=%q,model=%q}`, key, model)
	g.awaitMetric("usage_requests_total"+labels, requests)
	g.awaitMetric("usage_input_tokens_total"+labels, input)
	g.awaitMetric("usage_output_tokens_total"+labels, output)
}

func TestUsageIsCountedAndLoggedByModelAndKeyNameWithNoSecret(t *testing.T) {
	t.Parallel()
	g := startGateway(t, serving("main", "adapter"), withKey(t, "team-a: secret-1\nsecret-2"))
	g.setBackends(startEngine(t, func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"usage":{"prompt_tokens":7,"completion_tokens":2}}`)
	}))
	for _, c := range []struct{ model, key string }{
		{"main", "secret-1"}, {"secret-name", "secret-1"}, {"adapter", "secret-1"}, {"main", "secret-2"},
		{"main", "secret-3"},
	} {
		g.call("POST", chat+"?key=secret", `{"prompt":"secret","model":"`+c.model+`"}`, bearer(c.key))
	}
	g.awaitUsage("main", "team-a", 2, 14, 4)
	g.awaitUsage("adapter", "team-a", 1, 7, 2)
	g.awaitUsage("main", "unnamed", 1, 7, 2)

	g.call("GET", "/x%0A%22", "", bearer("secret-1"))
	log := g.accessLog.String()
	equal(t, "a secret is shown", strings.Contains(log+g.get("/metrics").body, "secret"), false)
	equal(t, "lines", strings.Count(log, "\n"), 6)
	equal(t, "the statuses", gjson.Get(log, "..#.status").Raw, "[200,200,200,200,401,404]")
	first := gjson.Get(log, "..0.[path,model,keyName,inputTokens,outputTokens]").Raw
	equal(t, "the first line", first, `["/v1/chat/completions","main","team-a",7,2]`)
}

func TestAnEngineThatRefusesTheUsageOptionStillStreams(t *testing.T) {
	t.Parallel()
	var refusals, runs atomic.Int32
	g := startGateway(t)
	g.setBackends(startEngine(t, func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); string(body) != streamBody {
			refusals.Add(1)
			w.WriteHeader(http.StatusUnprocessableEntity)
			return
		}
		runs.Add(1)
		send(w, tokenEvent+lastEvent)
	}))
	for range 3 {
		g.post(streamBody).isWholeStream(t)
	}
	equal(t, "refusals", refusals.Load(), 1)
	equal(t, "runs", runs.Load(), 3)
	g.awaitMetric(`usage_unreported_total{key_name="",model="configured"}`, 3)
}

// varying matches what differs between two runs of one request: IDs, times and speeds.
var varying = regexp.MustCompile(
	`"(id|item_id|created\w*|completed_at|\w+_ms|\w+_per_second)": ?("[^"]*"|[-+.e\d]+|null)`)

func TestLlamaServersStreamsAreCountedAndArriveUnchanged(t *testing.T) {
	direct := &address{t: t, url: llamatest.Start(t, "--metrics", "--no-cache-prompt"), client: client}
	at := netip.MustParseAddrPort(strings.TrimPrefix(direct.url, "http://"))
	engineCount := func(name string) int {
		_, rest, _ := strings.Cut(direct.get("/metrics").body, "\nllamacpp:"+name+" ")
		return int(gjson.Parse(rest).Int())
	}
	const conversation = `"messages":[{"role":"user","content":"hi"}],"max_tokens":5`

	for _, c := range []struct{ path, fields string }{
		{chat, conversation},
		{chat, conversation + `,"stream":true`},
		{chat, conversation + `,"stream":true,"stream_options":{"include_usage":false}`},
		{chat, conversation + `,"stream":true,"stream_options":{"include_usage":true}`},
		{"/v1/completions", `"prompt":"hi","max_tokens":5,"stream":true`},
		{"/v1/responses", `"input":"hi","max_output_tokens":5`},
		{"/v1/responses", `"input":"hi","max_output_tokens":5,"stream":true`},
		{"/v1/messages", conversation},
		{"/v1/messages", conversation + `,"stream":true`},
	} {
		g := startGateway(t, serving(llamatest.Model), func(c *server.Config) { c.HeartbeatInterval = waitLimit })
		g.setBackends(kube.Endpoint{Name: "llama", Host: at.Addr().String(), Port: int(at.Port()), Serving: true})
		body := `{"model":"tiny","temperature":0,` + c.fields + `}`
		want := direct.call("POST", c.path, body, nil)
		input, output := engineCount("prompt_tokens_total"), engineCount("tokens_predicted_total")

		got := g.call("POST", c.path, body, nil)
		equal(t, "status", got.status, http.StatusOK)
		equal(t, c.path+" "+c.fields, varying.ReplaceAllString(got.body, ""), varying.ReplaceAllString(want.body, ""))
		input, output = engineCount("prompt_tokens_total")-input, engineCount("tokens_predicted_total")-output
		equal(t, "the engine has counted", input > 0 && output > 0, true)
		g.awaitUsage(llamatest.Model, "", 1, input, output)
	}
}
