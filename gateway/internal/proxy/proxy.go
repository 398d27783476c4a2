// Package proxy is the gateway's OpenAI-compatible front: it admits requests, holds them while the backend is cold,
// and relays the engine's answer.
package proxy

import (
	"net/http"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/assay-project/assay/gateway/internal/auth"
	"github.com/assay-project/assay/gateway/internal/backends"
	"github.com/assay-project/assay/gateway/internal/demand"
	"github.com/assay-project/assay/gateway/internal/metrics"
)

// Config is the policy of one replica.
type Config struct {
	Models   []string
	MaxQueue int
	// RejectCold refuses requests while no backend is ready, instead of holding them.
	RejectCold                           bool
	HeartbeatInterval, ActivationTimeout time.Duration
	// MaxBodyBytes limits one request's body, and MaxHeldBytes all bodies in memory.
	MaxBodyBytes, MaxHeldBytes int64
	// ClientTimeout is how long a client may take to send its request, or leave a response unread.
	ClientTimeout time.Duration
}

// Proxy answers everything on the client port but probes and metrics. Set its exported fields before use.
type Proxy struct {
	Config
	// Keys is nil when clients need no key.
	Keys    *auth.Keys
	Pool    *backends.Pool
	Demand  *demand.Tracker
	Metrics *metrics.Set

	slots       atomic.Int64
	heldBytes   atomic.Int64
	lastArrival atomic.Int64 // Unix nanoseconds
	modelList   atomic.Pointer[[]byte]
}

// route describes a path that runs inference. No other path wakes the backend or reaches it, but for the model list.
type route struct {
	multipart bool
	// terminated streams end with [DONE].
	terminated bool
}

var routes = map[string]route{
	"/v1/chat/completions":     {terminated: true},
	"/v1/completions":          {terminated: true},
	"/v1/embeddings":           {},
	"/v1/responses":            {},
	"/v1/messages":             {},
	"/v1/rerank":               {},
	"/v2/rerank":               {},
	"/rerank":                  {},
	"/v1/score":                {},
	"/score":                   {},
	"/classify":                {},
	"/pooling":                 {},
	"/tokenize":                {},
	"/detokenize":              {},
	"/v1/audio/transcriptions": {multipart: true},
	"/v1/audio/translations":   {multipart: true},
}

func (p *Proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	x := &exchange{Proxy: p, w: w, control: *http.NewResponseController(w), r: r, arrived: time.Now()}
	x.serve()
	p.Metrics.Requests.WithLabelValues(strconv.Itoa(x.outcome)).Inc()
	if x.cut {
		panic(http.ErrAbortHandler) // net/http's way to end a response so that no client takes it for whole
	}
}

// Busy reports whether a request is under way, or one has arrived within the period.
func (p *Proxy) Busy(period time.Duration) bool {
	return p.slots.Load() > 0 || time.Since(time.Unix(0, p.lastArrival.Load())) < period
}

func (x *exchange) serve() {
	if x.Keys != nil {
		if !x.Keys.Accept(x.r.Header.Get("Authorization")) {
			x.w.Header().Set("WWW-Authenticate", `Bearer realm="assay-gateway"`)
			x.fail(unauthorized, "Expected the header \"Authorization: Bearer KEY\" with a valid key.")
			return
		}
		delete(x.r.Header, "Authorization")
	}
	route, inference := routes[x.r.URL.Path]
	switch {
	case inference:
		if x.allow(http.MethodPost) {
			x.route = route
			x.admit()
		}
	case x.r.URL.Path == modelsPath:
		if x.allow(http.MethodGet) {
			x.listModels()
		}
	default:
		x.fail(notFound, "No such route. The gateway serves inference routes such as /v1/chat/completions, and /v1/models.")
	}
}

func (x *exchange) allow(method string) bool {
	if x.r.Method != method {
		x.w.Header().Set("Allow", method)
		x.fail(wrongMethod, "This route takes "+method+".")
	}
	return x.r.Method == method
}
