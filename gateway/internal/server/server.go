package server

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/assay-project/assay/gateway/internal/announce"
	"github.com/assay-project/assay/gateway/internal/auth"
	"github.com/assay-project/assay/gateway/internal/backends"
	"github.com/assay-project/assay/gateway/internal/clients"
	"github.com/assay-project/assay/gateway/internal/cost"
	"github.com/assay-project/assay/gateway/internal/demand"
	"github.com/assay-project/assay/gateway/internal/exchange"
	"github.com/assay-project/assay/gateway/internal/kube"
	"github.com/assay-project/assay/gateway/internal/metrics"
	"github.com/assay-project/assay/gateway/internal/peers"
	"github.com/assay-project/assay/gateway/internal/proxy"
	"github.com/assay-project/assay/gateway/internal/scaler"
	"github.com/assay-project/assay/internal/launch/wire"
)

type replica struct {
	config    Config
	tracker   demand.Tracker
	pool      *backends.Pool
	group     *peers.Group
	proxy     *proxy.Proxy
	scalerTLS *tls.Config

	clients *clients.Server
	// woke gets a value when the pool gains its first pod.
	woke          chan struct{}
	knowsBackends atomic.Bool
}

// Run serves until ctx ends, which stands for SIGTERM. It then hands its traffic over, finishes its requests and
// returns.
func Run(ctx context.Context, config Config) error {
	defer config.Clients.Close()
	defer config.Scaler.Close()
	defer config.Peers.Close()
	r, err := assemble(config)
	if err != nil {
		return err
	}
	defer r.pool.Close()
	defer r.group.Close()

	// Everything but the listeners must outlive ctx: requests still need discovery, leases and keys.
	var tasks sync.WaitGroup
	defer tasks.Wait()
	background, stop := context.WithCancel(context.Background())
	defer stop()
	r.follow(background, &tasks)

	defer r.clients.Close()
	publisher := peers.Publisher(&r.tracker, &r.proxy.Conversations, r.pool.Load)
	shares := &http.Server{Handler: publisher, MaxHeaderBytes: clients.MaxHeaderBytes, ReadTimeout: clients.HeaderTimeout}
	defer shares.Close()
	scaling, stopScaler := context.WithCancel(background)
	defer stopScaler()

	failed := make(chan error, 3)
	tasks.Go(func() { failed <- r.clients.Serve(background) })
	tasks.Go(func() { failed <- shares.Serve(config.Peers) })
	tasks.Go(func() {
		failed <- scaler.Serve(scaling, config.Scaler, scaler.Config{
			Tracker: &r.tracker, Target: config.Target, TLS: r.scalerTLS,
		})
	})
	slog.Info("serving", "clients", config.Clients.Addr().String(), "scaler", config.Scaler.Addr().String())
	select {
	case err := <-failed:
		return errors.Join(errors.New("a listener failed"), err)
	case <-ctx.Done():
		r.tracker.Leave()
		// The scaler stops only when KEDA's next connection would reach another replica.
		return r.clients.Leave(config.ActivationTimeout+config.DrainTimeout, stopScaler)
	}
}

// ServeHTTP answers the paths that need no key and never wake the backend, and passes the rest to the proxy.
func (r *replica) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	switch request.URL.Path {
	case wire.MetricsPath:
		r.proxy.Metrics.ServeHTTP(w, request)
	case wire.QueuePath:
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(r.tracker.Total())
	default:
		r.proxy.ServeHTTP(w, request)
	}
}

func assemble(config Config) (r *replica, err error) {
	r = &replica{config: config, woke: make(chan struct{}, 1)}
	r.proxy = &proxy.Proxy{Policy: config.Policy, Demand: &r.tracker}
	if config.KeyFile != "" {
		if r.proxy.Keys, err = auth.Load(config.KeyFile); err != nil {
			return nil, fmt.Errorf("cannot use the keys in %s: %w", cmp.Or(config.KeySource, config.KeyFile), err)
		}
	}
	if config.ScalerTLSDir != "" {
		if r.scalerTLS, err = scaler.MutualTLS(config.ScalerTLSDir); err != nil {
			return nil, err
		}
	}
	set := metrics.NewGateway(metrics.Gauges{
		Pending:  func() int { return r.tracker.Share().Pending },
		Demand:   func() int { return r.tracker.Total().Demand },
		Backends: func() int { return len(r.pool.Load()) },
		SetAside: func() int { return r.pool.SetAside() },
	})
	r.pool = backends.NewPool(backends.Config{
		HealthPath:  config.HealthPath,
		DrainPort:   config.DrainPort,
		MaxInFlight: config.MaxPerBackend,
		OnWarm:      r.setWarm,
		OnDrained:   func(d time.Duration) { set.Drain.Observe(d.Seconds()) },
	})
	r.proxy.Pool, r.proxy.Metrics = r.pool, set
	r.proxy.Front = &exchange.Front{Config: config.Config, Metrics: set.Outcomes, AccessLog: config.AccessLog}
	r.clients = clients.NewServer(clients.Config{
		Listener: config.Clients, Front: r.proxy.Front, Handler: r, Ready: r.knowsBackends.Load,
		PodName: config.PodName, Settle: config.Settle,
	})
	r.group = peers.NewGroup(config.PodName, config.Peers.Addr().(*net.TCPAddr).Port, &r.tracker, &r.proxy.Conversations)
	return r, nil
}

// follow keeps the replica in step with the cluster until ctx ends.
func (r *replica) follow(ctx context.Context, tasks *sync.WaitGroup) {
	tasks.Go(func() { r.config.Cluster.Watch(ctx, r.config.BackendService, r.setBackends) })
	tasks.Go(func() { r.config.Cluster.Watch(ctx, r.config.ClientService, r.setReplicas) })
	tasks.Go(func() { r.proxy.RememberModels(ctx, r.woke) })
	tasks.Go(func() { cost.Ranker{Load: r.totalLoad, Set: r.config.Cluster.SetDeletionCost}.Run(ctx) })
	tasks.Go(func() { announce.Announcer{Tracker: &r.tracker, Target: r.config.Target, Write: r.announce}.Run(ctx) })
	tasks.Go(func() { announce.FollowObstacle(ctx, &r.tracker, r.obstacle) })
	if r.proxy.Keys != nil {
		tasks.Go(func() { r.proxy.Keys.Follow(ctx) })
	}
}

func (r *replica) announce(ctx context.Context, demand wire.Demand) error {
	return r.config.Cluster.Announce(ctx, r.config.PodName, demand)
}

// obstacle relies on the client Service having the LLMService's name.
func (r *replica) obstacle(ctx context.Context) (wire.Obstacle, error) {
	return r.config.Cluster.Obstacle(ctx, r.config.ClientService)
}

func (r *replica) setBackends(endpoints []kube.Endpoint) {
	r.pool.Update(endpoints)
	r.knowsBackends.Store(true)
}

func (r *replica) setReplicas(endpoints []kube.Endpoint) {
	r.group.Update(endpoints)
	r.clients.SetReplicas(endpoints)
}

func (r *replica) setWarm(warm bool) {
	r.tracker.SetWarm(warm)
	if warm {
		select {
		case r.woke <- struct{}{}:
		default:
		}
	}
}

func (r *replica) totalLoad() map[string]int {
	if !r.group.Leads() {
		return nil
	}
	load := r.pool.Load()
	for pod := range load {
		load[pod] += r.tracker.PeersInFlight(pod)
	}
	return load
}
