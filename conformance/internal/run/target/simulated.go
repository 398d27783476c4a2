package target

import (
	"context"
	"time"

	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/run/config"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/devices"
)

// withTimeToRun raises the short limits of a simulation, which suit the lab and the reference operator.
func withTimeToRun(c config.Config, simulated *devices.Profile) *devices.Profile {
	slower := workload.Edit(simulated, func(m workload.Spec) {
		m.Rescale(func(s *workload.Scaling) { s.ActivationTimeout = max(s.ActivationTimeout, c.SimulatedLimit) })
	})
	limits := &slower.Limits
	for _, limit := range []*metav1.Duration{
		&limits.Ready, &limits.Prewarm, &limits.ColdStart, &limits.ScaleOut, &limits.ScaleDown, &limits.Request,
		&limits.Drain,
	} {
		limit.Duration = max(limit.Duration, c.SimulatedLimit)
	}
	if !c.Stack.Reference {
		// Its drain may be a sleep of the whole timeout, and it may remove one replica after the other.
		drain := workload.Main(slower).Scaling().DrainTimeout
		limits.Drain.Duration += drain
		limits.ScaleDown.Duration += drain * time.Duration(workload.Main(slower).Scaling().Max)
	}
	return slower
}

// keepStorageClass gives a simulation the profile's StorageClass, since a cluster may have no default one. A lab
// cannot have the classes of the cluster that the profile was written for, so there only a class that exists is kept.
func (c *cluster) keepStorageClass(ctx context.Context, simulated *devices.Profile, isLab bool) error {
	class := workload.Main(c.profile.Declared).Cache().Class
	if class != nil && *class != "" && isLab {
		err := c.connection.Get(ctx, client.ObjectKey{Name: *class}, &storagev1.StorageClass{})
		if apierrors.IsNotFound(err) {
			return nil
		}
		if err != nil {
			return err
		}
	}
	workload.Written(simulated).ChangeCache(func(cache *workload.Cache) { cache.Class = class })
	return nil
}
