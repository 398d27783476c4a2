package harness

import (
	"context"
	"fmt"

	"github.com/assay-project/assay/conformance/internal/stack"
	"github.com/assay-project/assay/conformance/internal/workload"
)

// Service is a deployed service, as one attempt at a check sees it.
type Service struct {
	// Spec is what the suite meant to deploy.
	workload.Spec
	// Handle is the stack's own. A check asks it for the optional interfaces of package stack.
	Handle stack.Service
	// Gateway sends requests as a client would, with time for a cold start.
	Gateway Model
	// Prewarmed is set for the main service, if it prewarms.
	Prewarmed *Prewarmed

	t *T
}

func (t *T) serviceOf(d *deployed) *Service {
	limits := t.Profile.Limits
	return &Service{
		Spec: d.spec, Handle: d.handle, t: t,
		Gateway: Model{
			t: t, Via: "through the gateway of " + d.spec.Name(), Name: d.spec.ServedName(),
			Client: d.handle.Client(),
			Limit:  limits.ColdStart.Duration + limits.Request.Duration,
		},
	}
}

// AwaitGateway waits until the service's address takes requests and the autoscaler listens.
func (s *Service) AwaitGateway(ctx context.Context) error {
	what := "the gateway and the autoscaler of " + s.Name() + " to be ready"
	return s.t.Await(ctx, what, s.t.Profile.Limits.Ready.Duration, s.Handle.Ready)
}

// Edit changes the service in the cluster.
func (s *Service) Edit(ctx context.Context, change func(workload.Spec)) error {
	editor, ok := s.Handle.(stack.Editor)
	if !ok {
		return fmt.Errorf("a service of %s cannot be changed while it runs", s.t.Stack.Name)
	}
	return editor.Edit(ctx, change)
}

// KeepState saves the service's status, and any metrics of its gateway, as evidence.
func (s *Service) KeepState(ctx context.Context) {
	check := string(s.t.id)
	s.KeepStatus(ctx, check)
	if gateway, ok := s.Handle.(stack.Gateway); ok {
		if metrics, _ := gateway.Metrics(ctx); metrics.Text != nil {
			s.t.Keep(metrics.Text, "metrics", check+"-"+s.Name()+"-gateway.txt")
		}
	}
}

// KeepStatus saves the service's status as that of one moment.
func (s *Service) KeepStatus(ctx context.Context, moment string) {
	if status, err := s.Handle.Status(ctx); err == nil {
		s.t.KeepYAML(status.Document, "status", s.Name(), moment+".yaml")
	}
}
