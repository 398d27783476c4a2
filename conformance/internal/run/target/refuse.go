package target

import (
	"cmp"
	"fmt"

	"github.com/assay-project/assay/conformance/internal/manifests"
	"github.com/assay-project/assay/conformance/internal/run/config"
	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/reports"
)

// defaultQueue is the API's default for endpoint.maxQueue.
const defaultQueue = 100

// refuseProfile says why a valid profile can never pass this run's level on a cluster, or is nil.
func refuseProfile(c config.Config, profile *devices.Profile) error {
	m := manifests.Main(profile)
	scaling := m.Scaling()
	source := m.Service.Spec.Model.Source
	_, _, fromHub := m.Hub()
	queue := cmp.Or(m.Service.Spec.Endpoint.MaxQueue, defaultQueue)
	switch {
	case !c.Level.Includes(reports.LevelRuntime):
		return nil
	case m.DeviceClass() != "" && profile.CheckDRADriver() != nil:
		return profile.CheckDRADriver()
	case !fromHub && source.Revision != "":
		return fmt.Errorf("the profile's model %s is from no hub, so it has no revision to choose; "+
			"remove model.source.revision", source.URI)
	case m.WeightsClaim() != "" && m.Service.Spec.Cache.Prewarm:
		return fmt.Errorf("the profile's model %s is in the cluster already; remove cache.prewarm", source.URI)
	case c.Level != reports.LevelScaleToZero:
		return nil
	case scaling.Min > 0:
		return fmt.Errorf("the profile's scaling.min is %d, so it cannot scale to zero; set it to 0", scaling.Min)
	case scaling.Max*scaling.Target > queue:
		return fmt.Errorf("%d replicas need %d requests at once, beyond the profile's endpoint.maxQueue of %d; "+
			"lower -max-replicas or scaling.target", scaling.Max, scaling.Max*scaling.Target, queue)
	}
	return nil
}
