package target

import (
	"fmt"

	"github.com/assay-project/assay/conformance/internal/run/config"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/reports"
)

// refuseProfile says why a valid profile can never pass this run's level on a cluster, or is nil.
func refuseProfile(c config.Config, profile *devices.Profile) error {
	m := workload.Main(profile)
	scaling := m.Scaling()
	source := m.Model()
	_, _, fromHub := m.Hub()
	if c.Stack.FromFiles() && c.Needs.Stack {
		if _, err := c.Stack.Accepts(m); err != nil {
			return err
		}
	}
	switch {
	case !c.Level.Includes(reports.LevelRuntime):
		return nil
	case m.DeviceClass() != "" && profile.CheckDRADriver() != nil:
		return profile.CheckDRADriver()
	case !fromHub && source.Revision != "":
		return fmt.Errorf("the profile's model %s is from no hub, so it has no revision to choose; "+
			"remove model.source.revision", source.URI)
	case m.WeightsClaim() != "" && m.Cache().Prewarm:
		return fmt.Errorf("the profile's model %s is in the cluster already; remove cache.prewarm", source.URI)
	case c.Level != reports.LevelScaleToZero:
		return nil
	case scaling.Min > 0:
		return fmt.Errorf("the profile's scaling.min is %d, so it cannot scale to zero; set it to 0", scaling.Min)
	case scaling.Max*scaling.Target > scaling.Queue:
		return fmt.Errorf("%d replicas need %d requests at once, beyond the profile's endpoint.maxQueue of %d; "+
			"lower -max-replicas or scaling.target", scaling.Max, scaling.Max*scaling.Target, scaling.Queue)
	}
	return nil
}
