// Package router gives many services one address. It reads the model from each request, and passes the request to that
// service's own gateway, which does all the rest. It holds no key, so it cannot get around one.
package router

import (
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/assay-project/assay/gateway/internal/api"
	"github.com/assay-project/assay/gateway/internal/exchange"
	"github.com/assay-project/assay/gateway/internal/transport"
)

// redialPeriod is the pause between attempts to reach a gateway.
const redialPeriod = 100 * time.Millisecond

type router struct {
	front *exchange.Front
	// connectTimeout is how long a gateway that cannot be reached is tried.
	connectTimeout time.Duration
	// table is nil until the routes have been listed.
	table atomic.Pointer[table]
	// questions bounds the calls that are under way for requests which ask every gateway.
	questions *semaphore.Weighted
}

// request is an exchange, with the routes as they were when it came.
type request struct {
	*router
	*exchange.Exchange
	routes *table
}

func (rt *router) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	rt.front.Serve(w, r, func(x *exchange.Exchange) {
		if x.HasRoute() {
			x.Admit((&request{router: rt, Exchange: x, routes: rt.current()}).serve)
		}
	})
}

func (r *request) serve() {
	switch {
	case r.Route.Kind == api.Inference:
		r.infer()
	case r.Route.Kind == api.Stored:
		r.findStored()
	case r.Route.ModelID != "":
		r.describeModel(r.Route.ModelID)
	default:
		r.listModels()
	}
}

func (r *request) infer() {
	name := r.Fields.Model
	if name == "" {
		if !r.RefusedSyntax() {
			r.Fail(api.ModelMissing, `Name a model in the field "model" of an uncompressed body. /v1/models lists them.`)
		}
		return
	}
	service := r.routes.byModel[name]
	if service == nil {
		r.refuseModel(name)
		return
	}
	r.Details.Model, r.Details.Service = name, service.name

	reply, err := r.sendTo(service)
	if err == nil {
		defer reply.Close()
		if reply.Status == http.StatusUnauthorized && service.keyRequired {
			r.refuseModel(name)
			return
		}
		err = reply.Relay()
	}
	r.finish(service, err)
}

// sendTo tries a service's gateway for as long as it cannot have received the request. Its pod may be on its way.
func (r *request) sendTo(service *service) (*exchange.Reply, error) {
	deadline := time.Now().Add(r.connectTimeout)
	for {
		reply, err := r.Send(exchange.Attempt{Host: service.gateway}, r.Body)
		if !errors.Is(err, transport.ErrNotRun) || time.Now().After(deadline) || r.Abandoned() {
			return reply, err
		}
		if !errors.Is(err, transport.ErrStale) {
			time.Sleep(redialPeriod)
		}
	}
}

// finish tells the client if sending or relaying has failed.
func (r *request) finish(service *service, err error) {
	if err == nil || r.Abandoned() {
		return
	}
	slog.Warn("a gateway did not answer in full", "service", service.name, "error", err)
	if errors.Is(err, transport.ErrNotRun) {
		r.Fail(api.GatewayUnreachable, "The model's gateway cannot be reached. Retry later.")
	} else {
		r.FailUnfinished(err)
	}
}

// refuseModel gives one answer for a model that does not exist and for one that the key does not open, so that nobody
// can find names by guessing. A key that opens nothing at all is refused as such.
func (r *request) refuseModel(name string) {
	isOpen := func(s *service) bool { return !s.keyRequired }
	if !slices.ContainsFunc(r.routes.services, isOpen) && r.survey(r.routes.services).isLockedOut() {
		r.FailUnauthorized()
		return
	}
	r.Fail(api.UnknownModel,
		fmt.Sprintf("The model %.200q does not exist, or your key does not open it. /v1/models lists yours.", name))
}

// findStored offers a request about a stored response to each gateway in turn, since it names no model.
func (r *request) findStored() {
	for _, service := range r.routes.services {
		if r.Abandoned() || r.offerStored(service) {
			return
		}
	}
	r.Fail(api.NotFound, "No running engine that your key opens has this response.")
}

// offerStored reports whether the service has answered the request.
func (r *request) offerStored(service *service) bool {
	reply, err := r.Send(exchange.Attempt{Host: service.gateway, Header: r.headerFor(service)}, nil)
	if err != nil {
		return false
	}
	defer reply.Close()
	if reply.Status == http.StatusNotFound || reply.Status == http.StatusUnauthorized {
		return false
	}
	r.Details.Service = service.name
	r.finish(service, reply.Relay())
	return true
}
