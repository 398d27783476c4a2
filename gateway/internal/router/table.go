package router

import (
	"cmp"
	"log/slog"

	"github.com/assay-project/assay/gateway/internal/transport"
	"github.com/assay-project/assay/internal/launch/wire"
)

// service is one LLMService.
type service struct {
	name        string
	models      []string
	keyRequired bool
	gateway     *transport.Host
}

// table is the routes of one moment. It never changes.
type table struct {
	services  []*service
	byModel   map[string]*service
	byAddress map[string]*service
}

func (rt *router) current() *table { return cmp.Or(rt.table.Load(), &table{}) }

// setRoutes replaces the table. Requests that are under way run on, and connections to the gateways that stay are kept.
func (rt *router) setRoutes(routes []wire.Route) {
	old := rt.current()
	next := &table{byModel: map[string]*service{}, byAddress: map[string]*service{}}
	for _, route := range routes {
		s := next.byAddress[route.Address]
		if s == nil {
			s = &service{name: route.Service, keyRequired: route.KeyRequired, gateway: old.gatewayAt(route.Address)}
			next.byAddress[route.Address] = s
			next.services = append(next.services, s)
		}
		s.models = append(s.models, route.Name)
		next.byModel[route.Name] = s
	}
	rt.table.Store(next)
	if len(next.byModel) != len(old.byModel) {
		slog.Info("the routes have changed", "models", len(next.byModel))
	}
}

func (t *table) gatewayAt(address string) *transport.Host {
	if known := t.byAddress[address]; known != nil {
		return known.gateway
	}
	return transport.NewHost(address)
}
