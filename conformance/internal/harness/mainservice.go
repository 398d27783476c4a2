package harness

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/stack"
	"github.com/assay-project/assay/conformance/internal/workload"
)

// Applied returns the main service once it has been created, ready or not.
func (t *T) Applied(ctx context.Context) (*Service, error) {
	shared, err := t.session.applied.get(t, "the main service could not be created", func() (*deployed, error) {
		return t.deploy(ctx, workload.Of(t.Profile, t.Namespace.Name, workload.MainService))
	})
	if err != nil {
		return nil, err
	}
	return t.serviceOf(shared), nil
}

// Rendered returns the main service, and its backend's pod as the stack first made it.
func (t *T) Rendered(ctx context.Context) (*Service, *corev1.PodTemplateSpec, error) {
	service, err := t.Applied(ctx)
	if err != nil {
		return nil, nil, err
	}
	template, err := t.session.backend.get(t, "the stack made no backend", func() (*corev1.PodTemplateSpec, error) {
		return service.Template(ctx)
	})
	return service, template, err
}

// Main returns the main service once it has prewarmed and can take requests. Its backend may be in any state.
// If an earlier check found that the service cannot work, Main says so at once.
func (t *T) Main(ctx context.Context) (*Service, error) {
	if err := t.session.served.failure(t); err != nil {
		return nil, err
	}
	service, _, err := t.Rendered(ctx)
	if err != nil {
		return nil, err
	}
	service.Prewarmed, err = t.session.ready.get(t, "the main service never became ready", func() (*Prewarmed, error) {
		prewarmed, err := service.awaitPrewarm(ctx)
		if err != nil {
			return nil, err
		}
		return prewarmed, service.AwaitGateway(ctx)
	})
	return service, err
}

// ServiceCheck is the body of a check that works with the main service.
type ServiceCheck func(ctx context.Context, t *T, service *Service) (observed string, err error)

// OnMain makes a check's Run from one that needs the main service, but does not judge how that was set up.
func OnMain(check ServiceCheck) func(context.Context, *T) (string, error) {
	return func(ctx context.Context, t *T) (string, error) {
		service, err := t.Main(ctx)
		if err != nil {
			return "", Unobserved(err)
		}
		return check(ctx, t, service)
	}
}

// Template is the backend's pod as the stack makes it now. A stack with no Deployment is woken to show it.
func (s *Service) Template(ctx context.Context) (template *corev1.PodTemplateSpec, err error) {
	if s.Handle.Deployment() == "" {
		if err := s.AwaitGateway(ctx); err != nil {
			return nil, err
		}
		stop := s.KeepAwake(ctx)
		defer stop()
	}
	// A stack may hold the backend back until the weights are there.
	limit := s.t.Profile.Limits.Prewarm.Duration
	err = s.t.Await(ctx, "the stack to make the backend", limit, func(ctx context.Context) error {
		backend, err := s.Backend(ctx)
		switch {
		case backend.Deployment != nil:
			template = &backend.Deployment.Spec.Template
		case len(backend.Pods) > 0:
			template = &corev1.PodTemplateSpec{ObjectMeta: backend.Pods[0].ObjectMeta, Spec: backend.Pods[0].Spec}
		default:
			status, _ := s.Handle.Status(ctx)
			return fmt.Errorf("%w (%s)", cmp.Or(err, errors.New("there is no pod")), status.Summary)
		}
		return nil
	})
	return template, err
}

// letMainRest waits until the main service, if there is one yet, holds no device. Some stacks start a replica for each
// new service, which would spoil the idle reading. scale.idle judges a service that never rests.
func (t *T) letMainRest(ctx context.Context) {
	main := t.session.applied.peek()
	if main == nil || t.Stack.Reference || t.session.backend.failure(t) != nil {
		return
	}
	service := t.serviceOf(main)
	if service.AtZero(ctx) != nil {
		_ = t.Await(ctx, "the main service to give up its first replica", t.Profile.Limits.ScaleDown.Duration, service.AtZero)
	}
}

// Main returns the stack's handle on the main service. It is nil until some check has deployed that.
func (s *Session) Main() stack.Service {
	if main := s.applied.peek(); main != nil {
		return main.handle
	}
	return nil
}

// noteStart records how a full wait for a backend ended. If the main service's very first such wait ended with no
// ready backend, later checks do not wait for the same again.
func (s *Service) noteStart(ctx context.Context, err error) {
	if s.Name() != workload.MainService {
		return
	}
	if err != nil {
		_, err = s.ReadyReplicas(ctx, 1) // a ready backend may have given a wrong answer
	}
	if !kube.Unanswered(err) {
		s.t.session.served.settle(s.t, "no backend of the main service ever became ready", struct{}{}, err)
	}
}
