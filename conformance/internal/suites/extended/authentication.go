package extended

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/operator/api/v1alpha1"
)

// secretRefresh is the longest that kubelet takes, with its default settings, to update a mounted Secret.
const secretRefresh = 150 * time.Second

// authentication: a missing or wrong key gets 401 and wakes nothing, the right one is let in, and a new key
// takes the place of the old. The backend fits no node, so a request that is let in gets reject mode's 503.
func authentication(ctx context.Context, run *harness.Run) (string, error) {
	service, err := run.Apply(ctx, "locked", func(m harness.Manifests) {
		m.Disposable()
		m.Unschedulable()
		m.Service.Spec.Endpoint.ColdStart.Mode = v1alpha1.ColdStartReject
		m.Service.Spec.Endpoint.Authentication = &v1alpha1.Authentication{SecretRef: v1alpha1.SecretKeyRef{Key: "key"}}
	})
	if err != nil {
		return "", harness.Unobserved(err)
	}
	defer service.Remove(ctx)
	if err := cmp.Or(service.AwaitGateway(ctx), service.AwaitZero(ctx)); err != nil {
		return "", harness.Unobserved(err)
	}
	answers := func(ctx context.Context, key, which string, status int) error {
		gateway := service.Gateway
		gateway.Client.APIKey, gateway.Limit = key, run.Profile.Limits.Request.Duration
		if got := gateway.Question(ctx, harness.AsJSON); got.Status != status {
			return fmt.Errorf("%s got %d, expected %d", which, got.Status, status)
		} else if status == http.StatusUnauthorized && got.Challenge == "" {
			return fmt.Errorf("%s got 401 without WWW-Authenticate", which)
		}
		return nil
	}
	first := service.Gateway.Client.APIKey
	if err := cmp.Or(
		answers(ctx, "", "a request with no key", http.StatusUnauthorized),
		answers(ctx, "not-the-key", "a wrong key", http.StatusUnauthorized),
		service.Counted(ctx, "unauthorized", 2),
		staysAtZero(ctx, service),
		answers(ctx, first, "the right key", http.StatusServiceUnavailable),
	); err != nil {
		return "", err
	}
	if err := service.RotateKey(ctx); err != nil {
		return "", harness.Unobserved(err)
	}
	err = run.Await(ctx, "the new key to take the place of the old", secretRefresh, func(ctx context.Context) error {
		return errors.Join(
			answers(ctx, service.Gateway.Client.APIKey, "the new key", http.StatusServiceUnavailable),
			answers(ctx, first, "the old key", http.StatusUnauthorized))
	})
	if err != nil {
		return "", err
	}
	// A gateway that had restarted would have counted from zero again.
	if metrics, err := service.Metrics(ctx); err != nil || metrics.Rejections("unauthorized") < 3 {
		return "", errors.Join(errors.New("the gateway restarted to take the new key"), err)
	}
	return "missing and wrong keys got 401 and woke nothing; the right key was let in; a new key replaced it with no restart", nil
}
