package target

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/assay-project/assay/conformance/internal/run/doctor"
	"github.com/assay-project/assay/conformance/internal/run/tenancy"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/reports"
)

// engineClaim holds the weights of the runtime level's pod in a kept namespace.
const engineClaim = "engine-weights"

// inheritCache clears a kept namespace of the earlier run, and returns the claim with that run's weights, or "".
//
// A run that has scale.prewarm starts with an empty cache, since that check judges the download itself.
func (c *cluster) inheritCache(ctx context.Context, setup Setup, kept *tenancy.Kept, m workload.Spec) (string, error) {
	claim := workload.CacheClaim(workload.MainService)
	judgesDownload := c.config.Chooses(reports.CheckScalePrewarm) && m.Cache().Prewarm
	spared, err := kept.Clear(ctx, c.connection, claim)
	if err != nil || !spared {
		return "", err
	}
	if judgesDownload || !m.CacheIsOnAClaim() {
		setup.Say("the main service starts with an empty cache, so that its download is this run's own")
		return "", kept.DeleteClaim(ctx, c.connection, claim)
	}
	if c.config.Needs.Stack {
		setup.Say("the main service reuses the weights that the earlier run downloaded")
		setup.Facts.SawReusedWeights()
	}
	return claim, nil
}

// claimForEngine returns a claim on which the runtime level's pod can leave its weights for a later run. That level
// needs no storage, so on a cluster that has none the result is "", and the pod uses a temporary folder.
func (c *cluster) claimForEngine(ctx context.Context, setup Setup, m workload.Spec) string {
	if !m.CacheIsOnAClaim() || m.WeightsClaim() != "" {
		return ""
	}
	class, err := doctor.StorageClass(ctx, c.connection, m)
	if err == nil {
		cache := workload.Cache{Size: m.Cache().Size, Class: &class}
		err = c.connection.Create(ctx, cache.Claim(c.namespace.Name, engineClaim))
	}
	switch {
	case apierrors.IsAlreadyExists(err):
		setup.Say("the engine's pod reuses the weights that the earlier run downloaded")
		setup.Facts.SawReusedWeights()
	case err != nil:
		setup.Say("the weights of the engine's pod will not be kept: " + err.Error())
		return ""
	}
	return engineClaim
}
