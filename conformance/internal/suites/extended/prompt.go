package extended

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/stack"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/reports"
)

// defaultExitLimit covers KEDA's poll, the drain of an idle pod, and kubelet's clean-up, for an engine that exits at
// once.
const defaultExitLimit = 6 * time.Second

func exitLimit(t *harness.T) time.Duration {
	return cmp.Or(t.Profile.Limits.Exit.Duration, defaultExitLimit)
}

// unlessNodeIsSlow returns late, the error for a pod that took too long to go. If the node needs at least the excess
// to remove a pod that does nothing, the node may be to blame, and the attempt is inconclusive.
func unlessNodeIsSlow(ctx context.Context, t *harness.T, node string, excess time.Duration, late error) error {
	control, err := t.StartIdlePod(ctx, node, 0, t.Profile.Limits.Ready.Duration)
	if err != nil {
		return late
	}
	deleted := time.Now()
	err = t.RemovePod(ctx, control)
	took := time.Since(deleted).Round(10 * time.Millisecond)
	if err == nil && took < excess {
		return late
	}
	return harness.Inconclusive(fmt.Errorf("%w; but %s took %s to remove a pod that does nothing", late, node, took))
}

// PromptRelease checks that an idle backend's pods do not wait out a whole drain timeout.
var PromptRelease = harness.Check{
	ID:    "extended.prompt-release",
	Level: reports.LevelScaleToZero,
	Summary: "After the last response, the pods are gone within `scaleDownStabilization` plus the profile's " +
		"`limits.exit`",
	Features: []stack.Feature{stack.FeaturePromptRelease},
	Uses:     harness.UsesMainService,
	Faults: []harness.Fault{{
		Name: "slow-release", Does: "The stabilization time is 10 s longer", Cause: "expected within the stabilization",
		Tamper: func(m workload.Spec) {
			m.Rescale(func(s *workload.Scaling) { s.Stabilization += 10 * time.Second })
		},
	}},
	Run: harness.OnMain(promptRelease),
}

func promptRelease(ctx context.Context, t *harness.T, service *harness.Service) (string, error) {
	ready, err := service.Settle(ctx)
	if err != nil {
		return "", harness.Unobserved(err)
	}
	answered := time.Now()
	if err := service.AwaitZero(ctx); err != nil {
		return "", err
	}
	took := time.Since(answered).Round(10 * time.Millisecond)
	stabilization := service.Scaling().Stabilization
	limit := exitLimit(t)
	if excess := took - stabilization - limit; excess > 0 {
		late := fmt.Errorf("the pods were gone %s after the last response, "+
			"expected within the stabilization of %s plus the profile's limits.exit of %s",
			took, stabilization, limit)
		return "", unlessNodeIsSlow(ctx, t, ready[0].Spec.NodeName, excess, late)
	}
	return fmt.Sprintf("the pods were gone %s after the last response, with a stabilization of %s",
		took, stabilization), nil
}
