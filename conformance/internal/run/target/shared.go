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

// addSimulation gives the cluster the simulated devices, if the plan says that it lacks them. They go with the last
// run that uses them. The caller holds the cluster's lock.
func (c *cluster) addSimulation(ctx context.Context, setup Setup, p plan) error {
	if p.simulateOn == "" {
		return nil
	}
	setup.Say("simulating devices on the node " + p.simulateOn)
	declared := c.profile.Declared
	plugin := simulate.Plugin{Profile: declared, PluginOptions: devices.PluginOptions{
		Image:   workload.Main(p.profile).Image(),
		Devices: cmp.Or(c.config.LabDevices, simulate.EnoughDevices(declared)),
	}}
	limit := p.profile.Limits.Ready.Duration
	return tenancy.Simulate(ctx, c.connection, plugin, p.pullSecrets, p.simulateOn, limit, setup.Say)
}

// addOperator does the same for the operator. It takes the lock itself, since no other run should have to wait for
// this one's preflight.
func (c *cluster) addOperator(ctx context.Context, setup Setup, p plan) error {
	if !p.install {
		return nil
	}
	unlock, err := tenancy.Lock(ctx, c.connection, setup.Say)
	if err != nil {
		return err
	}
	defer unlock()
	values := helm.Values{
		Replicas: 1,
		Operator: helm.Component{Image: c.config.ImageOf(build.Operator)},
		Gateway:  helm.Component{Image: c.config.ImageOf(build.Gateway)},
	}
	defer noteHelm(ctx, setup)
	return tenancy.InstallOperator(ctx, c.connection, values, p.pullSecrets, p.profile.Limits.Ready.Duration, setup.Say)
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
