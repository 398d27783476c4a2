// Package exchange is what a gateway and a router both do with a request: read it within limits, send it on, relay the
// answer, and report failures in the shape of its protocol.
package exchange

import (
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/assay-project/assay/gateway/internal/api"
	"github.com/assay-project/assay/gateway/internal/metrics"
	"github.com/assay-project/assay/gateway/internal/transport"
)

// Config is the policy for all requests of one process.
type Config struct {
	// MaxQueue limits the requests that are admitted at a time.
	MaxQueue int
	// MaxBodyBytes limits one request's body, and MaxHeldBytes all bodies in memory.
	MaxBodyBytes, MaxHeldBytes int64
	// ClientTimeout is how long a client may take to send its request, or leave a response unread.
	ClientTimeout time.Duration
	// AllowedOrigins are those whose pages may make requests. "*" stands for all.
	AllowedOrigins []string
}

// Front begins and ends each exchange. Set its exported fields before use.
type Front struct {
	Config  Config
	Metrics *metrics.Outcomes
	// AccessLog gets one record for each request.
	AccessLog slog.Handler

	slots       atomic.Int64
	heldBytes   atomic.Int64
	lastArrival atomic.Int64 // Unix nanoseconds
}

// Serve answers a browser's preflight itself, and has handle answer any other request.
func (f *Front) Serve(w http.ResponseWriter, r *http.Request, handle func(*Exchange)) {
	x := &Exchange{Request: r, Route: api.RouteOf(r), Arrived: time.Now(), front: f, w: w}
	x.control = *http.NewResponseController(w)
	x.isWebSocket = strings.EqualFold(r.Header.Get("Upgrade"), "websocket")
	// The body is sent on whole, and the answer must come back uncompressed.
	transport.DropHopByHop(r.Header)
	delete(r.Header, "Expect")
	delete(r.Header, "Accept-Encoding")
	if r.Header["User-Agent"] == nil {
		r.Header["User-Agent"] = nil // or net/http would send its own
	}

	x.mu.Lock()
	defer x.mu.Unlock()
	defer x.stopHeartbeats()
	if !x.answeredPreflight() {
		handle(x)
	}
	f.Metrics.CountRequest(x.outcome)
	x.log()
	if x.cut {
		panic(http.ErrAbortHandler) // net/http's way to end a response so that no client takes it for whole
	}
}

// Busy reports whether a request is under way, or one has arrived within the period.
func (f *Front) Busy(period time.Duration) bool {
	return f.Admitted() > 0 || time.Since(time.Unix(0, f.lastArrival.Load())) < period
}

// Admitted is the number of requests that are under way.
func (f *Front) Admitted() int { return int(f.slots.Load()) }

// HasRoute refuses the request, and returns false, unless its path and method are served.
func (x *Exchange) HasRoute() bool {
	switch methods := x.Route.Methods; {
	case x.Route.Kind == api.Unknown:
		x.Fail(api.NotFound, "No such route. Inference routes such as /v1/chat/completions are served, and /v1/models.")
	case x.isWebSocket: // this status makes Codex fall back on HTTP at once
		x.Fail(api.NoWebSockets, "WebSockets are not served. Use HTTP, with server-sent events for a stream.")
	case !slices.Contains(methods, x.Request.Method):
		x.w.Header().Set("Allow", strings.Join(methods, ", "))
		x.Fail(api.WrongMethod, "This route takes "+strings.Join(methods, " or ")+".")
	default:
		return true
	}
	return false
}
