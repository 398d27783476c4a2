package exchange

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/assay-project/assay/gateway/internal/api"
	"github.com/assay-project/assay/gateway/internal/transport"
	"github.com/assay-project/assay/gateway/internal/usage"
)

// errSilent is why a hop that is still connected is given up on.
var errSilent = errors.New("the next hop has gone silent")

// silenceError says for how long.
type silenceError time.Duration

func (e silenceError) Error() string { return fmt.Sprintf("sent nothing for %s", time.Duration(e)) }

// Attempt says how to send a request on.
type Attempt struct {
	Host *transport.Host
	// Header, if set, goes in place of the client's.
	Header http.Header
	// ResponseTimeout is how long the hop may take to send its first content, and StallTimeout to send more.
	// Both are zero if it may take any time.
	ResponseTimeout, StallTimeout time.Duration
	// Meter, if set, reads the answer's usage.
	Meter *usage.Meter
	// OnFirstContent, if set, is called when a stream has its first content.
	OnFirstContent func()
	// OnWritten is as in [transport.Request].
	OnWritten func()
}

// Reply is the next hop's answer, of which the head has come. The caller must Close it.
type Reply struct {
	Status int

	x        *Exchange
	attempt  Attempt
	response *http.Response
	ctx      context.Context
	cancel   context.CancelCauseFunc
	// silence cancels the request. It is nil if there are no timeouts.
	silence    *time.Timer
	hadContent bool
}

// Send sends the request on with a body, and waits for the head of the answer.
// The error is [transport.ErrNotRun] if it is safe to send the request again.
func (x *Exchange) Send(attempt Attempt, body []byte) (*Reply, error) {
	r := &Reply{x: x, attempt: attempt}
	r.ctx, r.cancel = context.WithCancelCause(x.Request.Context())
	if attempt.ResponseTimeout > 0 {
		r.silence = time.AfterFunc(attempt.ResponseTimeout, func() { r.cancel(errSilent) })
	}
	request := transport.Request{
		Method: x.Request.Method, Path: x.Request.URL.Path, Query: x.Request.URL.RawQuery, Header: x.Request.Header,
		Body: body, MayStream: x.Fields.MayStream, OnWritten: attempt.OnWritten,
	}
	if attempt.Header != nil {
		request.Header = attempt.Header
	}
	var err error
	x.Await(func() { r.response, err = attempt.Host.Send(r.ctx, request) }) //nolint:bodyclose // Close does
	if err != nil {
		err = r.causeOf(err)
		r.Close()
		return nil, err
	}
	r.Status = r.response.StatusCode
	return r, nil
}

// Close ends the request at the next hop, unless it has ended by itself.
func (r *Reply) Close() {
	if r.silence != nil {
		r.silence.Stop()
	}
	if r.response != nil {
		_ = r.response.Body.Close() // nothing more is wanted of it
	}
	r.cancel(context.Canceled)
}

// Read reads the body. It first sends the client all that has been written, so no token waits for the next.
func (r *Reply) Read(p []byte) (n int, err error) {
	r.x.flush()
	if r.x.clientGone {
		return 0, context.Canceled
	}
	// The limit on a stall runs only during a read, since the wait for a slow client is not the engine's.
	if r.hadContent && r.silence != nil {
		r.silence.Reset(r.attempt.StallTimeout)
		defer r.silence.Stop()
	}
	r.x.Await(func() { n, err = r.response.Body.Read(p) })
	if err != nil {
		err = r.causeOf(err)
	}
	return n, err
}

// noteContent ends the heartbeats, and the limit on the first content.
func (r *Reply) noteContent() {
	r.hadContent = true
	r.x.stopHeartbeats()
	if r.silence != nil {
		r.silence.Stop()
	}
}

// causeOf says so if a failure is that of a timeout.
func (r *Reply) causeOf(err error) error {
	switch {
	case !errors.Is(context.Cause(r.ctx), errSilent):
		return err
	case r.hadContent:
		return silenceError(r.attempt.StallTimeout)
	}
	return silenceError(r.attempt.ResponseTimeout)
}

// FailUnfinished ends a request for which Send or Relay has failed after the next hop may have begun it.
func (x *Exchange) FailUnfinished(err error) {
	began := x.committed
	if silence, silent := errors.AsType[silenceError](err); silent {
		x.Fail(api.BackendSilent, fmt.Sprintf("The backend %v.", silence))
	} else {
		x.Fail(api.BackendFailed, "The backend failed before its response was complete.")
	}
	x.cut = began
}
