// Package clients is the HTTP server of a gateway or a router. It limits slow clients, answers probes, and at shutdown
// hands its traffic to a successor.
package clients

import (
	"context"
	"crypto/tls"
	"io"
	"log/slog"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/assay-project/assay/gateway/internal/crowd"
	"github.com/assay-project/assay/gateway/internal/exchange"
	"github.com/assay-project/assay/gateway/internal/kube"
	"github.com/assay-project/assay/internal/launch/wire"
)

const (
	// MaxHeaderBytes limits a request's head. For HTTP/1, net/http allows 4 KiB more.
	MaxHeaderBytes = 16 << 10
	// HeaderTimeout limits the time to send it.
	HeaderTimeout = 10 * time.Second
	// idleTimeout is longer than that of common clients and load balancers, so that they close first.
	idleTimeout = 11 * time.Minute
	// Beyond those that the queue can admit, so many connections may be idle, and so many be sending a request.
	// A head that is made of tiny fields takes ten times its size in memory.
	spareQuiet, spareUnfinished = 4096, 256
)

// Config describes a server.
type Config struct {
	Listener net.Listener
	// TLS is nil for plain HTTP/1.1. With it, HTTP/2 is spoken too.
	TLS *tls.Config
	// Front has the limits, and Handler answers through it.
	Front   *exchange.Front
	Handler http.Handler
	// Ready reports whether the handler knows enough of the cluster to serve.
	Ready func() bool
	// PodName is this replica's among the endpoints of its Service.
	PodName string
	// Settle is the time allowed at shutdown for kube-proxy and load balancers to follow a change of endpoints.
	Settle time.Duration
}

// Server serves one listener. The caller must Close it.
type Server struct {
	config   Config
	listener *crowd.Listener
	http     *http.Server
	// replicas is nil until the endpoints of the server's own Service have been listed.
	replicas atomic.Pointer[[]kube.Endpoint]
	leaving  atomic.Bool
}

// NewServer accepts nothing yet.
func NewServer(config Config) *Server {
	policy := config.Front.Config
	limits := crowd.Limits{Quiet: policy.MaxQueue + spareQuiet, Unfinished: policy.MaxQueue + spareUnfinished}
	s := &Server{config: config, listener: crowd.Limit(config.Listener, limits, config.Front.Metrics.CrowdedOut.Inc)}
	s.http = &http.Server{
		Handler:           http.HandlerFunc(s.route),
		TLSConfig:         config.TLS,
		MaxHeaderBytes:    MaxHeaderBytes,
		ReadHeaderTimeout: min(HeaderTimeout, policy.ClientTimeout),
		ReadTimeout:       policy.ClientTimeout,
		IdleTimeout:       idleTimeout,
		HTTP2:             &http.HTTP2Config{WriteByteTimeout: policy.ClientTimeout, MaxReadFrameSize: 16 << 10},
		ConnContext:       crowd.Context,
		ConnState:         crowd.OnState,
		ErrorLog:          slog.NewLogLogger(slog.Default().Handler(), slog.LevelWarn),
	}
	return s
}

// Serve returns when the listener fails or is closed.
func (s *Server) Serve(ctx context.Context) error {
	go s.listener.CloseAbandoned(ctx)
	if s.config.TLS != nil {
		return s.http.ServeTLS(s.listener, "", "")
	}
	return s.http.Serve(s.listener)
}

// Close cuts every connection.
func (s *Server) Close() { _ = s.http.Close() } // the listener may be closed already

// SetReplicas takes the endpoints of the server's own Service.
func (s *Server) SetReplicas(endpoints []kube.Endpoint) { s.replicas.Store(&endpoints) }

func (s *Server) route(w http.ResponseWriter, request *http.Request) {
	if s.leaving.Load() { // sends keep-alive clients to a successor, at a moment when they expect no answer
		w.Header().Set("Connection", "close")
	}
	if !s.AnswerProbe(w, request) {
		s.config.Handler.ServeHTTP(w, request)
	}
}

// AnswerProbe answers a request if it is a probe, and reports whether it was. A probe needs no key, and wakes nothing.
func (s *Server) AnswerProbe(w http.ResponseWriter, request *http.Request) bool {
	switch path := request.URL.Path; {
	case path != wire.LivePath && path != wire.HealthPath && path != wire.ReadyPath:
		return false
	case path == wire.ReadyPath && s.leaving.Load():
		http.Error(w, "terminating", http.StatusServiceUnavailable)
	case path == wire.ReadyPath && (s.replicas.Load() == nil || !s.config.Ready()):
		http.Error(w, "the API server has not answered yet; see the log", http.StatusServiceUnavailable)
	default:
		_, _ = io.WriteString(w, "ok\n")
	}
	return true
}
