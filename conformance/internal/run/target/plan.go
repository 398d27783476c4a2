package target

import (
	"context"
	"fmt"
	"slices"

	"github.com/assay-project/assay/conformance/internal/harness/allocation"
	"github.com/assay-project/assay/conformance/internal/harness/redact"
	"github.com/assay-project/assay/conformance/internal/prose"
	"github.com/assay-project/assay/conformance/internal/release/build"
	"github.com/assay-project/assay/conformance/internal/run/doctor"
	"github.com/assay-project/assay/conformance/internal/run/imagefacts"
	"github.com/assay-project/assay/conformance/internal/run/tenancy"
	"github.com/assay-project/assay/conformance/internal/run/weights"
	"github.com/assay-project/assay/conformance/internal/suites"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/reports"
)

// plan is what a cluster lacks for a run, and the profile as it will run there.
type plan struct {
	profile *devices.Profile
	// pinnedTo is the hostname of the node that the run keeps to, if it keeps to one.
	pinnedTo string
	// simulateOn is the node that needs the simulated plugin, if one does.
	simulateOn string
	// install is true if the cluster has no operator.
	install bool
	// preflight is true if the run looks at its node before it starts anything else there.
	preflight bool
	// published is what DRA drivers offer there.
	published published
	// kept is set if the run takes over an earlier run's namespace.
	kept *tenancy.Kept
	// pullSecrets are those of the profile's service.
	pullSecrets tenancy.PullSecrets
	// supply is set if the run loads a pvc:// model. helperImage is set if the model is from no hub.
	supply      weights.Supply
	helperImage string
}

// plan looks at the cluster, and changes nothing.
func (c *cluster) plan(ctx context.Context) (p plan, err error) {
	nodes, err := listNodes(ctx, c.connection)
	if err != nil {
		return p, err
	}
	p.published, err = listPublished(ctx, c.connection)
	if err != nil {
		return p, err
	}
	p.supply, err = c.findSupply(ctx)
	if err != nil {
		return p, err
	}
	reached := reachedBy(p.supply, nodes)
	switch {
	case c.inLab != nil:
		p.profile = c.inLab
	case c.simulated:
		p.profile, p.simulateOn, err = c.planSimulation(ctx, reached, p.published)
	default:
		p.profile = c.profile.Declared
	}
	if err != nil {
		return p, err
	}
	if c.simulated {
		p.profile = withTimeToRun(c.config, p.profile)
	}
	if !c.config.Stack.Prewarms && c.profile.cache.Prewarm {
		p.profile = withTimeToDownload(p.profile)
	}
	secrets := workload.Main(p.profile).Secrets()
	if len(secrets) > 0 && c.config.SecretsFrom == "" {
		return p, fmt.Errorf("the profile names the Secrets %s, and the run's namespace is its own; "+
			"say where they are with -secrets-from NAMESPACE", prose.List(secrets))
	}
	p.pullSecrets, err = c.pullSecrets(ctx, p.profile)
	if err != nil {
		return p, err
	}
	p.helperImage, err = c.helperImage(ctx, p)
	if err != nil {
		return p, err
	}

	if c.config.Namespace != "" {
		p.kept, err = tenancy.FindKept(ctx, c.connection, c.config.Namespace)
		if err != nil {
			return p, err
		}
	}
	if p.supply != nil && p.supply.OnOneNode() {
		p.pinnedTo, err = c.chooseNodeForWeights(ctx, p, reached)
	} else {
		p.pinnedTo, err = c.chooseNode(ctx, p, nodes)
	}
	if err != nil {
		return p, err
	}
	p.profile = pinTo(p.profile, p.pinnedTo)
	p.preflight, err = c.needsPreflight(ctx, p, nodes)
	if err != nil {
		return p, err
	}

	if c.config.Needs.Stack && !c.config.Stack.FromFiles() {
		p.install, err = c.planOperator(ctx)
	}
	return p, err
}

// needs is what the doctor is told.
func (c *cluster) needs(ctx context.Context, p plan, redactor *redact.Redactor) doctor.Needs {
	m := workload.Main(p.profile)
	needs := doctor.Needs{
		Cluster:     c.connection,
		Allocator:   allocation.For(c.connection, p.profile),
		Namespace:   c.config.Namespace,
		Spec:        m,
		Identity:    p.profile.Identity,
		Service:     c.config.Needs.Stack,
		Stack:       c.config.Stack,
		Install:     p.install,
		Simulate:    p.simulateOn != "",
		Extended:    c.config.HasStage(suites.Extended),
		Cordon:      c.config.Cordon,
		CopySecrets: len(m.Secrets()) > 0,
		Devices:     c.config.Needs.Devices && p.simulateOn == "",
		Simulated:   c.simulated,
		InLab:       c.inLab != nil,
		ScalesOut:   c.config.Chooses(reports.CheckScaleOut),
		Registries:  imagefacts.ForCluster(ctx, c.connection, redactor),
		Images:      append([]string{m.Image()}, c.ownImages(p)...),
	}
	if p.kept != nil {
		needs.KeptNamespace = p.kept.Name
	}
	c.addWeightsNeeds(&needs, p)
	needs.Registries.AddPullSecrets(p.pullSecrets...)
	return needs
}

// ownImages are those of Assay's that the nodes will have to pull.
func (c *cluster) ownImages(p plan) (images []string) {
	if p.install {
		images = append(images, c.config.ImageOf(build.Gateway), c.config.ImageOf(build.Operator))
	}
	if p.helperImage != "" && (c.config.Needs.Devices || p.supply != nil) {
		images = append(images, p.helperImage)
	}
	return slices.Compact(images)
}
