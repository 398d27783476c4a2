// Package server assembles one gateway replica, and takes it through start and shutdown.
package server

import (
	"context"
	"log/slog"
	"net"
	"time"

	"github.com/assay-project/assay/gateway/internal/exchange"
	"github.com/assay-project/assay/gateway/internal/kube"
	"github.com/assay-project/assay/gateway/internal/proxy"
	"github.com/assay-project/assay/internal/launch/wire"
)

// Cluster is where pods are found. [kube.Client] is one.
type Cluster interface {
	// Watch reports a Service's endpoints, at the start and after each change, until ctx ends.
	Watch(ctx context.Context, service string, update func([]kube.Endpoint))
	SetDeletionCost(ctx context.Context, pod string, cost int) error
	// Announce tells the operator the demand, as the gateway in that pod sees it.
	Announce(ctx context.Context, pod string, demand wire.Demand) error
	// Obstacle returns what the operator has found to keep the LLMService's backend from starting.
	Obstacle(ctx context.Context, service string) (wire.Obstacle, error)
}

// Config describes a replica.
type Config struct {
	exchange.Config
	proxy.Policy
	// AccessLog gets one record for each request.
	AccessLog slog.Handler

	Cluster                       Cluster
	PodName                       string
	ClientService, BackendService string

	// Clients, Scaler and Peers are closed when Run returns. Other replicas are sought on the same port as Peers.
	Clients, Scaler, Peers net.Listener

	HealthPath string
	// DrainPort is zero if backends have no drain sidecar.
	DrainPort    int
	DrainTimeout time.Duration
	// Settle is the time allowed at shutdown for kube-proxy and load balancers to follow a change of endpoints.
	Settle time.Duration
	Target int
	// MaxPerBackend is the most requests that this replica gives one backend at a time. Zero is no limit.
	MaxPerBackend int
	// KeyFile and ScalerTLSDir are optional.
	KeyFile, ScalerTLSDir string
	// KeySource, if set, says in an error where KeyFile comes from.
	KeySource string
}

// Fixed is a Cluster for use outside Kubernetes: the endpoints of each Service, which never change.
type Fixed map[string][]kube.Endpoint

// Watch reports once.
func (f Fixed) Watch(_ context.Context, service string, update func([]kube.Endpoint)) {
	update(f[service])
}

// SetDeletionCost has nothing to do, since nothing scales fixed endpoints in.
func (Fixed) SetDeletionCost(context.Context, string, int) error { return nil }

// Announce has no operator to tell.
func (Fixed) Announce(context.Context, string, wire.Demand) error { return nil }

// Obstacle has no operator to ask.
func (Fixed) Obstacle(context.Context, string) (wire.Obstacle, error) { return wire.Obstacle{}, nil }
