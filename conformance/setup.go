package conformance

import (
	"cmp"
	"context"
	"fmt"
	"os"

	"github.com/assay-project/assay/conformance/internal/build"
	"github.com/assay-project/assay/conformance/internal/doctor"
	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/helm"
	"github.com/assay-project/assay/conformance/internal/observe"
	"github.com/assay-project/assay/conformance/internal/probe"
	"github.com/assay-project/assay/conformance/internal/simulate"
	"github.com/assay-project/assay/conformance/internal/tenancy"
	"github.com/assay-project/assay/devices"
)

// setUp gives the run all that its checks need. finish undoes it, however far it got.
func (st *stage) setUp(ctx context.Context, r *harness.Run, dir string) (*observe.Observer, error) {
	if st.Endpoint != "" {
		r.Endpoint = &probe.Client{BaseURL: st.Endpoint, APIKey: os.Getenv(endpointKeyVariable)}
		st.redactor.Add(r.Endpoint.APIKey)
	}
	if !st.needsCluster() {
		return nil, nil
	}
	if st.usesLab() {
		if err := st.startLab(ctx, r, dir+"-lab"); err != nil {
			return nil, err
		}
	}
	r.Cluster = st.cluster
	st.redactor.Add(st.cluster.Config.BearerToken, st.cluster.Config.Password)
	p, err := st.plan(ctx)
	if err != nil {
		return nil, err
	}
	r.Profile = p.profile
	findings := st.examine(ctx, p)
	r.KeepJSON(findings, "doctor.json")
	for _, f := range findings {
		if f.Verdict != doctor.OK {
			st.say(fmt.Sprintf("%s: %s: %s", f.Verdict, f.Subject, f.Detail))
		}
	}
	if err := doctor.Problems(findings); err != nil {
		return nil, err
	}

	if r.Namespace, st.leave, err = tenancy.Claim(ctx, st.cluster, cmp.Or(st.Namespace, "assay-"+r.Report.Run.ID), r.Report.Run.ID); err != nil {
		return nil, err
	}
	if err := st.furnish(ctx, r, p); err != nil {
		return nil, err
	}
	r.Operator.Deployed = st.needsOperator()
	return observe.Start(ctx, r, st.registries(ctx), st.redactor)
}

func (st *stage) noteHelm(ctx context.Context) {
	if installer, err := helm.Find(ctx, st.say, nil); err == nil {
		st.installed.Helm, _ = installer.Version(ctx) // the baseline calls it unknown
	}
}

// furnish adds to the cluster what the plan says that it lacks.
func (st *stage) furnish(ctx context.Context, r *harness.Run, p plan) error {
	limit := p.profile.Limits.Ready.Duration
	if err := cmp.Or(tenancy.AwaitServiceAccount(ctx, st.cluster, r.Namespace.Name), st.copySecrets(ctx, r)); err != nil {
		return err
	}
	if p.simulateOn != "" {
		st.say("simulating devices on the node " + p.simulateOn)
		plugin := simulate.Plugin{Profile: st.declared, PluginOptions: devices.PluginOptions{
			Image: p.profile.Runtime.Spec.Container.Image, Devices: cmp.Or(st.LabDevices, simulate.EnoughDevices(st.declared)),
		}}
		if err := tenancy.Simulate(ctx, st.cluster, plugin, p.simulateOn, limit, st.say); err != nil {
			return err
		}
	}
	if !p.install {
		return nil
	}
	defer st.noteHelm(ctx)
	return tenancy.InstallOperator(ctx, st.cluster, helm.Values{
		Replicas: 1, Operator: helm.Component{Image: st.imageOf(build.Operator)}, Gateway: helm.Component{Image: st.imageOf(build.Gateway)},
	}, limit, st.say)
}
