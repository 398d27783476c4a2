package devices

import (
	"cmp"
	"fmt"
	"net"
	"slices"
	"strings"

	"github.com/assay-project/assay/internal/family"
	"github.com/assay-project/assay/operator/api/v1alpha1"
)

// FamilyName is what the runtime calls its kind of engine.
func (p *Profile) FamilyName() string { return cmp.Or(p.Runtime.Spec.Family, v1alpha1.FamilyVLLM) }

// Family describes the engine: as the profile does, or else as the built-in family that the runtime names.
func (p *Profile) Family() family.Family {
	if p.Engine != nil {
		return p.Engine.WithDefaults()
	}
	return family.Named(p.FamilyName())
}

// engine keeps a profile from replacing what is built in, by which it could ask less of a well-known engine.
func (m *mistakes) engine(p *Profile) {
	if p.Engine == nil {
		return
	}
	m.require(family.Named(p.FamilyName()).Owner == "", "engine", "the family %s is built in; remove this section, "+
		"or give your engine's name as spec.family in %s", p.FamilyName(), runtimeFile)
	for _, mistake := range p.Engine.Mistakes() {
		m.within("engine", mistake)
	}
}

// unknownFamily is empty if the engine's family is built in or described.
func (p *Profile) unknownFamily() string {
	if p.Family().Owner != "" {
		return ""
	}
	return fmt.Sprintf("the family %s is none of %s, so its engine may earn no hardware claim; describe it under "+
		"`engine` in %s", p.FamilyName(), strings.Join(family.Names(), ", "), profileFile)
}

// WhyUnreachable says why, by the engine's arguments, nothing outside its pod would reach it. It is empty if all is
// well. It is no proof, since a script in the image may add arguments.
func (p *Profile) WhyUnreachable() string {
	f := p.Family()
	host := cmp.Or(p.argument("--host"), f.Listen.Host)
	if host == "localhost" || net.ParseIP(host).IsLoopback() {
		return fmt.Sprintf("%s listens only on %s, where no probe or gateway reaches it; give it --host=0.0.0.0",
			p.FamilyName(), host)
	}
	port := cmp.Or(p.Runtime.Spec.Container.Port.ContainerPort, family.Default().Listen.Port)
	if f.Owner != "" && p.argument("--port") == "" && port != f.Listen.Port {
		return fmt.Sprintf("%s listens only on port %d, but containerPort is %d; make the two agree",
			p.FamilyName(), f.Listen.Port, port)
	}
	return ""
}

// WhyNoMetrics is like WhyUnreachable, for the page of metrics that the checks of scaling read.
func (p *Profile) WhyNoMetrics() string {
	env := map[string]string{}
	for _, variable := range p.Runtime.Spec.Container.Env {
		env[variable.Name] = variable.Value
	}
	for _, variable := range p.Service.Spec.Env {
		env[variable.Name] = variable.Value
	}
	metrics := p.Family().Metrics
	if metrics.Enabled(p.arguments(), func(name string) string { return env[name] }) {
		return ""
	}
	return fmt.Sprintf("%s serves metrics only with %s; add that to the engine's container",
		p.FamilyName(), metrics.EnabledBy[0])
}

// arguments are the runtime's, and then the service's.
func (p *Profile) arguments() []string {
	return slices.Concat(p.Runtime.Spec.Container.Args, p.Service.Spec.Runtime.ArgsOverride)
}
