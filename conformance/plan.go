package conformance

import (
	"context"
	"fmt"

	"github.com/assay-project/assay/conformance/internal/build"
	"github.com/assay-project/assay/conformance/internal/doctor"
	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/reports"
)

// plan is what a cluster lacks for a run, and the profile as it will run there.
type plan struct {
	profile *devices.Profile
	// simulateOn is the node that needs the simulated plugin, if one does.
	simulateOn string
	// install is true if the cluster has no operator.
	install bool
}

func (st *stage) plan(ctx context.Context) (p plan, err error) {
	p.profile = st.declared
	if st.simulated {
		if p.profile, p.simulateOn, err = st.planSimulation(ctx); err != nil {
			return p, err
		}
	}
	if secrets := secretsOf(p.profile); len(secrets) > 0 && st.SecretsFrom == "" {
		return p, fmt.Errorf("the profile names the Secrets %v, and the run's namespace is new; say where they are with -secrets-from NAMESPACE", secrets)
	}
	if p.profile, err = st.pinned(ctx, p.profile); err != nil {
		return p, err
	}
	if st.needsOperator() {
		p.install, err = st.planOperator(ctx)
	}
	return p, err
}

func (st *stage) examine(ctx context.Context, p plan) []doctor.Finding {
	needs := doctor.Needs{
		Cluster: st.cluster, Manifests: harness.MainManifests(p.profile), Service: st.needsOperator(), Install: p.install,
		Simulate: p.simulateOn != "", Extended: st.Extended, CopySecrets: len(secretsOf(p.profile)) > 0,
		Devices:    st.level.Includes(reports.LevelRuntime) && p.simulateOn == "",
		Simulated:  st.simulated,
		Registries: st.registries(ctx), Images: []string{p.profile.Runtime.Spec.Container.Image},
	}
	if p.install {
		needs.Images = append(needs.Images, st.imageOf(build.Operator), st.imageOf(build.Gateway))
	}
	return doctor.Examine(ctx, needs)
}
