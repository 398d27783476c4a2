package extended

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/assay-project/assay/conformance/internal/harness"
)

// defaultExitLimit covers KEDA's poll, the drain of an idle pod, and kubelet's clean-up, for an engine that exits at once.
const defaultExitLimit = 6 * time.Second

func exitLimit(run *harness.Run) time.Duration {
	return cmp.Or(run.Profile.Limits.Exit.Duration, defaultExitLimit)
}

// promptRelease: an idle backend's pods are gone soon after the stabilization time, not a drain timeout later.
func promptRelease(ctx context.Context, run *harness.Run, service *harness.Service) (string, error) {
	if _, err := service.Wake(ctx, harness.AsJSON); err != nil {
		return "", harness.Unobserved(err)
	}
	last, err := service.Gateway.Answer(ctx, harness.AsJSON)
	if err != nil {
		return "", harness.Unobserved(err)
	}
	if err := service.AwaitZero(ctx); err != nil {
		return "", err
	}
	took, stabilization := time.Since(last.End).Round(10*time.Millisecond), service.Scaling().ScaleDownStabilization.Duration
	limit := exitLimit(run)
	if took > stabilization+limit {
		return "", fmt.Errorf("the pods were gone %s after the last response, "+
			"expected within the stabilization of %s plus the profile's limits.exit of %s",
			took, stabilization, limit)
	}
	return fmt.Sprintf("the pods were gone %s after the last response, with a stabilization of %s", took, stabilization), nil
}
