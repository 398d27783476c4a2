package config

import (
	"errors"
	"fmt"
	"net/url"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/assay-project/assay/conformance/internal/lab"
	"github.com/assay-project/assay/conformance/internal/lab/engines"
	"github.com/assay-project/assay/conformance/internal/suites"
	"github.com/assay-project/assay/conformance/internal/suites/extended"
	"github.com/assay-project/assay/conformance/internal/suites/measure"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/reports"
)

const (
	mostReplicas = 64
	// longestNamespace leaves room in a label for the names of runtimes, which start with it.
	longestNamespace = 40
)

// problems collects every refusal, so that a user can fix them all at once.
type problems []error

func (p *problems) refuse(wrong bool, format string, args ...any) {
	if wrong {
		*p = append(*p, fmt.Errorf(format, args...))
	}
}

// refusals is nil if the options have valid values that fit together.
func (c Config) refusals() error {
	var p problems
	c.refuseValues(&p)
	c.refuseForCluster(&p)
	c.refuseForStack(&p)
	c.refuseForEngine(&p)
	c.refuseForMeasuring(&p)
	c.refuseForOffline(&p)
	c.refuseForParallelism(&p)
	c.refuseForLimit(&p)
	if c.Inject != "" {
		c.refuseForFault(&p)
	}
	if c.Host {
		c.refuseForHost(&p)
	}
	if c.Endpoint != "" {
		c.refuseForEndpoint(&p)
	}
	return errors.Join(p...)
}

func (c Config) refuseValues(p *problems) {
	const push, poll = workload.ScalerExternalPush, workload.ScalerMetricsAPI
	p.refuse(c.ScalerMode != "" && c.ScalerMode != push && c.ScalerMode != poll,
		"unknown scaler mode %q: the modes are %s, %s", c.Options.ScalerMode, push, poll)
	p.refuse(c.MaxReplicas < 0 || c.MaxReplicas > mostReplicas,
		"max-replicas is %d, expected 1 to %d", c.MaxReplicas, mostReplicas)
	p.refuse(c.LabDevices < 0 || c.LabDevices > mostReplicas,
		"lab-devices is %d, expected 1 to %d", c.LabDevices, mostReplicas)
	p.refuse(c.LabNodes < 0 || c.LabNodes > lab.MostNodes, "lab-nodes is %d, expected 1 to %d", c.LabNodes, lab.MostNodes)
	p.refuse(c.LabNodes > 1 && (c.NamesCluster() || c.Endpoint != ""),
		"lab-nodes is for the embedded lab; leave it out, or leave out -kubeconfig, -context and -endpoint")
	p.refuse(c.Cordon && !c.Chooses(extended.NodeDrain.ID),
		"only %s cordons a node; add -extended, or leave out -cordon", extended.NodeDrain.ID)
	if c.Namespace != "" {
		p.refuse(len(validation.IsDNS1123Label(c.Namespace)) > 0 || len(c.Namespace) > longestNamespace,
			"the namespace %q must be at most %d lower-case letters, digits and dashes", c.Namespace, longestNamespace)
	}
	if c.ImageMirror != "" {
		err := CheckMirror(c.ImageMirror)
		p.refuse(err != nil, "%w", err)
	}
	p.refuse(c.Extended && c.Level != reports.LevelScaleToZero,
		"extended checks build on the top level; add -level=%s", reports.LevelScaleToZero)
}

func (c Config) refuseForCluster(p *problems) {
	if !c.NamesCluster() {
		p.refuse(c.Implementation != "",
			"another implementation runs in a cluster of yours; name it with -kubeconfig or -context")
		p.refuse(c.OperatorImage+c.GatewayImage+c.StubImage != "", "the lab builds its own images; "+
			"operator-image, gateway-image and stub-image are for a named cluster, and candidate for the lab")
		return
	}
	p.refuse(c.Options.Level == "" && c.Stack.Reference,
		"a run on a named cluster needs a level, since the default level uses no cluster; add -level=%s",
		reports.LevelScaleToZero)
	p.refuse(c.Candidate != "",
		"candidate is for the embedded lab; on a named cluster use -operator-image and -gateway-image")
	p.refuse(c.KEDAImages != "", "keda-images is for the embedded lab; a named cluster has its own KEDA")
}

func (c Config) refuseForEngine(p *problems) {
	if c.RealEngine == nil {
		p.refuse(c.Engine != "" && (c.NamesCluster() && !c.Simulate || c.Endpoint != ""),
			"engine is for the embedded lab; to run the stub on a named cluster, use -simulate")
		p.refuse(c.EngineImage != "" && !c.RunsOwnEngine(), "%w", engines.ErrImageWithoutEngine)
		return
	}
	p.refuse(c.NamesCluster() || c.Endpoint != "",
		"engine is for the embedded lab; a named cluster runs the profile's engine, and an endpoint has its own")
	p.refuse(!c.Level.Includes(reports.LevelRuntime),
		"the level %s runs no engine; add -level=%s", c.Level, reports.LevelScaleToZero)
}

func (c Config) refuseForMeasuring(p *problems) {
	p.refuse(c.Samples < 1 || c.Samples > measure.MostSamples,
		"samples is %d, expected 1 to %d", c.Samples, measure.MostSamples)
	p.refuse(c.Options.Samples != 0 && !c.Measure, "samples says how much to measure; add -measure")
	p.refuse(c.Measure && !c.Level.Includes(reports.LevelRuntime),
		"the level %s runs no engine, so there is nothing to measure; add -level=%s or -level=%s",
		c.Level, reports.LevelRuntime, reports.LevelScaleToZero)
}

func (c Config) refuseForFault(p *problems) {
	fault, first := c.Fault, c.Fault.First()
	p.refuse(fault.Plugin != "" && (c.NamesCluster() || c.Endpoint != ""),
		"the fault %s is in the lab's device plugin or DRA driver; leave out -kubeconfig, -context and -endpoint",
		fault.Name)
	p.refuse(fault.NeedsStub && c.RealEngine != nil, "the fault %s needs the stub; leave out -engine", fault.Name)
	p.refuse(!c.Level.Includes(first.Level),
		"no check of the level %s could notice the fault %s; use -level=%s", c.Level, fault.Name, first.Level)
	p.refuse(suites.KindOf(first.ID) == suites.Extended && !c.Chooses(first.ID),
		"only %s could notice the fault %s; add -extended, or -only=%[1]s", first.ID, fault.Name)
}

func (c Config) refuseForHost(p *problems) {
	p.refuse(c.NamesCluster() || c.Endpoint != "" || c.Simulate,
		"host runs a cluster of its own on this machine's devices; leave out -kubeconfig, -context, -endpoint and -simulate")
	p.refuse(c.Options.Level == "",
		"a run with -host needs a level, since the default level uses no device; add -level=%s", reports.LevelScaleToZero)
	p.refuse(c.Inject != "", "faults are for simulated devices; leave out -inject or -host")
	p.refuse(c.SimulatedLimit != 0 && c.RunsOwnEngine(),
		"a run on hardware has the profile's limits; leave out -simulated-limit")
}

func (c Config) refuseForEndpoint(p *problems) {
	endpoint, err := url.Parse(c.Endpoint)
	valid := err == nil && endpoint.Host != "" && endpoint.User == nil &&
		(endpoint.Scheme == "http" || endpoint.Scheme == "https")
	p.refuse(!valid, "the endpoint must be a URL such as http://localhost:8000, without credentials; put a key in %s",
		EndpointKeyVariable)
	p.refuse(c.Level != reports.LevelRuntime,
		"an endpoint can show only the runtime level; add -level=%s", reports.LevelRuntime)
	p.refuse(c.Allocation != "", "Kubernetes gives an endpoint no devices; leave out -allocation")
	p.refuse(c.NamesCluster() || c.Simulate || c.Inject != "",
		"an endpoint needs no cluster; leave out -kubeconfig, -context, -simulate and -inject")
}
