package proxy

import (
	"errors"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"github.com/assay-project/assay/gateway/internal/api"
	"github.com/assay-project/assay/gateway/internal/backends"
	"github.com/assay-project/assay/gateway/internal/exchange"
	"github.com/assay-project/assay/gateway/internal/transport"
	"github.com/assay-project/assay/gateway/internal/usage"
)

// try sends the request to one pod and relays the answer. It returns false only if the pod cannot have run it, or
// does not have the stored response that it is about. The ticket is nil for a request that has not waited.
func (r *request) try(pod *backends.Pod, ticket *backends.Ticket) bool {
	defer pod.Done()
	began := time.Now()
	attempt := exchange.Attempt{
		Host: pod.Host, ResponseTimeout: r.ResponseTimeout, StallTimeout: r.StallTimeout, Meter: &usage.Meter{},
		OnFirstContent: func() { r.Metrics.FirstToken.Observe(time.Since(r.Arrived).Seconds()) },
	}
	if ticket != nil {
		attempt.OnWritten = sync.OnceFunc(ticket.Leave)
		defer attempt.OnWritten()
	}
	r.Conversations.Record(r.turn, pod.Name())

	reply, err := r.sendAskingForUsage(pod, attempt)
	if errors.Is(err, transport.ErrNotRun) {
		r.distrust(pod, err)
		return false
	}
	if err == nil {
		defer reply.Close()
		if r.Route.Kind == api.Stored && reply.Status == http.StatusNotFound {
			return false
		}
		err = reply.Relay()
	}

	r.Details.Backend = pod.Name()
	if reply != nil && reply.Status < http.StatusBadRequest && r.Route.Kind == api.Inference {
		r.countUsage(attempt.Meter.Tokens())
	}
	switch {
	case err != nil && r.Abandoned():
	case err != nil:
		slog.Warn("a backend left its response unfinished", "pod", pod.Name(), "error", err)
		pod.Failed(began)
		r.Metrics.StreamFailures.Inc()
		r.FailUnfinished(err)
	case reply.Status >= http.StatusInternalServerError && reply.Status != http.StatusNotImplemented:
		pod.Failed(began)
	case reply.Status < http.StatusBadRequest: // a broken engine can still refuse a bad request
		pod.Succeeded()
	}
	return true
}

// distrust blames the pod for a failed connection, unless that had been idle or the client's leaving caused it.
func (r *request) distrust(pod *backends.Pod, err error) {
	if r.Request.Context().Err() == nil && !errors.Is(err, transport.ErrStale) {
		slog.Warn("cannot reach a backend", "pod", pod.Name(), "error", err)
		pod.Suspect()
	}
}
