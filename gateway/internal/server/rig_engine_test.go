package server_test

import (
	"io"
	"net"
	"net/http"
	"strconv"
	"testing"

	"github.com/assay-project/assay/gateway/internal/kube"
	"github.com/assay-project/assay/stub/engine"
)

const (
	tokenEvent = `data: {"choices":[{"delta":{"content":"word"}}]}` + "\n\n"
	lastEvent  = "data: [DONE]\n\n"
)

// serve starts an HTTP server, and returns it as a pod that kubelet calls ready.
func serve(t *testing.T, listener net.Listener, s *http.Server) kube.Endpoint {
	go func() { _ = s.Serve(listener) }()
	t.Cleanup(func() { _ = s.Close() })
	return endpoint(listener)
}

func endpoint(listener net.Listener) kube.Endpoint {
	return kube.Endpoint{
		Name: "pod-" + strconv.Itoa(port(listener)), Host: "127.0.0.1", Port: port(listener), Serving: true,
	}
}

// deadPod is a ready pod that refuses connections. Its address is one on which no test listens.
func deadPod(t *testing.T) kube.Endpoint {
	pod := endpoint(listen(t, anyPort))
	pod.Host = "127.0.0.9"
	return pod
}

func startStub(t *testing.T, config engine.Config) kube.Endpoint {
	return serve(t, listen(t, anyPort), &http.Server{Handler: engine.New(config)})
}

// startEngine serves a healthy pod whose answers to POSTs the test writes.
func startEngine(t *testing.T, handler http.HandlerFunc) kube.Endpoint {
	return serve(t, listen(t, anyPort), &http.Server{Handler: healthy(handler)})
}

func healthy(handler http.HandlerFunc) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /health", func(http.ResponseWriter, *http.Request) {})
	mux.HandleFunc("GET /v1/models", http.NotFound)
	mux.Handle("/", handler)
	return mux
}

func send(w http.ResponseWriter, events string) {
	w.Header().Set("Content-Type", "text/event-stream")
	_, _ = io.WriteString(w, events)
	w.(http.Flusher).Flush()
}

// slowEngine begins a stream for each request, and ends it when told to.
type slowEngine struct {
	kube.Endpoint
	began, cancelled chan struct{}
	finish           chan struct{} // close it
}

func startSlowEngine(t *testing.T) *slowEngine {
	e := &slowEngine{began: make(chan struct{}, 100), cancelled: make(chan struct{}, 100), finish: make(chan struct{})}
	e.Endpoint = startEngine(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		send(w, tokenEvent)
		e.began <- struct{}{}
		select {
		case <-e.finish:
			send(w, lastEvent)
		case <-r.Context().Done():
			e.cancelled <- struct{}{}
		}
	})
	return e
}

// runStream starts a stream and waits until the engine has it.
func (g *gateway) runStream(e *slowEngine) <-chan reply {
	g.t.Helper()
	stream := g.begin(g.t.Context(), streamBody)
	receive(g.t, "the stream to begin", e.began)
	return stream
}

func starting(e kube.Endpoint) kube.Endpoint {
	e.Serving = false
	return e
}

func terminating(e kube.Endpoint) kube.Endpoint {
	e.Terminating = true
	return e
}
