package conformance

import (
	"cmp"
	"context"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/lab"
)

func (st *stage) labConfig() lab.Config {
	return lab.Config{
		Profile: st.declared, Devices: cmp.Or(st.LabDevices, st.fault.Devices), PluginFault: st.fault.Plugin,
		Candidate: st.Candidate, KEDAImages: st.kedaImages(), Progress: st.say,
		Engine: st.engine, EngineImage: st.engineImage(), HubEndpoint: st.HubEndpoint,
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
	if st.engine != nil {
		st.installed.LabEngine = st.engine.Name
	}
	if st.cluster, err = kube.Connect(st.lab.Kubeconfig); err != nil {
		return err
	}
	st.noteHelm(ctx)
	return st.listNodes(ctx)
}
