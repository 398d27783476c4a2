package config

import (
	"flag"

	"k8s.io/client-go/util/homedir"

	"github.com/assay-project/assay/conformance/internal/harness/redact"
	"github.com/assay-project/assay/devices"
)

// Written is all that the user wrote for a run with this profile, for the redactor to review.
func (c Config) Written(profile *devices.Profile) redact.Input {
	input := redact.Input{
		Profile: profile, Documents: c.stackFiles, Names: []string{c.Stack.Name}, Home: homedir.HomeDir(),
	}
	input.Texts = append([]string{c.Endpoint, c.HubEndpoint}, c.Workarounds...)
	for _, component := range c.Stack.ControlPlane {
		input.Texts = append(input.Texts, component.Selector)
	}
	c.Endpoint, c.HubEndpoint, c.Workarounds = "", "", nil
	c.FlagSet().VisitAll(func(option *flag.Flag) { input.Names = append(input.Names, option.Value.String()) })
	return input
}
