package contract

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/assay-project/assay/conformance/internal/lab/engines"
	"github.com/assay-project/assay/conformance/internal/release/build"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/internal/hub"
	"github.com/assay-project/assay/internal/programs"
	"github.com/assay-project/assay/operator/render"
)

// waitLimit bounds each wait, far above what a busy machine needs.
const waitLimit = 12 * time.Minute

// program is how an image's entrypoint is started on this host.
type program struct {
	command, env []string
	// engine is nil for the stub.
	engine *engines.Real
	// embeddingFlags make the engine serve embeddings.
	embeddingFlags []string
}

func stub(t *testing.T) program {
	dir := t.TempDir()
	_, err := programs.Output(programs.Go(t.Context(), "build", "-o", dir+"/", build.Module+"/"+string(build.Stub)))
	must(t, err)
	return program{command: []string{filepath.Join(dir, build.Stub.Name())}, env: []string{"STUB_LISTEN_ADDR=127.0.0.1:0"}}
}

func llama(t *testing.T) program {
	server, err := programs.Find("llama-server")
	must(t, err)
	return program{
		command:        []string{toolsPython(t), "-B", "../engines/launcher/serve.py", server},
		engine:         engines.Llama,
		embeddingFlags: []string{"--embeddings", "--pooling", "mean"},
	}
}

// toolsPython has both hubs' clients.
func toolsPython(t *testing.T) string {
	python, err := programs.ModelTools.Find("python3")
	must(t, err)
	return python
}

// mirror serves the lab's model from Assay's cache.
func mirror(t *testing.T) http.Handler {
	if !engines.Model.Cached() {
		t.Fatal("the model is not in Assay's cache; run: make setup")
	}
	dir, err := engines.Model.Dir()
	must(t, err)
	return hub.Mirror(engines.Model, dir)
}

func serve(t *testing.T, handler http.Handler) *httptest.Server {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server
}

// rendered returns what the operator makes for a device in the lab, with the hub at hubURL.
func rendered(
	t *testing.T, engine *engines.Real, device, hubURL string, edits ...func(workload.Spec),
) *render.Children {
	declared, err := devices.Select(device, nil)
	must(t, err)
	profile := declared.Simulated("stub")
	if engine != nil {
		profile = engine.Behind(declared, "engine", hubURL)
	}
	m := workload.Main(profile)
	for _, edit := range edits {
		edit(m)
	}
	children, err := render.Render(m.Service, m.Runtime, render.Images{Gateway: "gateway"})
	must(t, err)
	return children
}

// command runs a rendered container's program on this host, with the folder cache in place of its volume.
// It inherits no variable, so no token or mirror of the developer's has a part.
func command(t *testing.T, argv []string, container corev1.Container, cache string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(t.Context(), 2*waitLimit)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Env = []string{
		// As in pods, all replicas have the same home, on which vLLM's compile cache is keyed too.
		"HOME=" + cache, "TMPDIR=" + shortTempDir(t),
		// The clients would ask their hub for a nearer address to download from, or tell it about their use.
		"MODELSCOPE_DOWNLOAD_INTRA_CLOUD=false", "HF_HUB_DISABLE_TELEMETRY=1",
	}
	for _, variable := range container.Env {
		value := variable.Value
		if below, err := filepath.Rel(workload.CacheDir, value); err == nil && filepath.IsLocal(below) {
			value = filepath.Join(cache, below)
		}
		cmd.Env = append(cmd.Env, variable.Name+"="+value)
	}
	return cmd
}

// shortTempDir leaves room for the names of Unix sockets, which a test's own folder does not.
func shortTempDir(t *testing.T) string {
	dir, err := os.MkdirTemp("", "assay-")
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(dir)) })
	return dir
}

// prewarm runs the prewarm Job's command, with python in place of python3.
func prewarm(t *testing.T, python string, children *render.Children, cache string, env ...string) error {
	job := children.Prewarm.Spec.Template.Spec.Containers[0]
	cmd := command(t, append([]string{python}, job.Command[1:]...), job, cache)
	cmd.Env = append(cmd.Env, env...)
	_, err := programs.Output(cmd)
	return err
}

// server is a running engine.
type server struct {
	address string
	process *os.Process
	exited  chan struct{}
	log     string
}

// start runs the backend's engine on a free port of loopback, and returns at once.
func (p program) start(t *testing.T, children *render.Children, cache string, flags ...string) *server {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	must(t, listener.Close())
	port := strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)

	engine := children.Backend.Spec.Template.Spec.Containers[0]
	cmd := command(t, slices.Concat(p.command, engine.Args, flags, []string{"--host", "127.0.0.1", "--port", port}),
		engine, cache)
	cmd.Env = append(cmd.Env, p.env...)
	log, err := os.Create(filepath.Join(t.TempDir(), "engine.log"))
	must(t, err)
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // vLLM has processes of its own
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	must(t, cmd.Start())

	s := &server{address: listener.Addr().String(), process: cmd.Process, exited: make(chan struct{}), log: log.Name()}
	go func() {
		_ = cmd.Wait()
		close(s.exited)
	}()
	t.Cleanup(func() {
		<-s.exited // the test's context has ended, which kills it
		if t.Failed() {
			output := s.output(t)
			t.Logf("the engine's log ends with:\n%s", output[max(0, len(output)-4000):])
		}
	})
	return s
}

func (s *server) output(t *testing.T) string {
	text, err := os.ReadFile(s.log)
	must(t, err)
	return string(text)
}

// awaitHealthy returns each different answer that /health gave on the way.
func (s *server) awaitHealthy(t *testing.T) (answers []string) {
	t.Helper()
	client := &http.Client{Timeout: time.Minute, Transport: &http.Transport{DisableKeepAlives: true}}
	for deadline := time.Now().Add(waitLimit); !slices.Contains(answers, "200"); {
		response, err := client.Get("http://" + s.address + "/health")
		switch {
		case err == nil:
			answers = append(answers, strconv.Itoa(response.StatusCode))
			response.Body.Close()
		case errors.Is(err, syscall.ECONNREFUSED):
			answers = append(answers, "refused")
		default:
			answers = append(answers, fmt.Sprint(err))
		}
		answers = slices.Compact(answers)
		select {
		case <-s.exited:
			t.Fatal("the engine exited before it was healthy")
		case <-time.After(50 * time.Millisecond):
		}
		if time.Now().After(deadline) {
			t.Fatalf("the engine is not healthy after %s: %q", waitLimit, answers)
		}
	}
	return answers
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
