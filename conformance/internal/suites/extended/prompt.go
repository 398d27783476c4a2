package extended

import (
	"context"
	"fmt"
	"time"

	"github.com/assay-project/assay/conformance/internal/harness"
)

// releaseAllowance covers KEDA's poll, the drain of an idle pod, and kubelet's clean-up.
const releaseAllowance = 6 * time.Second

// promptRelease: an idle backend's pods are gone soon after the stabilization time, not a drain timeout later.
func promptRelease(ctx context.Context, _ *harness.Run, service *harness.Service) (string, error) {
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
	if took > stabilization+releaseAllowance {
		return "", fmt.Errorf("the pods were gone %s after the last response, expected within the stabilization of %s plus %s", took, stabilization, releaseAllowance)
	}
	return fmt.Sprintf("the pods were gone %s after the last response, with a stabilization of %s", took, stabilization), nil
}
