package checks

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/stack"
	"github.com/assay-project/assay/conformance/internal/stack/noctaya"
	"github.com/assay-project/assay/conformance/internal/suites/extended"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/operator/api/v1alpha1"
	"github.com/assay-project/assay/reports"
)

// secretRefresh is the longest that kubelet takes, with its default settings, to update a mounted Secret.
const secretRefresh = 150 * time.Second

// Authentication checks a service's bearer key, and its rotation.
var Authentication = harness.Check{
	ID:    "extended.authentication",
	Level: reports.LevelScaleToZero,
	Summary: "A request with a missing or wrong API key gets 401, and wakes nothing. " +
		"A new key replaces the old one without a restart",
	Uses: harness.UsesOwnService,
	Faults: []harness.Fault{{
		Name: "no-authentication", Does: "The service asks for no key", Cause: "expected 401",
		Tamper: func(m workload.Spec) { m.Service.Spec.Endpoint.Authentication = nil },
	}},
	Run: authentication,
}

func authentication(ctx context.Context, t *harness.T) (string, error) {
	if !noctaya.Drives(t.Stack) {
		return "", harness.Skip("a run cannot give a key to a service of the stack " + t.Stack.Name)
	}
	// The backend fits no node, so a request that is let in gets reject mode's 503.
	const refused, letIn = http.StatusUnauthorized, http.StatusServiceUnavailable
	service, err := t.Apply(ctx, "locked", func(m workload.Spec) {
		m.Disposable()
		m.Unschedulable()
		m.Service.Spec.Endpoint.ColdStart.Mode = v1alpha1.ColdStartReject
		m.Service.Spec.Endpoint.Authentication = &v1alpha1.Authentication{SecretRef: v1alpha1.SecretKeyRef{Key: "key"}}
	})
	if err != nil {
		return "", harness.Unobserved(err)
	}
	if err := service.AwaitCold(ctx); err != nil {
		return "", harness.Unobserved(err)
	}

	oldKey := service.Gateway.Client.APIKey
	err = kube.All(
		gets(t, service, "", "a request with no key", refused),
		gets(t, service, "not-the-key", "a wrong key", refused),
		func(ctx context.Context) error { return service.Counted(ctx, stack.RefusalUnauthorized, 2) },
		func(ctx context.Context) error { return extended.StaysAtZero(ctx, t, service) },
		gets(t, service, oldKey, "the right key", letIn),
	)(ctx)
	if err != nil {
		return "", err
	}

	locked := service.Handle.(*noctaya.Service)
	newKey, err := locked.RotateKey(ctx)
	if err != nil {
		return "", harness.Unobserved(err)
	}
	err = t.Await(ctx, "the new key to take the place of the old", secretRefresh, kube.All(
		gets(t, service, oldKey, "the old key", refused),
		gets(t, service, newKey, "the new key", letIn),
	))
	if err != nil {
		return "", err
	}
	// A gateway that had restarted would have counted from zero again.
	metrics, err := locked.Metrics(ctx)
	if err != nil {
		return "", harness.Unobserved(err)
	}
	if metrics.Refusals[stack.RefusalUnauthorized] < 3 {
		return "", errors.New("the gateway restarted to take the new key")
	}
	return "missing and wrong keys got 401 and woke nothing; the right key was let in; " +
		"a new key replaced it with no restart", nil
}

// gets holds if a request with the key gets the status. which names the key in a message.
func gets(t *harness.T, service *harness.Service, key, which string, status int) kube.Condition {
	gateway := service.Gateway
	gateway.Client.APIKey = key
	gateway.Limit = t.Profile.Limits.Request.Duration
	return func(ctx context.Context) error {
		got := gateway.Question(ctx, harness.AsJSON)
		switch {
		case got.TransportError != "":
			return fmt.Errorf("%s got no answer: %w", which, got.TransportErr())
		case got.Status != status:
			return fmt.Errorf("%s got %d, expected %d", which, got.Status, status)
		case status == http.StatusUnauthorized && got.Challenge == "":
			return fmt.Errorf("%s got 401 without WWW-Authenticate", which)
		}
		return nil
	}
}
