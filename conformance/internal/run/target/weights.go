package target

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/assay-project/assay/conformance/internal/manifests"
	"github.com/assay-project/assay/conformance/internal/run/doctor"
	"github.com/assay-project/assay/conformance/internal/run/tenancy"
	"github.com/assay-project/assay/operator/api/v1alpha1"
	"github.com/assay-project/assay/reports"
)

// engineClaim holds the weights of the runtime level's pod in a kept namespace.
const engineClaim = "engine-weights"

// inheritCache clears a kept namespace of the earlier run, and returns the claim with that run's weights, or "".
//
// A run that has scale.prewarm starts with an empty cache, since that check judges the download itself.
func (c *cluster) inheritCache(ctx context.Context, setup Setup, kept *tenancy.Kept, m manifests.Manifests) (string, error) {
	claim := v1alpha1.CacheName(manifests.MainService)
	judgesDownload := c.config.Chooses(reports.CheckScalePrewarm) && m.Service.Spec.Cache.Prewarm
	spared, err := kept.Clear(ctx, c.connection, claim)
	if err != nil || !spared {
		return "", err
	}
	if judgesDownload || !m.CacheIsOnAClaim() {
		setup.Say("the main service starts with an empty cache, so that its download is this run's own")
		return "", kept.DeleteClaim(ctx, c.connection, claim)
	}
	if c.config.Needs.Operator {
		setup.Say("the main service reuses the weights that the earlier run downloaded")
		setup.Facts.SawReusedWeights()
	}
	return claim, nil
}

// claimForEngine returns a claim on which the runtime level's pod can leave its weights for a later run. That level
// needs no storage, so on a cluster that has none the result is "", and the pod uses a temporary folder.
func (c *cluster) claimForEngine(ctx context.Context, setup Setup, m manifests.Manifests) string {
	if !m.CacheIsOnAClaim() || m.WeightsClaim() != "" {
		return ""
	}
	class, err := doctor.StorageClass(ctx, c.connection, m)
	if err == nil {
		err = c.connection.Create(ctx, &corev1.PersistentVolumeClaim{
			ObjectMeta: metav1.ObjectMeta{Namespace: c.namespace.Name, Name: engineClaim},
			Spec: corev1.PersistentVolumeClaimSpec{
				StorageClassName: &class,
				AccessModes:      []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
				Resources: corev1.VolumeResourceRequirements{
					Requests: corev1.ResourceList{corev1.ResourceStorage: *m.CacheSize()},
				},
			},
		})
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
