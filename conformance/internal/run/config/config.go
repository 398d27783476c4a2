// Package config turns a user's options into a Config, and refuses every input that can be refused without a cluster.
package config

import (
	"cmp"
	"path/filepath"
	"strings"

	"k8s.io/client-go/util/homedir"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/harness/accuracy"
	"github.com/assay-project/assay/conformance/internal/lab/engines"
	"github.com/assay-project/assay/conformance/internal/run/weights"
	"github.com/assay-project/assay/conformance/internal/stack"
	"github.com/assay-project/assay/conformance/internal/suites"
	"github.com/assay-project/assay/conformance/internal/suites/measure"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/internal/hub"
	"github.com/assay-project/assay/reports"
)

// EndpointKeyVariable keeps the endpoint's bearer key out of the command line and the report.
const EndpointKeyVariable = "ASSAY_ENDPOINT_KEY"

// Config is a set of options that is valid, with their names parsed. It is handed around by value, and never changes.
// Where a field has the name of an option, such as Level, it is that option's parsed form.
type Config struct {
	Options
	Level      reports.Level
	Allocation devices.Allocation
	ScalerMode workload.ScalerMode
	Samples    int
	// Fault is the zero Fault unless one is injected.
	Fault suites.Fault
	Stack stack.Stack
	// stackFiles are the documents of a stack that is described by files, as JSON.
	stackFiles [][]byte
	// RealEngine is nil unless the lab runs one.
	RealEngine *engines.Real
	// Trusted is the reference that the options or the profile name, or nil.
	Trusted *accuracy.Reference
	// OwnWeights is the parsed form of Weights.
	OwnWeights weights.Source

	Plan
	Needs Needs
}

// Needs is what the chosen checks, and any measuring, need to have set up.
type Needs struct {
	// Cluster is false where only the reference operator's rendering, or an endpoint, is judged.
	Cluster bool
	// Stack is true if services are deployed.
	Stack bool
	// Devices is true if some pod is given accelerators.
	Devices bool
	// EnginePod is true if the engine runs in a plain pod.
	EnginePod bool
}

// Parse checks options, and chooses the checks. filter may be nil.
func Parse(options Options, filter *Filter) (Config, error) {
	c := Config{Options: options, Samples: cmp.Or(options.Samples, measure.DefaultSamples)}
	paths := []*string{
		&c.Device, &c.Out, &c.Key, &c.Kubeconfig, &c.Implementation, &c.Candidate, &c.EngineImage, &c.Reference,
		&c.Weights, &c.Options.Stack,
	}
	for _, path := range paths {
		*path = FromHome(*path)
	}
	if err := c.parseNames(); err != nil {
		return Config{}, err
	}
	if err := c.loadReference(); err != nil {
		return Config{}, err
	}
	plan, err := c.plan(filter)
	if err != nil {
		return Config{}, err
	}
	c.Plan = plan
	c.Needs = c.needs()
	return c, c.refusals()
}

func (c *Config) parseNames() (err error) {
	c.ScalerMode = workload.ScalerMode(strings.ToLower(strings.TrimSpace(c.Options.ScalerMode)))
	c.Level, err = reports.ParseLevel(cmp.Or(c.Options.Level, string(reports.LevelRendering)))
	if err != nil {
		return err
	}
	c.Allocation, err = devices.ParseAllocation(c.Options.Allocation)
	if err != nil {
		return err
	}
	if err := c.loadStack(); err != nil {
		return err
	}
	c.RealEngine, err = engines.Parse(c.Engine)
	if err != nil {
		return err
	}
	c.OwnWeights, err = weights.Parse(c.Weights)
	if err != nil {
		return err
	}
	if c.Inject != "" {
		c.Fault, err = suites.FindFault(c.Inject)
		if err != nil {
			return err
		}
		c.DevicesPerReplica = cmp.Or(c.DevicesPerReplica, c.Fault.DevicesPerReplica)
	}
	if c.HubEndpoint != "" {
		c.HubEndpoint, err = hub.ParseEndpoint(c.HubEndpoint)
	}
	return err
}

func (c Config) needs() Needs {
	var uses harness.Uses
	for _, check := range c.Chosen() {
		uses |= check.Uses
	}
	if c.Measure {
		uses |= measure.Uses(c.Level)
	}
	// From the integrated level up, the rendering checks also judge what the stack in the cluster made.
	// Another stack's rendering can be seen nowhere else.
	renderedInCluster := c.Level.Includes(reports.LevelIntegrated) || !c.Stack.Reference

	var needs Needs
	needs.EnginePod = uses.Any(harness.UsesEngine) && c.Endpoint == ""
	needs.Stack = uses.Any(harness.UsesMainService|harness.UsesOwnService) ||
		uses.Any(harness.UsesRendering) && renderedInCluster
	needs.Devices = needs.EnginePod || uses.Any(harness.UsesMainService|harness.UsesOwnDevice)
	needs.Cluster = needs.EnginePod || needs.Stack
	return needs
}

// NamesCluster reports whether the user named a cluster. The current kube-context is never used without that.
func (c Config) NamesCluster() bool { return c.Kubeconfig != "" || c.Context != "" }

// RunsOwnEngine reports whether the lab runs the profile's own engine, on this machine's devices.
func (c Config) RunsOwnEngine() bool { return c.Host && c.Engine == "" }

// FromHome expands a leading ~/, which no shell does in a file or after an equals sign.
func FromHome(path string) string {
	if below, found := strings.CutPrefix(path, "~/"); found {
		return filepath.Join(homedir.HomeDir(), below)
	}
	return path
}
