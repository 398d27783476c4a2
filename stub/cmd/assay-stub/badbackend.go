package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/assay-project/assay/stub/engine"
)

const cannedAnswer = `{"choices": [{"message": {"role": "assistant", "content": "Hello"}, "finish_reason": "stop"}]}`

// badBackend serves a backend that passes every probe, and answers each POST with 500. A GET returns the number of
// POSTs so far.
func (p process) badBackend(ctx context.Context, port string) error {
	fault, err := engine.ParseFault(p.getenv(engine.EnvFault))
	if err != nil {
		return fmt.Errorf("%s: %w", engine.EnvFault, err)
	}
	var posts atomic.Int64
	routes := http.NewServeMux()
	routes.HandleFunc("GET /", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, posts.Load()) })
	routes.HandleFunc("POST /", func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body) // the answer is the same for half a request
		if posts.Add(1)%20 != 0 && fault == engine.FitfulBackend {
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprint(w, cannedAnswer)
			return
		}
		http.Error(w, "this backend is bad on purpose", http.StatusInternalServerError)
	})

	server := &http.Server{Addr: net.JoinHostPort("", port), Handler: routes, ReadHeaderTimeout: time.Minute}
	context.AfterFunc(ctx, func() { server.Close() })
	if err := server.ListenAndServe(); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
