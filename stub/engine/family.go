package engine

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/assay-project/assay/internal/family"
)

// EnvFamily is the family to imitate: a built-in one's name, or a profile's section `engine` as JSON.
const EnvFamily = "STUB_FAMILY"

func parseFamily(value string) (*family.Family, error) {
	if named := family.Named(value); named.Owner != "" {
		return &named, nil
	}
	var described family.Family
	if err := yaml.UnmarshalStrict([]byte(value), &described); err != nil {
		return nil, fmt.Errorf("expected one of %s, or a description as JSON: %w", strings.Join(family.Names(), ", "), err)
	}
	return &described, errors.Join(described.Mistakes()...)
}

// Imitated is the family that the engine behaves as.
func (c Config) Imitated() family.Family {
	if c.Family == nil {
		return family.Default()
	}
	return c.Family.WithDefaults()
}

// Addresses are where the command listens: ListenAddr, and the family's other ports on the same host.
func (c Config) Addresses() []string {
	f, addresses := c.Imitated(), []string{c.ListenAddr}
	for _, port := range []int32{f.Health.Port, f.Metrics.Port} {
		if address := c.addressOf(port); !slices.Contains(addresses, address) {
			addresses = append(addresses, address)
		}
	}
	return addresses
}

// addressOf takes port 0 for the API's.
func (c Config) addressOf(port int32) string {
	if port == 0 {
		return c.ListenAddr
	}
	host, _, _ := net.SplitHostPort(c.ListenAddr)
	return net.JoinHostPort(host, strconv.Itoa(int(port)))
}

// owner always starts with ownName, so no family lets the stub pass for a real engine.
func (e *Engine) owner() string {
	if e.family.HasOwnWays() {
		return ownName + "/" + e.family.Owner
	}
	return ownName
}

// ServeHTTP answers one request. Where the family has several ports, each route is only on its own.
func (e *Engine) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	handler, port := e.route(r)
	local, overTCP := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	if overTCP && e.severalPorts && e.config.addressOf(int32(local.Port)) != e.config.addressOf(port) {
		handler = noSuchRoute
	}
	handler(w, r)
}

func (e *Engine) route(r *http.Request) (_ http.HandlerFunc, port int32) {
	f := &e.family
	switch path := r.URL.Path; {
	case r.Method != http.MethodGet && r.Method != http.MethodHead:
	case slices.Contains(f.Health.Paths, path):
		return e.whenLoaded(func(http.ResponseWriter, *http.Request) {}), f.Health.Port
	case path == f.Metrics.Path && !e.config.NoMetrics:
		return e.load.page.ServeHTTP, f.Metrics.Port
	case path == f.Version.Path:
		return e.version, 0
	}
	return e.mux.ServeHTTP, 0
}
