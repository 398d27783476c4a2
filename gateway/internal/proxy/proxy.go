// Package proxy is what a gateway does with a request: it checks the key, holds the request while the backend is cold,
// gives it to an engine, and counts what it used.
package proxy

import (
	"net/http"
	"sync/atomic"
	"time"

	"github.com/assay-project/assay/gateway/internal/affinity"
	"github.com/assay-project/assay/gateway/internal/api"
	"github.com/assay-project/assay/gateway/internal/auth"
	"github.com/assay-project/assay/gateway/internal/backends"
	"github.com/assay-project/assay/gateway/internal/demand"
	"github.com/assay-project/assay/gateway/internal/exchange"
	"github.com/assay-project/assay/gateway/internal/metrics"
)

// Policy is how one replica treats its backend.
type Policy struct {
	Models []string
	// StrictModels says that the engine refuses every name but the Models.
	StrictModels bool
	// ByConversation sends the turns of a conversation to one pod, while that is not much busier than the rest.
	ByConversation bool
	// RejectCold refuses requests while no backend is ready, instead of holding them.
	RejectCold                           bool
	HeartbeatInterval, ActivationTimeout time.Duration
	// ResponseTimeout is how long an engine may take to send its first content, and StallTimeout to send more.
	ResponseTimeout, StallTimeout time.Duration
}

// Proxy answers everything on the client port but probes and metrics. Set its exported fields before use.
type Proxy struct {
	Policy
	Front *exchange.Front
	// Keys is nil when clients need no key.
	Keys    *auth.Keys
	Pool    *backends.Pool
	Demand  *demand.Tracker
	Metrics *metrics.Gateway
	// Conversations is where the turns of this replica and of its peers went.
	Conversations affinity.Table

	// modelList is the last answer of an engine's /v1/models.
	modelList atomic.Pointer[[]byte]
}

// request is an exchange with what the gateway has learnt of it.
type request struct {
	*Proxy
	*exchange.Exchange

	turn affinity.Turn
	// preferred is the name of the pod that may have the turns before this one in its cache.
	preferred string
}

func (p *Proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	p.Front.Serve(w, r, func(x *exchange.Exchange) { (&request{Proxy: p, Exchange: x}).serve() })
}

func (r *request) serve() {
	if !r.authenticate() || !r.HasRoute() {
		return
	}
	switch r.Route.Kind {
	case api.Models:
		r.listModels()
	case api.Stored:
		r.Admit(r.findStored)
	default:
		r.Admit(r.infer)
	}
}

// authenticate takes a key in OpenAI's header or in Anthropic's, and keeps both from the engine.
func (r *request) authenticate() bool {
	if r.Keys == nil {
		return true
	}
	header := r.Request.Header
	name, known := r.Keys.NameOf(header)
	if !known {
		r.FailUnauthorized()
		return false
	}
	r.Details.KeyName = name
	for _, field := range auth.Headers {
		delete(header, field)
	}
	return true
}
