package server_test

import (
	"cmp"
	"context"
	"log/slog"
	"net"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/assay-project/assay/gateway/internal/exchange"
	"github.com/assay-project/assay/gateway/internal/kube"
	"github.com/assay-project/assay/gateway/internal/proxy"
	"github.com/assay-project/assay/gateway/internal/server"
	"github.com/assay-project/assay/internal/launch/wire"
)

// waitLimit bounds every wait. Nothing comes near it unless the test is failing.
const waitLimit = 30 * time.Second

func TestMain(m *testing.M) {
	slog.SetDefault(slog.New(slog.DiscardHandler))
	goleak.VerifyTestMain(m)
}

// cluster stands in for the API server, against which package kube is tested.
type cluster struct {
	mu       sync.Mutex
	watchers map[string]func([]kube.Endpoint)
	costs    map[string]int
	// announced is the last demand, and obstacle the answer to Obstacle.
	announced atomic.Pointer[wire.Demand]
	obstacle  atomic.Pointer[wire.Obstacle]
}

func (c *cluster) Watch(_ context.Context, service string, update func([]kube.Endpoint)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.watchers[service] = update
	update(nil)
}

func (c *cluster) SetDeletionCost(_ context.Context, pod string, cost int) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.costs[pod] = cost
	return nil
}

func (c *cluster) Announce(_ context.Context, _ string, demand wire.Demand) error {
	c.announced.Store(&demand)
	return nil
}

func (c *cluster) Obstacle(context.Context, string) (wire.Obstacle, error) {
	return *cmp.Or(c.obstacle.Load(), &wire.Obstacle{}), nil
}

func (c *cluster) set(service string, endpoints []kube.Endpoint) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.watchers[service](endpoints)
}

// gateway is a running replica.
type gateway struct {
	address
	config    server.Config
	cluster   *cluster
	accessLog lockedText
	sigterm   context.CancelFunc
	exited    chan struct{}
	err       error // set before exited is closed
}

func limits() exchange.Config {
	return exchange.Config{MaxQueue: 100, MaxBodyBytes: 4 << 20, MaxHeldBytes: 64 << 20, ClientTimeout: 2 * waitLimit}
}

// lockedText collects a log.
type lockedText struct {
	mu   sync.Mutex
	text strings.Builder
}

func (l *lockedText) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(p)
}

func (l *lockedText) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}

type setting = func(*server.Config)

func startGateway(t *testing.T, settings ...setting) *gateway {
	t.Helper()
	g := &gateway{address: address{t: t, client: client}, exited: make(chan struct{})}
	g.cluster = &cluster{watchers: map[string]func([]kube.Endpoint){}, costs: map[string]int{}}
	g.config = server.Config{
		Config: limits(),
		Policy: proxy.Policy{
			Models: []string{"configured"}, HeartbeatInterval: 20 * time.Millisecond, ActivationTimeout: 2 * waitLimit,
			ResponseTimeout: 2 * waitLimit, StallTimeout: 2 * waitLimit,
		},
		AccessLog: slog.NewJSONHandler(&g.accessLog, nil),
		Cluster:   g.cluster, PodName: "gateway", ClientService: "clients", BackendService: "backends",
		Clients: listen(t, anyPort), Scaler: listen(t, anyPort), Peers: listen(t, anyPort),
		HealthPath: "/health", Target: 2,
	}
	for _, apply := range settings {
		apply(&g.config)
	}
	g.url = "http://" + g.config.Clients.Addr().String()
	var ctx context.Context
	ctx, g.sigterm = context.WithCancel(context.Background())
	go func() {
		defer close(g.exited)
		g.err = server.Run(ctx, g.config)
	}()
	t.Cleanup(func() {
		g.setReplicas()
		g.sigterm()
		receive(t, "the gateway to exit", g.exited)
	})
	eventually(t, "the gateway to be ready", func() bool { return g.get("/readyz").status == 200 })
	return g
}

func (g *gateway) setBackends(endpoints ...kube.Endpoint) { g.cluster.set("backends", endpoints) }
func (g *gateway) setReplicas(endpoints ...kube.Endpoint) { g.cluster.set("clients", endpoints) }

const anyPort = "127.0.0.1:0"

func listen(t *testing.T, address string) net.Listener {
	t.Helper()
	listener, err := net.Listen("tcp", address)
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	return listener
}

// listenOnOnePort listens on the same port of each host, as the pods of one workload do. A port that is free on the
// first host may be taken on another, so it tries ports until it has one everywhere.
func listenOnOnePort(t *testing.T, hosts ...string) []net.Listener {
	t.Helper()
	var err error
	for range 100 {
		listeners := []net.Listener{listen(t, hosts[0]+":0")}
		for _, host := range hosts[1:] {
			var listener net.Listener
			listener, err = net.Listen("tcp", net.JoinHostPort(host, strconv.Itoa(port(listeners[0]))))
			if err != nil {
				break
			}
			t.Cleanup(func() { _ = listener.Close() })
			listeners = append(listeners, listener)
		}
		if len(listeners) == len(hosts) {
			return listeners
		}
	}
	t.Fatalf("no port is free on all of %v: %v", hosts, err)
	return nil
}

func port(listener net.Listener) int { return listener.Addr().(*net.TCPAddr).Port }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(waitLimit); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited %s for %s", waitLimit, what)
		}
	}
}

func receive[T any](t *testing.T, what string, c <-chan T) T {
	t.Helper()
	select {
	case value := <-c:
		return value
	case <-time.After(waitLimit):
		t.Fatalf("waited %s for %s", waitLimit, what)
		panic("unreachable")
	}
}

// stays fails if c yields within the period.
func stays[T any](t *testing.T, what string, period time.Duration, c <-chan T) {
	t.Helper()
	select {
	case <-c:
		t.Fatalf("too early: %s", what)
	case <-time.After(period):
	}
}
