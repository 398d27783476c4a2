package conformance

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/assay-project/assay/conformance/internal/build"
	"github.com/assay-project/assay/conformance/internal/doctor"
	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/helm"
	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/observe"
	"github.com/assay-project/assay/conformance/internal/probe"
	"github.com/assay-project/assay/conformance/internal/redact"
	"github.com/assay-project/assay/conformance/internal/simulate"
	"github.com/assay-project/assay/conformance/internal/tenancy"
	"github.com/assay-project/assay/conformance/lab"
	"github.com/assay-project/assay/devices"
)

// setUp gives the run all that its checks need. finish undoes it, however far it got.
func (st *stage) setUp(ctx context.Context, r *harness.Run, dir string, redactor *redact.Redactor) (*observe.Observer, error) {
	if st.Endpoint != "" {
		r.Endpoint = &probe.Client{BaseURL: st.Endpoint, APIKey: os.Getenv(endpointKeyVariable)}
		redactor.Add(r.Endpoint.APIKey)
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
	redactor.Add(st.cluster.Config.BearerToken, st.cluster.Config.Password)
	p, err := st.plan(ctx)
	if err != nil {
		return nil, err
	}
	r.Profile = p.profile
	findings := st.examine(ctx, p, redactor)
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
	return observe.Start(ctx, r, st.registries(ctx, redactor), redactor)
}

func (st *stage) labConfig() lab.Config {
	return lab.Config{
		Profile: st.declared, Devices: cmp.Or(st.LabDevices, st.fault.Devices), PluginFault: st.fault.Plugin,
		Candidate: st.Candidate, KEDAImages: st.kedaImages(), Progress: st.say,
	}
}

func (st *stage) startLab(ctx context.Context, r *harness.Run, keptIn string) (err error) {
	config := st.labConfig()
	if st.Keep {
		st.lab, err = lab.Up(ctx, config, keptIn)
		defer st.say("the lab will be kept; end it with: assay lab down --dir " + shellQuote(keptIn))
	} else {
		st.lab, err = lab.Start(ctx, config)
	}
	if err != nil {
		return err
	}
	r.Time("lab start", st.lab.Startup)
	st.installed.HPASyncPeriod = lab.HPASyncPeriod
	if st.cluster, err = kube.Connect(st.lab.Kubeconfig); err != nil {
		return err
	}
	st.noteHelm(ctx)
	return st.listNodes(ctx)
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

// finish completes the report from what was observed, and leaves the cluster as the run found it.
func (st *stage) finish(ctx context.Context, r *harness.Run, observer *observe.Observer) error {
	var errs []error
	collecting, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	if observer != nil {
		st.say("collecting the last evidence")
		errs = append(errs, observer.Finish(collecting))
	}
	r.Report.Baseline = observe.Baseline(collecting, r, observer, st.installed)
	if st.leave != nil {
		st.leave()
	}
	switch {
	case st.Keep && r.Namespace != nil && st.lab == nil:
		st.say("keeping the namespace " + r.Namespace.Name + "; `assay clean` removes it")
	case st.Keep:
	case st.lab != nil:
		st.lab.Stop()
	case r.Namespace != nil:
		st.say("removing the namespace " + r.Namespace.Name)
		cleaning, cancel := context.WithTimeout(ctx, 10*time.Minute)
		defer cancel()
		if err := cmp.Or(tenancy.Remove(cleaning, st.cluster, r.Namespace), tenancy.RemoveShared(cleaning, st.cluster, st.say)); err != nil {
			errs = append(errs, fmt.Errorf("clean up: %w; run `assay clean`", err))
		}
	}
	return errors.Join(append(errs, r.Lost())...)
}
