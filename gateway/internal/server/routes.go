package server

import (
	"encoding/json"
	"io"
	"net/http"

	"github.com/assay-project/assay/internal/launch/wire"
)

// ServeHTTP answers the paths that need no key and never wake the backend, and passes the rest to the proxy.
func (r *replica) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	if r.leaving.Load() { // sends keep-alive clients to a successor, at a moment when they expect no answer
		w.Header().Set("Connection", "close")
	}
	switch request.URL.Path {
	case wire.LivePath:
		_, _ = io.WriteString(w, "ok\n")
	case wire.ReadyPath:
		r.readiness(w)
	case wire.MetricsPath:
		r.proxy.Metrics.ServeHTTP(w, request)
	case wire.QueuePath:
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(r.tracker.Total())
	default:
		r.proxy.ServeHTTP(w, request)
	}
}

func (r *replica) readiness(w http.ResponseWriter) {
	switch {
	case r.leaving.Load():
		http.Error(w, "terminating", http.StatusServiceUnavailable)
	case !r.knowsBackends.Load() || !r.knowsPeers.Load():
		http.Error(w, "EndpointSlices have not been listed yet; see the log", http.StatusServiceUnavailable)
	default:
		_, _ = io.WriteString(w, "ok\n")
	}
}
