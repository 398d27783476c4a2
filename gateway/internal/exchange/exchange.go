package exchange

import (
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/assay-project/assay/gateway/internal/api"
	"github.com/assay-project/assay/gateway/internal/demand"
)

// statusClientGone is nginx's code for a client that left first. It appears only in metrics and the access log.
const statusClientGone = 499

// Exchange is one request and its response. Only the handler's goroutine may call its methods.
type Exchange struct {
	Request *http.Request
	Route   api.Route
	Arrived time.Time
	// Body and Fields are set by [Exchange.Admit], for an inference route.
	Body   []byte
	Fields api.Fields
	// Details are for the handler to fill in.
	Details Details

	front       *Front
	isWebSocket bool
	reserved    int64 // its part of the front's heldBytes

	// mu guards the rest. The handler holds it except within [Exchange.Await], where a heartbeat may take it.
	mu         sync.Mutex
	w          http.ResponseWriter
	control    http.ResponseController
	heartbeats *heartbeats // nil when none is due
	committed  bool        // the status has been written
	sse        bool        // and it began an event stream
	unflushed  bool
	clientGone bool
	outcome    int  // the status that the request counts under
	cut        bool // the connection must be dropped
}

// Fail ends the request with an error: as its status if there is still time for that, and otherwise as an event.
func (x *Exchange) Fail(failure api.Failure, message string) {
	if slices.Contains(api.Rejections, failure) {
		x.front.Metrics.Rejections.WithLabelValues(failure.Code).Inc()
	}
	x.fail(api.Error{Failure: failure, Message: message})
}

func (x *Exchange) fail(e api.Error) {
	x.stopHeartbeats()
	x.outcome = e.Status
	switch {
	case x.sse:
		x.write(x.Route.Protocol.ErrorEvents(e))
		x.flush()
	case x.committed:
	default:
		switch e.Status {
		case http.StatusTooManyRequests, http.StatusServiceUnavailable:
			x.w.Header().Set("Retry-After", strconv.Itoa(int(demand.RetryAfter.Seconds())))
		case http.StatusUnauthorized:
			x.w.Header().Set("WWW-Authenticate", `Bearer realm="assay-gateway"`)
		}
		x.Answer(e.Status, x.Route.Protocol.ErrorBody(e))
	}
}

// FailUnauthorized refuses a request for its key.
func (x *Exchange) FailUnauthorized() {
	x.Fail(api.Unauthorized, `Expected a valid key, as "Authorization: Bearer KEY" or as "x-api-key: KEY".`)
}

// Answer ends the request with a JSON document.
func (x *Exchange) Answer(status int, document []byte) {
	x.w.Header().Set("Content-Type", "application/json")
	x.commit(status, false)
	x.write(document)
}

// Abandoned reports whether the client has gone, and if so records that as the outcome.
func (x *Exchange) Abandoned() bool {
	if !x.clientGone && x.Request.Context().Err() == nil {
		return false
	}
	x.outcome, x.cut = statusClientGone, true
	return true
}

func (x *Exchange) commit(status int, sse bool) {
	if sse {
		x.w.Header().Set("Cache-Control", "no-cache")
		x.w.Header().Set("X-Accel-Buffering", "no")
	}
	x.w.WriteHeader(status)
	x.committed, x.sse, x.outcome = true, sse, status
}

// write takes a failure to mean that the client has gone. The client's time to read runs until the next flush.
func (x *Exchange) write(p []byte) {
	if !x.unflushed {
		_ = x.control.SetWriteDeadline(time.Now().Add(x.front.Config.ClientTimeout)) // fails only when the write will
		x.unflushed = true
	}
	_, err := x.w.Write(p)
	x.clientGone = x.clientGone || err != nil
}

func (x *Exchange) flush() {
	if !x.unflushed {
		return
	}
	err := x.control.Flush()
	x.clientGone = x.clientGone || err != nil
	x.unflushed = false
	_ = x.control.SetWriteDeadline(time.Time{}) // HTTP/2 ends a stream at its deadline, even with no write under way
}
