package devices

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"

	hardwarev1 "github.com/assay-project/assay/operator/api/hardware/v1"
	"github.com/assay-project/assay/operator/api/v1alpha1"
	"github.com/assay-project/assay/stub/simulation"
)

// mistakes collects what is wrong with one file.
type mistakes struct {
	file string
	all  []error
}

func (m *mistakes) require(ok bool, field, format string, args ...any) {
	if !ok {
		m.all = append(m.all, fmt.Errorf("%s: %s: %s", m.file, field, fmt.Sprintf(format, args...)))
	}
}

// within records an error that starts with the name of a field of parent.
func (m *mistakes) within(parent string, err error) {
	if err != nil {
		m.all = append(m.all, fmt.Errorf("%s: %s.%w", m.file, parent, err))
	}
}

func (m *mistakes) object(got metav1.TypeMeta, name, apiVersion, kind string) {
	m.require(got.APIVersion == apiVersion, "apiVersion", "expected %s, got %q", apiVersion, got.APIVersion)
	m.require(got.Kind == kind, "kind", "expected %s, got %q", kind, got.Kind)
	m.require(len(validation.IsDNS1123Subdomain(name)) == 0, "metadata.name", "expected lower-case letters, digits and dashes, got %q", name)
}

func validate(p *Profile, f folder) error {
	m := &mistakes{file: f.path(profileFile)}
	m.profile(p)
	if p.Simulation != nil {
		m.simulation(p)
	}
	m.file = f.path(runtimeFile)
	runtime := p.Runtime.Spec
	m.object(p.Runtime.TypeMeta, p.Runtime.Name, v1alpha1.GroupVersion.String(), "InferenceRuntime")
	m.require(runtime.Vendor != "", "spec.vendor", "required")
	m.require(runtime.Container.Image != "", "spec.container.image", "required")
	m.require(p.Resource() != "" || runtime.Accelerator.DeviceClassName != "", "spec.accelerator.resourceName", "required, unless deviceClassName is set")

	m.file = f.path(serviceFile)
	service := p.Service.Spec
	m.object(p.Service.TypeMeta, p.Service.Name, v1alpha1.GroupVersion.String(), "LLMService")
	m.require(strings.Contains(service.Model.Source.URI, "://"), "spec.model.source.uri", "expected a URI such as hf://org/name, got %q", service.Model.Source.URI)
	m.require(service.Runtime.Name == p.Runtime.Name, "spec.runtime.name", "expected %q, the name in %s, got %q", p.Runtime.Name, runtimeFile, service.Runtime.Name)
	m.require(service.Scaling.Min == 0, "spec.scaling.min", "expected 0, since the suite tests scale to zero, got %d", service.Scaling.Min)

	if hardware := p.HardwareProfile; hardware != nil {
		m.file = f.path(hardwareFile)
		m.object(hardware.TypeMeta, hardware.Name, hardwarev1.GroupVersion.String(), "HardwareProfile")
	}
	return errors.Join(m.all...)
}

func (m *mistakes) profile(p *Profile) {
	m.require(len(validation.IsDNS1123Label(p.Name)) == 0, "name", "expected letters, digits and dashes, got %q", p.Name)
	m.require(p.Match.Product != nil && !p.Match.Product.MatchString(""), "match.product", "expected a pattern that matches this product and not every name")
	m.require(p.Match.MaxMemoryMiB == 0 || p.Match.MaxMemoryMiB >= p.Match.MinMemoryMiB, "match.maxMemoryMiB", "is below minMemoryMiB")
	for key, pattern := range p.Match.Labels {
		m.require(pattern != nil, "match.labels."+key, "expected a pattern; '^$' asks that the label be absent")
	}
	known := p.KnownAnswer
	m.require(strings.TrimSpace(known.Prompt) != "", "knownAnswer.prompt", "required")
	m.require(len(known.Answers) > 0, "knownAnswer.answers", "required: the words that a right answer holds")
	m.require(known.MaxTokens > 0, "knownAnswer.maxTokens", "expected 1 or more, got %d", known.MaxTokens)
	for i, answer := range known.Answers {
		m.require(!strings.Contains(strings.ToLower(known.Prompt), strings.ToLower(strings.TrimSpace(answer))),
			fmt.Sprintf("knownAnswer.answers[%d]", i), "%q is part of the prompt, so an echo would pass", answer)
	}
	m.require(p.LongStream.Prompt != "", "longStream.prompt", "required")
	m.require(p.LongStream.Tokens > 0, "longStream.tokens", "expected 1 or more, got %d", p.LongStream.Tokens)
	if limit, err := strconv.Atoi(p.argument("--max-model-len")); err == nil {
		m.require(p.LongStream.Tokens+len(p.LongStream.Prompt)+chatTemplateTokens <= limit,
			"longStream.tokens", "%d and the prompt do not fit in --max-model-len %d", p.LongStream.Tokens, limit)
	}
	l := p.Limits
	names := []string{"ready", "prewarm", "coldStart", "scaleOut", "scaleDown", "request", "drain"}
	for i, limit := range []metav1.Duration{l.Ready, l.Prewarm, l.ColdStart, l.ScaleOut, l.ScaleDown, l.Request, l.Drain} {
		m.require(limit.Duration > 0, "limits."+names[i], "required: a duration such as 90s or 10m")
	}
	m.within("tool", p.Tool.Validate())
	m.within("identity", p.Identity.Validate())
	for i, pods := range p.PluginPods {
		selector, err := labels.Parse(pods.Selector)
		m.require(err == nil && !selector.Empty(), fmt.Sprintf("pluginPods[%d].selector", i), "expected a label selector such as app=plugin, got %q", pods.Selector)
		m.require(pods.Container != "", fmt.Sprintf("pluginPods[%d].container", i), "required")
	}
}

// chatTemplateTokens is room for what a chat template adds to a prompt.
const chatTemplateTokens = 64

func (m *mistakes) simulation(p *Profile) {
	s := p.Simulation
	if p.Match.Product != nil {
		m.require(p.Match.product(s.Hardware.Product), "simulation.hardware.product", "%q does not match match.product", s.Hardware.Product)
		m.require(s.Hardware.WrongProduct != "" && !p.Match.product(s.Hardware.WrongProduct),
			"simulation.hardware.wrongProduct", "expected a product that match.product refuses, got %q", s.Hardware.WrongProduct)
	}
	for _, fault := range []simulation.Fault{"", simulation.SharedDevice} {
		if _, err := simulation.NewNode(simulation.Config{Resource: "any", Count: 2, Fault: fault, Hardware: s.Hardware}); err != nil {
			m.within("simulation.hardware", err)
			break
		}
	}
	if s.Taint != nil {
		m.require(s.Taint.Key != "" && s.Taint.Effect != "", "simulation.taint", "key and effect are required")
	}
	for i, file := range s.HostFiles {
		field := fmt.Sprintf("simulation.hostFiles[%d]", i)
		inDriverFolder := slices.ContainsFunc([]string{"/etc/", "/usr/local/"}, func(dir string) bool { return strings.HasPrefix(file.Path, dir) })
		m.require(inDriverFolder && path.Clean(file.Path) == file.Path, field+".path", "expected a clean path under /etc or /usr/local, got %q", file.Path)
		m.require(!file.Stub || file.Content == "", field, "set content or stub, not both")
	}
}
