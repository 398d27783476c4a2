package scaletozero

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/operator/api/v1alpha1"
)

const (
	queueLimit = 3
	// refusalLimit tells a refusal from a request that is held.
	refusalLimit = 10 * time.Second
)

// admission: beyond the queue limit the gateway answers 429, and in reject mode a cold request gets 503
// and still wakes the backend; both carry Retry-After and show in the metrics.
// Its backends fit no node, so they stay cold and take no device.
func admission(ctx context.Context, run *harness.Run) (string, error) {
	var services []*harness.Service
	for _, mode := range []v1alpha1.ColdStartMode{v1alpha1.ColdStartKeepalive, v1alpha1.ColdStartReject} {
		service, err := run.Apply(ctx, string(mode), func(m harness.Manifests) {
			m.Disposable()
			m.Service.Spec.Endpoint.MaxQueue, m.Service.Spec.Endpoint.ColdStart.Mode = queueLimit, mode
			m.Service.Spec.Scaling.ActivationTimeout.Duration = 10 * time.Minute
			m.Unschedulable()
		})
		if err != nil {
			return "", harness.Unobserved(err)
		}
		defer service.Remove(ctx)
		services = append(services, service)
	}
	for _, service := range services {
		if err := errors.Join(service.AwaitGateway(ctx), service.AwaitZero(ctx)); err != nil {
			return "", harness.Unobserved(err)
		}
	}
	if err := cmp.Or(overflow(ctx, run, services[0]), reject(ctx, run, services[1])); err != nil {
		return "", err
	}
	return fmt.Sprintf("with %d requests held, the next got 429; in reject mode a cold request got 503 and woke the backend; "+
		"both had Retry-After and show in the metrics", queueLimit), nil
}

func overflow(ctx context.Context, run *harness.Run, service *harness.Service) error {
	holding, release := context.WithCancel(ctx)
	var held sync.WaitGroup
	defer held.Wait()
	defer release()
	for range queueLimit {
		held.Go(func() { service.Gateway.Question(holding, harness.AsJSON) })
	}
	if err := run.Await(ctx, fmt.Sprintf("the gateway to hold %d requests", queueLimit), run.Profile.Limits.Request.Duration, service.Pending(queueLimit)); err != nil {
		return err
	}
	return refused(ctx, service, "beyond the queue limit", http.StatusTooManyRequests, "queue_full")
}

func reject(ctx context.Context, run *harness.Run, service *harness.Service) error {
	if err := refused(ctx, service, "in reject mode", http.StatusServiceUnavailable, "cold_start"); err != nil {
		return err
	}
	return run.Await(ctx, "the rejected request to wake the backend", run.Profile.Limits.Ready.Duration, func(ctx context.Context) error {
		backend, err := service.Backend(ctx)
		if err == nil && *backend.Spec.Replicas == 0 {
			return errors.New("it is still scaled to zero")
		}
		return err
	})
}

func refused(ctx context.Context, service *harness.Service, when string, status int, reason string) error {
	gateway := service.Gateway
	gateway.Limit = refusalLimit
	if err := harness.RefusedWith(status, gateway.Question(ctx, harness.AsJSON)); err != nil {
		return fmt.Errorf("%s: %w", when, err)
	}
	return service.Counted(ctx, reason, 1)
}
