package scaletozero

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/probe"
	"github.com/assay-project/assay/operator/api/v1alpha1"
)

const (
	activationTimeout = 15 * time.Second
	// transit is the allowance for a request's way through the API server and back.
	transit = 5 * time.Second
	// unpullableImage is on the node's own loopback, at a port where nothing listens.
	unpullableImage = "localhost:1/assay/unpullable:0"
)

// activationFailure: when the backend cannot start, requests get an error within the activation
// timeout, the status says why, and demand falls back so that the device is let go.
func activationFailure(ctx context.Context, run *harness.Run) (string, error) {
	service, err := run.Apply(ctx, "broken", func(m harness.Manifests) {
		m.Disposable()
		m.Runtime.Spec.Container.Image = unpullableImage
		m.Service.Spec.Scaling.ActivationTimeout.Duration = activationTimeout
	})
	if err != nil {
		return "", harness.Unobserved(err)
	}
	defer service.Remove(ctx)
	if err := cmp.Or(service.AwaitGateway(ctx), service.AwaitZero(ctx), service.AwaitRoom(ctx)); err != nil {
		return "", harness.Unobserved(err)
	}

	gateway := service.Gateway
	gateway.Limit = activationTimeout + transit
	var held, streamed probe.Record
	var requests sync.WaitGroup
	requests.Go(func() { held = gateway.Question(ctx, harness.AsJSON) })
	requests.Go(func() { streamed = gateway.Question(ctx, harness.AsStream) })
	statusErr := awaitReason(ctx, run, service, activationTimeout)
	run.Waiting("the activation timeout")
	requests.Wait()

	if err := harness.RefusedWith(http.StatusServiceUnavailable, held); err != nil {
		return "", fmt.Errorf("with an activation timeout of %s: %w", activationTimeout, err)
	}
	if streamed.ErrorEvent == "" && harness.RefusedWith(http.StatusServiceUnavailable, streamed) != nil {
		return "", fmt.Errorf("expected the stream to end with an error event within the activation timeout of %s: %w", activationTimeout, streamed.Complete())
	}
	if err := service.Counted(ctx, "activation_timeout", 2); err != nil {
		return "", err
	}
	if statusErr != nil {
		// On a busy cluster, the pod may not get as far as its pull within one activation.
		stop := service.KeepAwake(ctx)
		statusErr = awaitReason(ctx, run, service, run.Profile.Limits.Ready.Duration)
		if stop(); statusErr != nil {
			return "", statusErr
		}
	}
	err = run.Await(ctx, "demand to fall back and the backend to return to zero", run.Profile.Limits.ScaleDown.Duration, func(ctx context.Context) error {
		return errors.Join(service.NoDemand(ctx), service.AtZero(ctx))
	})
	return fmt.Sprintf("with an image that cannot be pulled, a request got 503 after %s and a stream an error; the status said %s; demand and replicas fell to zero",
		held.End.Sub(held.Start).Round(100*time.Millisecond), v1alpha1.ReasonImagePullFailed), err
}

func awaitReason(ctx context.Context, run *harness.Run, service *harness.Service, limit time.Duration) error {
	defer service.KeepStatus(ctx, "failing")
	return run.Await(ctx, "the status to say "+v1alpha1.ReasonImagePullFailed, limit, func(ctx context.Context) error {
		status, err := service.Status(ctx)
		if err != nil || slices.ContainsFunc(status.Conditions, func(c metav1.Condition) bool { return c.Reason == v1alpha1.ReasonImagePullFailed }) {
			return err
		}
		return errors.New(harness.DescribeStatus(status))
	})
}
