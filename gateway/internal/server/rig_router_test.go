package server_test

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"sync"
	"testing"

	"github.com/assay-project/assay/gateway/internal/router"
	"github.com/assay-project/assay/gateway/internal/server"
	"github.com/assay-project/assay/internal/launch/wire"
)

// routerRig is a running router. It is its own Cluster.
type routerRig struct {
	address
	router.Fixed
	config    router.Config
	accessLog lockedText
	sigterm   context.CancelFunc
	exited    chan struct{}
	err       error // set before exited is closed

	mu     sync.Mutex // guards update
	update func([]wire.Route)
}

func (r *routerRig) WatchRoutes(_ context.Context, _ string, update func([]wire.Route)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.update = update
	update(nil)
}

// route makes the router serve the models of exactly these gateways.
func (r *routerRig) route(gateways ...*gateway) {
	var routes []wire.Route
	for _, g := range gateways {
		for _, model := range g.config.Models {
			routes = append(routes, wire.Route{
				Name: model, Service: g.config.Models[0], Address: g.config.Clients.Addr().String(),
				KeyRequired: g.config.KeyFile != "",
			})
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.update(routes)
}

func startRouter(t *testing.T, gateways []*gateway, settings ...func(*router.Config)) *routerRig {
	t.Helper()
	r := &routerRig{address: address{t: t, client: client}, exited: make(chan struct{})}
	r.config = router.Config{
		Config: limits(), AccessLog: slog.NewJSONHandler(&r.accessLog, nil), Cluster: r,
		Clients: listen(t, anyPort), Admin: listen(t, anyPort),
	}
	for _, apply := range settings {
		apply(&r.config)
	}
	r.url = "http://" + r.config.Clients.Addr().String()
	var ctx context.Context
	ctx, r.sigterm = context.WithCancel(context.Background())
	go func() {
		defer close(r.exited)
		r.err = router.Run(ctx, r.config)
	}()
	t.Cleanup(func() {
		r.sigterm()
		receive(t, "the router to exit", r.exited)
	})
	eventually(t, "the router to be ready", func() bool { return r.admin().get("/readyz").status == http.StatusOK })
	r.route(gateways...)
	return r
}

func (r *routerRig) admin() *address {
	return &address{t: r.t, url: "http://" + r.config.Admin.Addr().String(), client: client}
}

func serving(models ...string) setting { return func(c *server.Config) { c.Models = models } }

// form is a multipart body with a file that only mentions a model, and then the field that names one.
func form(model string) string {
	const part = "--edge\r\nContent-Disposition: form-data; name=%s\r\n\r\n%s\r\n"
	return fmt.Sprintf(part, `"file"; filename="a.wav"`, `name="model"`) + fmt.Sprintf(part, `"model"`, model) +
		"--edge--\r\n"
}

func formHeader() http.Header {
	return http.Header{"Content-Type": {"multipart/form-data; boundary=edge"}}
}
