package clients

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/assay-project/assay/gateway/internal/kube"
	"github.com/assay-project/assay/internal/launch/wire"
)

// Leave shuts down in order: it fails readiness, serves on until traffic has moved elsewhere, stops listening, and
// gives its requests until the limit to finish. It calls relieved once new connections reach another replica.
func (s *Server) Leave(limit time.Duration, relieved func()) error {
	slog.Info("terminating: handing over")
	s.leaving.Store(true)
	front, settle := s.config.Front, s.config.Settle

	handover, cancel := context.WithTimeout(context.Background(), wire.Handover)
	defer cancel()
	waitWhile(handover, s.isNeeded)
	succeeded := time.Now()
	waitWhile(handover, func() bool { return time.Since(succeeded) < settle })
	relieved()
	waitWhile(handover, func() bool { return front.Busy(settle) })

	slog.Info("terminating: finishing requests", "pending", front.Admitted(), "limit", limit)
	finish, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	if s.http.Shutdown(finish) != nil && front.Admitted() > 0 {
		return fmt.Errorf("cut %d requests that were still running after %s", front.Admitted(), limit)
	}
	return nil
}

// isNeeded reports whether the Service has this replica, and no other to send traffic to.
func (s *Server) isNeeded() bool {
	replicas := s.replicas.Load()
	if replicas == nil {
		return false
	}
	isSelf := func(e kube.Endpoint) bool { return e.Name == s.config.PodName }
	isSuccessor := func(e kube.Endpoint) bool { return !isSelf(e) && e.TakesTraffic() }
	return slices.ContainsFunc(*replicas, isSelf) && !slices.ContainsFunc(*replicas, isSuccessor)
}

func waitWhile(ctx context.Context, condition func() bool) {
	for ctx.Err() == nil && condition() {
		time.Sleep(50 * time.Millisecond)
	}
}
