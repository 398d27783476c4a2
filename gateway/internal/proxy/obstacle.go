package proxy

import (
	"fmt"

	"github.com/assay-project/assay/gateway/internal/api"
)

// Clients hear only the reason from a service's status. Its message may name other services or quote a log, and a
// client's key gives it no right to know of either.

// hopeless explains the failures under which no backend pod can even be scheduled until somebody acts.
var hopeless = map[string]string{
	"PrewarmFailed": "its weights could not be downloaded",
	"ClaimNotFound": "the volume with its weights does not exist",
}

// refusedAsHopeless fails a request that would wait in vain, and reports whether it did.
func (r *request) refusedAsHopeless() bool {
	reason := r.Demand.Obstacle().Failure
	explanation := hopeless[reason]
	if explanation != "" {
		r.Fail(api.CannotStart,
			fmt.Sprintf("The model cannot start: %s (%s). The LLMService's status says more.", explanation, reason))
	}
	return explanation != ""
}

// remark says in a heartbeat why no backend is ready, if that is known.
func (p *Proxy) remark() string {
	switch obstacle := p.Demand.Obstacle(); {
	case obstacle.NoDevice:
		return "no device is free"
	case obstacle.Failure != "":
		return "the service reports " + obstacle.Failure
	}
	return ""
}

// cause says the same in an error.
func (p *Proxy) cause() string {
	switch obstacle := p.Demand.Obstacle(); {
	case obstacle.NoDevice:
		return "No device is free: other workloads hold them all. The LLMService's status says which."
	case obstacle.Failure != "":
		return "The service reports " + obstacle.Failure + ". The LLMService's status says more."
	}
	return ""
}
