package target

import (
	"context"
	"time"

	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/manifests"
	"github.com/assay-project/assay/conformance/internal/run/config"
	"github.com/assay-project/assay/devices"
)

// withTimeToRun raises the short limits of a simulation, which suit the lab and the reference operator.
func withTimeToRun(c config.Config, simulated *devices.Profile) *devices.Profile {
	slower := copyOf(simulated)
	limits := &slower.Limits
	for _, limit := range []*metav1.Duration{
		&limits.Ready, &limits.Prewarm, &limits.ColdStart, &limits.ScaleOut, &limits.ScaleDown, &limits.Request,
		&limits.Drain, &slower.Service.Spec.Scaling.ActivationTimeout,
	} {
		limit.Duration = max(limit.Duration, c.SimulatedLimit)
	}
	if !c.Operator.Reference {
		// Its drain may be a sleep of the whole timeout, and it may remove one replica after the other.
		drain := manifests.Main(slower).Scaling().DrainTimeout.Duration
		limits.Drain.Duration += drain
		limits.ScaleDown.Duration += drain * time.Duration(manifests.Main(slower).Scaling().Max)
	}
	return slower
}

// keepStorageClass gives a simulation the profile's StorageClass, since a cluster may have no default one. A lab
// cannot have the classes of the cluster that the profile was written for, so there only a class that exists is kept.
func (c *cluster) keepStorageClass(ctx context.Context, simulated *devices.Profile, isLab bool) error {
	class := c.profile.Declared.Service.Spec.Cache.StorageClassName
	if class != nil && *class != "" && isLab {
		err := c.connection.Get(ctx, client.ObjectKey{Name: *class}, &storagev1.StorageClass{})
		if apierrors.IsNotFound(err) {
			return nil
		}
		if err != nil {
			return err
		}
	}
	simulated.Service.Spec.Cache.StorageClassName = class
	return nil
}
