package extended

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/stack"
	"github.com/assay-project/assay/reports"
)

const afterStrayRequests harness.Moment = "after the stray requests"

// StrayPaths checks that crawlers and the engine's control routes cost no device.
var StrayPaths = harness.Check{
	ID:    "extended.stray-paths",
	Level: reports.LevelScaleToZero,
	Summary: "While the backend has no pod, `/v1/models` is answered. " +
		"Unknown paths are refused. " +
		"Neither wakes the backend",
	Features: []stack.Feature{stack.FeatureSelectiveWake},
	Uses:     harness.UsesMainService,
	Faults: []harness.Fault{{
		Name: "stray-wake", Does: "A request wakes the backend while it should rest", Cause: "no demand and no backend",
		When: afterStrayRequests, Act: sendOneRequest,
	}},
	Run: harness.OnMain(strayPaths),
}

func strayPaths(ctx context.Context, t *harness.T, service *harness.Service) (string, error) {
	if err := service.StartFromZero(ctx); err != nil {
		return "", err
	}
	listed := service.Gateway.Client.Engine(ctx)
	if len(listed.Models) == 0 {
		return "", fmt.Errorf("expected /v1/models to list the model at zero: %s", listed.Reason)
	}
	stranger := service.Gateway.Client
	stranger.APIKey = ""
	for _, path := range []string{"/favicon.ico", "/", "/is_sleeping"} {
		status, _, err := stranger.Fetch(ctx, path)
		if err != nil {
			return "", err
		}
		if status != http.StatusNotFound && status != http.StatusUnauthorized {
			return "", fmt.Errorf("GET %s answered %d, expected 404", path, status)
		}
	}
	t.Reach(ctx, afterStrayRequests)
	if err := StaysAtZero(ctx, t, service); err != nil {
		return "", err
	}
	return "/v1/models was answered at zero, three stray paths were refused, and the backend stayed at zero", nil
}

// StaysAtZero fails if a service has demand or a backend within the next few seconds.
func StaysAtZero(ctx context.Context, t *harness.T, service *harness.Service) error {
	t.Waiting(ctx, "no demand and no backend for "+service.Name())
	return kube.Hold(ctx, "no demand and no backend", 3*time.Second, kube.All(service.NoDemand, service.AtZero))
}

func sendOneRequest(ctx context.Context, t *harness.T) error {
	service, err := t.Main(ctx)
	if err == nil {
		service.Gateway.Question(ctx, harness.AsJSON)
	}
	return err
}
