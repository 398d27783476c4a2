package extended

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/kube"
)

// strayPaths: at zero the model list is answered, other paths and the engine's control routes are not, and none wakes the backend.
func strayPaths(ctx context.Context, run *harness.Run, service *harness.Service) (string, error) {
	if err := service.AwaitZero(ctx); err != nil {
		return "", harness.Unobserved(err)
	}
	if listed := service.Gateway.Client.Engine(ctx); len(listed.Models) == 0 {
		return "", fmt.Errorf("expected /v1/models to list the model at zero: %s", listed.Reason)
	}
	for _, path := range []string{"/favicon.ico", "/", "/is_sleeping"} {
		status, _, err := harness.Fetch(ctx, service.HTTP(), path)
		if err != nil || status != http.StatusNotFound && status != http.StatusUnauthorized {
			return "", errors.Join(fmt.Errorf("GET %s answered %d, expected 404", path, status), err)
		}
	}
	run.Waiting("the backend to stay at zero")
	return "/v1/models was answered at zero, three stray paths were refused, and the backend stayed at zero", staysAtZero(ctx, service)
}

func staysAtZero(ctx context.Context, service *harness.Service) error {
	return kube.Hold(ctx, "no demand and no backend", 3*time.Second, func(ctx context.Context) error {
		return errors.Join(service.NoDemand(ctx), service.AtZero(ctx))
	})
}
