package proxy

import (
	"fmt"
	"time"

	"github.com/assay-project/assay/gateway/internal/affinity"
	"github.com/assay-project/assay/gateway/internal/api"
	"github.com/assay-project/assay/gateway/internal/backends"
)

// dispatch gets an admitted request to an engine. It tries pods until one has received the request, or the activation
// timeout passes.
func (r *request) dispatch() {
	r.findConversation()
	pod := r.Pool.Pick(r.preferred)
	if pod == nil && r.RefusedSyntax() { // not worth an accelerator
		return
	}
	reached := false
	r.Demand.Begin()
	defer func() { r.Demand.End(reached) }()
	r.StartHeartbeats(r.HeartbeatInterval, r.remark)

	deadline := r.Arrived.Add(r.ActivationTimeout)
	for ; ; pod = r.Pool.Pick(r.preferred) {
		var ticket *backends.Ticket
		if pod == nil {
			if pod, ticket = r.hold(deadline); pod == nil {
				return
			}
		}
		if reached = r.try(pod, ticket); reached || r.Abandoned() {
			return
		}
		r.Metrics.Retries.Inc()
		if time.Now().After(deadline) {
			r.timeOut()
			return
		}
	}
}

// findConversation prefers the pod that was sent the turn before this request, if there was one.
func (r *request) findConversation() {
	if r.ByConversation && r.Route.History != "" {
		r.turn = affinity.TurnOf(r.Body, r.Route.History)
		r.preferred = r.Conversations.Find(r.turn)
	}
}

// hold wakes the backend and waits for it. It returns a pod, and the place in the queue to leave once the request has
// been sent there. The pod is nil when hold has ended the request.
func (r *request) hold(deadline time.Time) (*backends.Pod, *backends.Ticket) {
	if r.RejectCold && !r.Pool.Warm() {
		r.Demand.WakeForRetry(deadline)
		r.refuseCold()
		return nil, nil
	}
	r.Demand.Wake(deadline)
	ticket := r.Pool.Enqueue(r.Arrived, r.preferred)
	started := time.Now()
	pod := r.await(ticket, deadline)
	r.Metrics.ActivationWait.Observe(time.Since(started).Seconds())
	if pod != nil {
		return pod, ticket
	}
	ticket.Leave()
	if !r.Abandoned() && !r.refusedAsHopeless() {
		r.timeOut()
	}
	return nil, nil
}

// await returns nil at the deadline, when the client has gone, or when no backend can come.
func (r *request) await(ticket *backends.Ticket, deadline time.Time) (pod *backends.Pod) {
	timeout := time.NewTimer(time.Until(deadline))
	defer timeout.Stop()
	for over := false; pod == nil && !over; {
		changed := r.Demand.ObstacleChanged()
		if hopeless[r.Demand.Obstacle().Failure] != "" {
			return nil
		}
		r.Beat()
		r.Await(func() {
			select {
			case pod = <-ticket.Pod:
			case <-changed:
			case <-r.Request.Context().Done():
				over = true
			case <-timeout.C:
				over = true
			}
		})
	}
	return pod
}

func (r *request) refuseCold() {
	if r.refusedAsHopeless() {
		return
	}
	if cause := r.cause(); cause != "" {
		r.Fail(api.ColdStart, cause+" Retry later.")
		return
	}
	r.Fail(api.ColdStart, "The model is starting. Retry later.")
}

func (r *request) timeOut() {
	limit := r.ActivationTimeout
	switch cause := r.cause(); {
	case r.Pool.Warm():
		r.Fail(api.ActivationTimeout, fmt.Sprintf("No backend had room for the request within %s.", limit))
	case cause != "":
		r.Fail(api.ActivationTimeout, fmt.Sprintf("No backend could start within %s. %s", limit, cause))
	default:
		r.Fail(api.ActivationTimeout, fmt.Sprintf("No backend became ready within %s. See the LLMService's status.", limit))
	}
}
