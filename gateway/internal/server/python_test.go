package server_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/assay-project/assay/gateway/internal/kube"
	"github.com/assay-project/assay/gateway/internal/server"
	"github.com/assay-project/assay/internal/llamatest"
	"github.com/assay-project/assay/internal/programs"
)

// inferenceCalls is how many of the calls in clients.py reach an engine. The other asks for a model.
const inferenceCalls = 9

// pythonClients is a running clients.py.
type pythonClients struct {
	urls     io.Writer
	outcomes *json.Decoder
}

func startPythonClients(t *testing.T) pythonClients {
	must(t, programs.Install(t.Context(), func(string) {}, programs.APIClients))
	interpreter, err := programs.APIClients.Find("python3")
	must(t, err)
	python := exec.CommandContext(t.Context(), interpreter, "-I", "-Wignore::DeprecationWarning", "testdata/clients.py")
	python.Env, python.Stderr = []string{}, os.Stderr // no proxy, key or address of the user's
	urls, err := python.StdinPipe()
	must(t, err)
	outcomes, err := python.StdoutPipe()
	must(t, err)
	must(t, python.Start())
	t.Cleanup(func() { _ = python.Wait() }) // the end of the test's context has killed it
	return pythonClients{urls, json.NewDecoder(outcomes)}
}

func (p pythonClients) call(g *gateway) {
	_, err := fmt.Fprintln(p.urls, g.url)
	must(g.t, err)
}

// outcomes are what each kind of call must end with, in the words of clients.py.
type outcomes struct{ plain, stream, model string }

func (p pythonClients) expect(t *testing.T, want outcomes) {
	t.Helper()
	var got map[string]string
	must(t, p.outcomes.Decode(&got))
	equal(t, "calls", len(got), inferenceCalls+1)
	for call, outcome := range got {
		switch {
		case call == "model":
			equal(t, call, outcome, want.model)
		case strings.HasSuffix(call, " stream"):
			equal(t, call, outcome, want.stream)
		default:
			equal(t, call, outcome, want.plain)
		}
	}
}

func TestTheOfficialPythonClients(t *testing.T) {
	python := startPythonClients(t)

	t.Run("cold and then warm, on llama-server", func(t *testing.T) {
		address, err := netip.ParseAddrPort(strings.TrimPrefix(llamatest.Start(t), "http://"))
		must(t, err)
		g := startGateway(t, withKey(t, "right"))
		python.call(g)
		g.awaitPending(inferenceCalls)
		g.setBackends(kube.Endpoint{Name: "llama", Host: address.Addr().String(), Port: int(address.Port())})
		python.expect(t, outcomes{"ok", "ok", "ok"})
		python.call(g)
		python.expect(t, outcomes{"ok", "ok", "ok"})
	})

	endsEarly := func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); !strings.Contains(string(body), `"stream"`) {
			panic(http.ErrAbortHandler)
		}
		send(w, ": begun\n\n")
	}
	for name, c := range map[string]struct {
		setting setting
		engine  http.HandlerFunc
		want    outcomes
	}{
		"a wrong key": {
			setting: withKey(t, "another"),
			want:    outcomes{"401", "401", "401"},
		},
		"a full queue": {
			setting: func(c *server.Config) { c.MaxQueue = 0 },
			want:    outcomes{"429", "429", "ok"},
		},
		"a refusal while cold": {
			setting: func(c *server.Config) { c.RejectCold = true },
			want:    outcomes{"503", "503", "ok"},
		},
		"no backend in time": {
			setting: func(c *server.Config) { c.ActivationTimeout = time.Second },
			want:    outcomes{"503", "event", "ok"},
		},
		"a backend that ends early": {
			setting: func(*server.Config) {}, engine: endsEarly, want: outcomes{"502", "event", "ok"},
		},
		"a silent backend": {
			setting: func(c *server.Config) { c.ResponseTimeout = time.Second },
			engine:  hangAfter(""), want: outcomes{"504", "event", "ok"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			g := startGateway(t, c.setting)
			if c.engine != nil {
				mux := http.NewServeMux()
				mux.Handle("POST /", c.engine)
				g.setBackends(startEngine(t, mux.ServeHTTP))
			}
			python.call(g)
			python.expect(t, c.want)
		})
	}
}
