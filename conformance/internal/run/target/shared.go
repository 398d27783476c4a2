package target

import (
	"cmp"
	"context"

	"github.com/assay-project/assay/conformance/internal/lab/simulate"
	"github.com/assay-project/assay/conformance/internal/release/build"
	"github.com/assay-project/assay/conformance/internal/run/tenancy"
	"github.com/assay-project/assay/conformance/internal/stack/noctaya/helm"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/devices"
)

// addShared gives the cluster the simulated devices and the operator, if the plan says that it lacks them.
// They go with the last run that uses them.
func (c *cluster) addShared(ctx context.Context, setup Setup, p plan) error {
	limit := p.profile.Limits.Ready.Duration
	secrets := p.pullSecrets
	if p.simulateOn != "" {
		setup.Say("simulating devices on the node " + p.simulateOn)
		declared := c.profile.Declared
		plugin := simulate.Plugin{Profile: declared, PluginOptions: devices.PluginOptions{
			Image:   workload.Main(p.profile).Image(),
			Devices: cmp.Or(c.config.LabDevices, simulate.EnoughDevices(declared)),
		}}
		if err := tenancy.Simulate(ctx, c.connection, plugin, secrets, p.simulateOn, limit, setup.Say); err != nil {
			return err
		}
	}
	if !p.install {
		return nil
	}
	values := helm.Values{
		Replicas: 1,
		Operator: helm.Component{Image: c.config.ImageOf(build.Operator)},
		Gateway:  helm.Component{Image: c.config.ImageOf(build.Gateway)},
	}
	defer noteHelm(ctx, setup)
	return tenancy.InstallOperator(ctx, c.connection, values, secrets, limit, setup.Say)
}

// noteHelm leaves the version unknown if it cannot be read.
func noteHelm(ctx context.Context, setup Setup) {
	installer, err := helm.Find(ctx, setup.Say, nil)
	if err != nil {
		return
	}
	version, _ := installer.Version(ctx)
	setup.Facts.SawHelm(version)
}
