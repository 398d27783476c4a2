package router

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/assay-project/assay/gateway/internal/clients"
	"github.com/assay-project/assay/gateway/internal/exchange"
	"github.com/assay-project/assay/gateway/internal/kube"
	"github.com/assay-project/assay/gateway/internal/metrics"
	"github.com/assay-project/assay/internal/launch/wire"
)

// Cluster is where a router learns its routes, and of its other replicas. [kube.Client] is one.
// Both methods report at the start and after each change, until ctx ends.
type Cluster interface {
	WatchRoutes(ctx context.Context, router string, update func([]wire.Route))
	Watch(ctx context.Context, service string, update func([]kube.Endpoint))
}

// Fixed is a Cluster for use outside Kubernetes: routes that never change.
type Fixed []wire.Route

// WatchRoutes reports once.
func (f Fixed) WatchRoutes(_ context.Context, _ string, update func([]wire.Route)) { update(f) }

// Watch reports that there is no other replica.
func (Fixed) Watch(_ context.Context, _ string, update func([]kube.Endpoint)) { update(nil) }

// Config describes a replica.
type Config struct {
	exchange.Config
	// AccessLog gets one record for each request.
	AccessLog slog.Handler
	Cluster   Cluster
	// Name is that of the ModelRouter, and of its Service.
	Name, PodName string
	// Clients and Admin are closed when Run returns. Admin serves probes and metrics.
	Clients, Admin net.Listener
	// TLSDir is optional. It holds tls.crt and tls.key.
	TLSDir string
	// ConnectTimeout is how long a gateway that cannot be reached is tried.
	ConnectTimeout time.Duration
	// Settle is as in [clients.Config], and DrainTimeout is how long requests may go on at shutdown.
	Settle, DrainTimeout time.Duration
}

// Run serves until ctx ends, which stands for SIGTERM. It then hands its traffic over, and finishes its requests.
func Run(ctx context.Context, config Config) error {
	defer config.Clients.Close()
	defer config.Admin.Close()
	rt := newRouter(config)
	server, err := rt.newServer(config)
	if err != nil {
		return err
	}

	// Routes must outlive ctx, since requests still come during the handover.
	var tasks sync.WaitGroup
	defer tasks.Wait()
	background, stop := context.WithCancel(context.Background())
	defer stop()
	tasks.Go(func() { config.Cluster.WatchRoutes(background, config.Name, rt.setRoutes) })
	tasks.Go(func() { config.Cluster.Watch(background, config.Name, server.SetReplicas) })

	probesAndMetrics := func(w http.ResponseWriter, r *http.Request) {
		if !server.AnswerProbe(w, r) {
			rt.front.Metrics.ServeHTTP(w, r)
		}
	}
	admin := &http.Server{
		Handler: http.HandlerFunc(probesAndMetrics), MaxHeaderBytes: clients.MaxHeaderBytes,
		ReadTimeout: clients.HeaderTimeout,
	}
	defer admin.Close()
	defer server.Close()
	failed := make(chan error, 2)
	tasks.Go(func() { failed <- server.Serve(background) })
	tasks.Go(func() { failed <- admin.Serve(config.Admin) })
	slog.Info("routing", "clients", config.Clients.Addr().String(), "tls", config.TLSDir != "")

	select {
	case err := <-failed:
		return errors.Join(errors.New("a listener failed"), err)
	case <-ctx.Done():
		return server.Leave(config.DrainTimeout, func() {})
	}
}

func newRouter(config Config) *router {
	rt := &router{connectTimeout: config.ConnectTimeout, questions: semaphore.NewWeighted(maxQuestions)}
	rt.front = &exchange.Front{Config: config.Config, AccessLog: config.AccessLog}
	rt.front.Metrics = metrics.NewRouter(rt.front.Admitted, func() int { return len(rt.current().byModel) })
	return rt
}

func (rt *router) newServer(config Config) (_ *clients.Server, err error) {
	server := clients.Config{
		Listener: config.Clients, Front: rt.front, Handler: rt, PodName: config.PodName, Settle: config.Settle,
		Ready: func() bool { return rt.table.Load() != nil },
	}
	if config.TLSDir != "" {
		server.TLS, err = serverTLS(config.TLSDir)
	}
	return clients.NewServer(server), err
}
