package server_test

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/assay-project/assay/gateway/internal/demand"
	"github.com/assay-project/assay/gateway/internal/router"
	"github.com/assay-project/assay/gateway/internal/server"
)

func askFor(model string) string { return fmt.Sprintf(`{"model":%q}`, model) }

func streamFrom(model string) string { return fmt.Sprintf(`{"model":%q,"stream":true}`, model) }

func bearer(key string) http.Header { return http.Header{"Authorization": {"Bearer " + key}} }

// startNamed starts a warm service whose engine answers with the name, and with any key that it was sent.
func startNamed(t *testing.T, name string, settings ...setting) *gateway {
	g := startGateway(t, append(settings, serving(name))...)
	g.setBackends(startEngine(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, name+r.Header.Get("Authorization"))
	}))
	return g
}

func namesIn(list reply) string { return gjson.Get(list.body, "data.#.id").Raw }

func TestARouterGoesByTheModelAndFollowsTheRoutes(t *testing.T) {
	t.Parallel()
	alpha, beta := startNamed(t, "alpha"), startNamed(t, "org/beta")
	r := startRouter(t, []*gateway{alpha})
	r.post(askFor("org/beta")).isError(t, 404, "model_not_found")

	r.route(alpha, beta)
	for body, want := range map[string]string{
		askFor("alpha"):    "alpha",
		askFor("org/beta"): "org/beta",
		"\ufeff{\r\n \"model\" : \"org\\/beta\"\r\n}":       "org/beta",
		`{"metadata":{"model":"org/beta"},"model":"alpha"}`: "alpha",
		`{"model":"alpha","model":"org/beta"}`:              "org/beta",
	} {
		equal(t, body, r.post(body).body, want)
	}
	equal(t, "a form", r.call("POST", "/v1/audio/transcriptions", form("org/beta"), formHeader()).body, "org/beta")
	equal(t, "the list", namesIn(r.get("/v1/models")), `["alpha","org/beta"]`)
	equal(t, "one entry", gjson.Get(r.get("/v1/models/org/beta").body, "id").Str, "org/beta")

	r.route(beta)
	r.post(askFor("alpha")).isError(t, 404, "model_not_found")
	equal(t, "the list", namesIn(r.get("/v1/models")), `["org/beta"]`)
	r.route()
	equal(t, "an empty list", r.get("/v1/models").body, `{"object":"list","data":[]}`)
}

func TestARouterWakesNothingButTheModelThatIsAskedFor(t *testing.T) {
	t.Parallel()
	alpha, beta := startGateway(t, serving("alpha")), startGateway(t, serving("beta"))
	r := startRouter(t, []*gateway{alpha, beta}, func(c *router.Config) { c.MaxBodyBytes = 2 << 20 })
	equal(t, "the list", namesIn(r.get("/v1/models")), `["alpha","beta"]`)
	equal(t, "/health", r.get("/health").status, http.StatusOK)
	for _, name := range []string{"gpt-4o", "Alpha", strings.Repeat("x", 1<<20)} {
		r.post(streamFrom(name)).isError(t, 404, "model_not_found")
	}
	for _, body := range []string{`{}`, `{"model":7}`, `{"Model":"alpha"}`, `["model"]`} {
		r.post(body).isError(t, 400, "model_missing")
	}
	r.post(strings.Repeat("[", 1<<20)).isError(t, 400, "invalid_body")
	r.post(`{"model":"alpha",`).isError(t, 400, "invalid_body")
	r.post(askFor("alpha")+strings.Repeat(" ", 2<<20)).isError(t, 413, "body_too_large")
	for _, path := range []string{"/metrics", "/noctaya/queue", "/sleep", "/v1/responses/resp_1"} {
		r.get(path).isError(t, 404, "not_found")
	}
	equal(t, "alpha's total", alpha.total(), demand.Total{})

	ctx, leave := context.WithCancel(t.Context())
	r.begin(ctx, streamFrom("beta"))
	beta.awaitPending(1)
	equal(t, "alpha's total", alpha.total(), demand.Total{})
	leave()
	beta.awaitPending(0)
}

func TestAKeySeesAndReachesOnlyItsOwnModels(t *testing.T) {
	t.Parallel()
	open := startNamed(t, "open")
	red, blue := startNamed(t, "red", withKey(t, "r\nboth")), startNamed(t, "blue", withKey(t, "b\nboth"))
	r := startRouter(t, []*gateway{open, red, blue})
	for key, want := range map[string]string{
		"wrong": `["open"]`, "r": `["open","red"]`, "b": `["open","blue"]`, "both": `["open","red","blue"]`,
	} {
		equal(t, "the list of "+key, namesIn(r.call("GET", "/v1/models", "", bearer(key))), want)
		equal(t, "by x-api-key", namesIn(r.call("GET", "/v1/models", "", http.Header{"X-Api-Key": {key}})), want)
	}
	equal(t, "its own model", r.call("POST", chat, askFor("red"), bearer("r")).body, "red")

	// A locked model must look exactly like one that does not exist.
	sameAsUnknown := func(key string, status int) {
		t.Helper()
		for _, ask := range []func(string) reply{
			func(model string) reply { return r.call("POST", chat, askFor(model), bearer(key)) },
			func(model string) reply { return r.call("GET", "/v1/models/"+model, "", bearer(key)) },
		} {
			locked, unknown := ask("blue"), ask("none")
			equal(t, "status", locked.status, status)
			equal(t, "answer", strings.Replace(locked.body, "blue", "none", 1), unknown.body)
		}
	}
	sameAsUnknown("r", http.StatusNotFound)
	r.route(red, blue)
	sameAsUnknown("r", http.StatusNotFound)
	sameAsUnknown("wrong", http.StatusUnauthorized)
	r.get("/v1/models").isError(t, 401, "unauthorized")
	equal(t, "blue's total", blue.total(), demand.Total{})
}

func TestAStoredResponseIsFoundBehindARouterWithItsKeyOnly(t *testing.T) {
	t.Parallel()
	other, owner := startGateway(t, serving("other")), startNamed(t, "owner", withKey(t, "k"))
	other.setBackends(startEngine(t, func(w http.ResponseWriter, r *http.Request) {
		equal(t, "the key that an open service's engine sees", r.Header.Get("Authorization"), "")
		w.WriteHeader(http.StatusNotFound)
	}))
	r := startRouter(t, []*gateway{other, owner})
	equal(t, "with the key", r.call("GET", "/v1/responses/resp_1", "", bearer("k")).body, "owner")
	r.call("GET", "/v1/responses/resp_1", "", bearer("wrong")).isError(t, 404, "not_found")
}

func TestAGatewayThatIsDownIsReportedAndHidesOnlyLockedModels(t *testing.T) {
	t.Parallel()
	open, locked := startGateway(t, serving("open")), startGateway(t, serving("locked"), withKey(t, "k"))
	r := startRouter(t, []*gateway{open, locked})
	locked.sigterm()
	receive(t, "the gateway to exit", locked.exited)
	r.call("POST", chat, askFor("locked"), bearer("k")).isError(t, 503, "gateway_unreachable")
	equal(t, "the list", namesIn(r.call("GET", "/v1/models", "", bearer("k"))), `["open"]`)
}

func TestARoutersRestartCutsNoStream(t *testing.T) {
	t.Parallel()
	g, e := startGateway(t), startSlowEngine(t)
	r := startRouter(t, []*gateway{g}, func(c *router.Config) { c.DrainTimeout = time.Hour })
	cold := r.begin(t.Context(), streamFrom("configured"))
	g.awaitPending(1)
	r.sigterm()
	eventually(t, "readiness to fail", func() bool { return r.admin().get("/readyz").status == 503 })
	g.setBackends(e.Endpoint)
	receive(t, "the stream to begin", e.began)
	stays(t, "the exit", 300*time.Millisecond, r.exited)
	close(e.finish)
	receive(t, "the stream", cold).isWholeStream(t)
	receive(t, "the exit", r.exited)
	must(t, r.err)
}

func TestARouterSpeaksHTTP2OverTLSAndFollowsARenewal(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	install := func(id identity) {
		must(t, os.WriteFile(filepath.Join(dir, "tls.crt"), id.certificate, 0o600))
		must(t, os.WriteFile(filepath.Join(dir, "tls.key"), id.key, 0o600))
	}
	first, second := newIdentity(t), newIdentity(t)
	install(first)
	g, e := startGateway(t, func(c *server.Config) { c.HeartbeatInterval = waitLimit }), startSlowEngine(t)
	r := startRouter(t, []*gateway{g}, func(c *router.Config) { c.TLSDir, c.ClientTimeout = dir, time.Second })
	trusting := func(id identity) *address {
		config := &tls.Config{ServerName: "scaler.test", RootCAs: x509.NewCertPool()}
		config.RootCAs.AppendCertsFromPEM(id.certificate)
		transport := &http.Transport{TLSClientConfig: config, Protocols: new(http.Protocols)}
		transport.Protocols.SetHTTP2(true) // and nothing else
		t.Cleanup(transport.CloseIdleConnections)
		return &address{t: t, url: "https://" + r.config.Clients.Addr().String(), client: &http.Client{Transport: transport}}
	}

	// It waits for longer than the client's timeout, which must not bound a wait on HTTP/2 either.
	stream := trusting(first).begin(t.Context(), streamFrom("configured"))
	g.awaitPending(1)
	install(identity{certificate: second.certificate, key: first.key})
	stays(t, "the end of the stream", 1500*time.Millisecond, stream)
	equal(t, "after half a renewal", trusting(first).get("/v1/models").status, http.StatusOK)
	install(second)
	eventually(t, "the new certificate", func() bool { return trusting(second).get("/v1/models").status == http.StatusOK })

	g.setBackends(e.Endpoint)
	close(e.finish)
	receive(t, "the stream from before the renewal", stream).isWholeStream(t)
}
