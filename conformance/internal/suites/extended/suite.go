// Package extended checks behaviour beyond the levels, from outside. Its results are reported, and
// never change the level. It restarts the operator and KEDA, so it disturbs other users of the cluster.
package extended

import (
	"context"
	"fmt"
	"slices"

	"github.com/assay-project/assay/conformance/internal/harness"
)

// Suite is the extended checks.
var Suite = harness.Suite{
	Name: "extended",
	Checks: []harness.Check{
		{ID: "extended.stray-paths", Run: given(harness.FeatureSelectiveWake, harness.OnMain(strayPaths))},
		{ID: "extended.cold-stream-error", Run: given(harness.FeatureStreamErrors, harness.OnMain(coldStreamError))},
		{ID: "extended.gateway-restart", Run: given(harness.FeatureGracefulGateway, harness.OnMain(gatewayRestart))},
		{ID: "extended.operator-restart", Run: harness.OnMain(operatorRestart)},
		{ID: "extended.keda-restart", Run: harness.OnMain(kedaRestart)},
		{ID: "extended.backend-killed", Run: harness.OnMain(backendKilled)},
		{ID: "extended.prompt-release", Run: given(harness.FeaturePromptRelease, harness.OnMain(promptRelease))},
		{ID: "extended.cancelled-start", Run: given(harness.FeaturePromptRelease, harness.OnMain(cancelledStart))},
		{ID: "extended.offline-wake", Run: given(harness.FeatureOfflineWake, harness.OnMain(offlineWake))},
		{ID: "extended.authentication", Run: authentication},
		{ID: "extended.hardware-profile", Run: given(harness.FeatureHardwareProfiles, hardwareProfile)},
	},
}

type checkFunc = func(context.Context, *harness.Run) (string, error)

// given skips a check for an implementation that does not claim the feature.
func given(feature harness.Feature, check checkFunc) checkFunc {
	return func(ctx context.Context, run *harness.Run) (string, error) {
		if !slices.Contains(run.Operator.Features, feature) {
			return "", harness.Skip(fmt.Sprintf("%s does not list the feature %s", run.Operator.Name, feature))
		}
		return check(ctx, run)
	}
}
