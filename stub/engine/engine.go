package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/assay-project/assay/internal/family"
)

// ownName is how the engine identifies itself at /version and /v1/models.
const ownName = "assay-stub"

const (
	idleTimeout  = 5 * time.Second // vLLM's keep-alive
	abortTimeout = 2 * time.Second // for aborted answers to reach their clients
)

// Engine is the server. It is an http.Handler; Serve adds vLLM's connection handling and shutdown.
type Engine struct {
	config   Config
	family   family.Family
	started  time.Time
	mux      *http.ServeMux
	load     *load
	requests atomic.Int64
	aborted  chan struct{}
	abort    sync.Once
	// stalled keeps every answer from going on, until its client leaves.
	stalled atomic.Bool
	// severalPorts is true if the family's health or metrics are not on the API's port.
	severalPorts bool
}

// New returns an engine whose startup delay runs from now.
func New(config Config) *Engine {
	config.TokenCount = cmp.Or(config.TokenCount, 1)
	config.MaxModelLen = cmp.Or(config.MaxModelLen, 32768)
	e := &Engine{config: config, started: time.Now(), mux: http.NewServeMux(), aborted: make(chan struct{})}
	e.family, e.severalPorts = config.Imitated(), len(config.Addresses()) > 1
	e.load = newLoad(e.names()[0], e.family.Metrics)
	e.mux.HandleFunc("POST /v1/chat/completions", e.whenLoaded(e.complete(chatCompletions)))
	e.mux.HandleFunc("POST /v1/completions", e.whenLoaded(e.complete(textCompletions)))
	e.mux.HandleFunc("POST /v1/responses", e.whenLoaded(e.complete(responsesAPI)))
	e.mux.HandleFunc("POST /v1/messages", e.whenLoaded(e.complete(messagesAPI)))
	e.mux.HandleFunc("POST /v1/embeddings", e.whenLoaded(e.embed))
	e.mux.HandleFunc("GET /v1/models", e.models)
	e.mux.HandleFunc("GET /version", e.version)
	e.mux.HandleFunc("POST /control", e.control)
	e.mux.HandleFunc("/", noSuchRoute)
	return e
}

// Abort ends every running and later request with the finish reason "abort".
func (e *Engine) Abort() { e.abort.Do(func() { close(e.aborted) }) }

// Serve answers on each listener until ctx ends. It then aborts running requests, or stalls them if the
// configuration says so, and returns nil.
func (e *Engine) Serve(ctx context.Context, listeners ...net.Listener) error {
	server := &http.Server{Handler: e, IdleTimeout: idleTimeout, ReadHeaderTimeout: time.Minute}
	failed := make(chan error, len(listeners))
	for _, listener := range listeners {
		go func() { failed <- server.Serve(listener) }()
	}
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	if e.config.StallOnStop {
		e.stalled.Store(true)
		return server.Shutdown(context.WithoutCancel(ctx))
	}
	e.Abort()
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), abortTimeout)
	defer cancel()
	if server.Shutdown(grace) != nil {
		return server.Close()
	}
	return nil
}

func (e *Engine) whenLoaded(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if e.config.Fault == NeverReady || time.Since(e.started) < e.config.StartupDelay {
			refusal{http.StatusServiceUnavailable, "ServiceUnavailableError", "The model is still loading."}.write(w)
			return
		}
		next(w, r)
	}
}

func (e *Engine) names() []string {
	if len(e.config.ServedNames) > 0 {
		return e.config.ServedNames
	}
	return []string{cmp.Or(e.config.Model, "stub")}
}

func (e *Engine) version(w http.ResponseWriter, _ *http.Request) {
	writeJSON(w, http.StatusOK, struct {
		Version string `json:"version"`
	}{ownName + "/" + cmp.Or(e.config.Version, "dev")})
}

func (e *Engine) models(w http.ResponseWriter, _ *http.Request) {
	list := modelList{Object: "list"}
	for _, name := range e.names() {
		list.Data = append(list.Data, model{
			ID: name, Object: "model", Created: e.started.Unix(), OwnedBy: e.owner(),
			Root: cmp.Or(e.config.Model, name), MaxModelLen: e.config.MaxModelLen,
		})
	}
	writeJSON(w, http.StatusOK, list)
}

func writeJSON[T any](w http.ResponseWriter, status int, body T) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // fails only when the client has left
}
