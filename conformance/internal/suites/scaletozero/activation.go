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
	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/probe"
	"github.com/assay-project/assay/conformance/internal/stack"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/reports"
)

const (
	activationTimeout = 10 * time.Second
	// transit is the allowance for a request's way through the API server and back.
	transit = 5 * time.Second
	// unpullableImage is on the node's own loopback, at a port where nothing listens.
	unpullableImage = "localhost:1/assay/unpullable:0"
)

// ActivationFailure checks that a backend which cannot start neither hangs its clients nor keeps its device.
var ActivationFailure = harness.Check{
	ID:    reports.CheckScaleActivationFailure,
	Level: reports.LevelScaleToZero,
	Summary: "If the image cannot be pulled, a request starts a pod, and gets an error within the activation timeout. " +
		"A stream gets an error within that time. " +
		"For an `LLMService`, that error is 503, and the status says `ImagePullFailed`. " +
		"Demand and replicas then fall to zero",
	Uses: harness.UsesOwnService | harness.UsesOwnDevice,
	Faults: []harness.Fault{{
		Name: "hung-activation", Does: "The activation timeout is an hour", Cause: "still unanswered",
		Tamper: func(m workload.Spec) { m.Rescale(func(s *workload.Scaling) { s.ActivationTimeout = time.Hour }) },
	}},
	Run: activationFailure,
}

func activationFailure(ctx context.Context, t *harness.T) (string, error) {
	service, err := applyBroken(ctx, t)
	if err != nil {
		return "", harness.Unobserved(err)
	}
	gateway := service.Gateway
	gateway.Limit = activationTimeout + transit
	var held, streamed probe.Record
	var requests sync.WaitGroup
	requests.Go(func() { held = gateway.Question(ctx, harness.AsJSON) })
	requests.Go(func() { streamed = gateway.Question(ctx, harness.AsStream) })
	tried, attemptErr := awaitAttempt(ctx, t, service, activationTimeout)
	t.Waiting(ctx, "the activation timeout")
	requests.Wait()

	if err := gaveUp(service, held); err != nil {
		return "", fmt.Errorf("with an activation timeout of %s: %w", activationTimeout, err)
	}
	if streamed.ErrorEvent == "" && gaveUp(service, streamed) != nil {
		return "", fmt.Errorf("expected the stream to end with an error event within the activation timeout of %s: %w",
			activationTimeout, streamed.Complete())
	}
	if service.ShowsGateway() {
		if err := service.Counted(ctx, stack.RefusalTimeout, 2); err != nil {
			return "", err
		}
	}
	if attemptErr != nil {
		// On a busy cluster, the pod may not get as far as its pull within one activation.
		stop := service.KeepAwake(ctx)
		tried, attemptErr = awaitAttempt(ctx, t, service, t.Profile.Limits.Ready.Duration)
		stop()
	}
	if attemptErr != nil {
		return "", attemptErr
	}

	what := "demand to fall back and the backend to return to zero"
	err = t.Await(ctx, what, t.Profile.Limits.ScaleDown.Duration, kube.All(service.NoDemand, service.AtZero))
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("with an image that cannot be pulled, a request got %d after %s and a stream an error; "+
		"%s; demand and replicas fell to zero",
		held.Status, held.End.Sub(held.Start).Round(100*time.Millisecond), tried), nil
}

// applyBroken returns a service at zero whose backend would get a device, but can never start.
func applyBroken(ctx context.Context, t *harness.T) (*harness.Service, error) {
	service, err := t.Apply(ctx, "broken", func(m workload.Spec) {
		m.Disposable()
		m.SetImage(unpullableImage)
		m.Rescale(func(s *workload.Scaling) { s.ActivationTimeout = activationTimeout })
	})
	if err != nil {
		return nil, err
	}
	if err := service.AwaitCold(ctx); err != nil {
		return nil, err
	}
	return service, service.AwaitRoom(ctx)
}

// gaveUp fails unless a response says that the service could not be started.
func gaveUp(service *harness.Service, record probe.Record) error {
	switch {
	case service.ShowsGateway():
		return harness.RefusedWith(http.StatusServiceUnavailable, record)
	case record.Status < http.StatusInternalServerError:
		return harness.Unexpected("a status of 500 or above", record)
	}
	return nil
}

// awaitAttempt waits until the stack has tried to start the backend, and says what showed that. Without it, an address
// that fails every request would pass.
func awaitAttempt(
	ctx context.Context, t *harness.T, service *harness.Service, limit time.Duration,
) (observed string, _ error) {
	defer service.KeepStatus(ctx, "failing")
	if status, explains := service.Handle.(stack.Explainer); explains {
		err := t.Await(ctx, "the status to say ImagePullFailed", limit, status.SaysPullFailed)
		return "the status said ImagePullFailed", err
	}
	return "the stack had made a pod", t.Await(ctx, "the request to start a pod", limit, func(ctx context.Context) error {
		pods, err := service.Replicas(ctx)
		if len(pods) == 0 {
			return cmp.Or(err, errors.New("there is none"))
		}
		return nil
	})
}
