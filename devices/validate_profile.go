package devices

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/assay-project/assay/stub/simulation"
)

func (m *mistakes) profile(p *Profile) {
	m.require(len(validation.IsDNS1123Label(p.Name)) == 0, "name", "expected letters, digits and dashes, got %q", p.Name)
	m.require(p.DerivedFrom == "" || len(validation.IsDNS1123Label(p.DerivedFrom)) == 0,
		"derivedFrom", "expected a profile's name, got %q", p.DerivedFrom)
	m.require(p.Match.Product != nil && !p.Match.product("") && !p.Match.product("any other product"), "match.product",
		"expected a pattern that matches this product and not every name")
	m.require(p.Match.MaxMemoryMiB == 0 || p.Match.MaxMemoryMiB >= p.Match.MinMemoryMiB, "match.maxMemoryMiB",
		"is below minMemoryMiB")
	for key, pattern := range p.Match.Labels {
		m.require(pattern != nil, "match.labels."+key, "expected a pattern; '^$' asks that the label be absent")
	}
	m.knownAnswer(p.KnownAnswer)
	m.require(p.LongStream.Prompt != "", "longStream.prompt", "required")
	m.require(p.LongStream.Tokens > 0, "longStream.tokens", "expected 1 or more, got %d", p.LongStream.Tokens)
	contextLength := p.Family().Flags.ContextLength[0]
	if limit, err := strconv.Atoi(p.argument(contextLength)); err == nil {
		m.require(p.LongStream.Tokens+len(p.LongStream.Prompt)+chatTemplateTokens <= limit,
			"longStream.tokens", "%d and the prompt do not fit in %s %d", p.LongStream.Tokens, contextLength, limit)
	}
	l := p.Limits
	names := []string{"ready", "prewarm", "coldStart", "scaleOut", "scaleDown", "request", "drain"}
	for i, limit := range []metav1.Duration{l.Ready, l.Prewarm, l.ColdStart, l.ScaleOut, l.ScaleDown, l.Request, l.Drain} {
		m.require(limit.Duration > 0, "limits."+names[i], "required: a duration such as 90s or 10m")
	}
	m.require(l.Exit.Duration >= 0, "limits.exit", "expected a duration such as 30s, got %s", l.Exit.Duration)
	m.within("tool", p.Tool.Validate())
	m.within("identity", p.Identity.Validate())
	if files := p.Inspection.DeviceFiles; files != nil {
		m.require(!slices.ContainsFunc([]string{"/dev/null", "/dev/urandom", "/dev/pts/0"}, files.MatchString),
			"inspection.deviceFiles", "expected a pattern that matches only the accelerator's files, not those of every pod")
	}
	m.pods("pluginPods", p.PluginPods)
	m.dra(p)
	m.host(p.Host)
	m.engine(p)
}

func (m *mistakes) pods(field string, all []PluginPods) {
	for i, pods := range all {
		selector, err := labels.Parse(pods.Selector)
		m.require(err == nil && !selector.Empty(), fmt.Sprintf("%s[%d].selector", field, i),
			"expected a label selector such as app=plugin, got %q", pods.Selector)
		m.require(pods.Container != "", fmt.Sprintf("%s[%d].container", field, i), "required")
	}
}

// chatTemplateTokens is room for what a chat template adds to a prompt.
const chatTemplateTokens = 64

func (m *mistakes) knownAnswer(known KnownAnswer) {
	m.require(strings.TrimSpace(known.Prompt) != "", "knownAnswer.prompt", "required")
	m.require(len(known.Answers) > 0, "knownAnswer.answers", "required: the words that a right answer holds")
	m.require(known.MaxTokens > 0, "knownAnswer.maxTokens", "expected 1 or more, got %d", known.MaxTokens)
	for i, answer := range known.Answers {
		field, wanted := fmt.Sprintf("knownAnswer.answers[%d]", i), words(answer)
		m.require(wanted != "", field, "%q has no letter or digit, so no output would pass", answer)
		m.require(wanted == "" || !strings.Contains(words(known.Prompt), wanted), field,
			"%q is part of the prompt, so an echo would pass", answer)
	}
}

// words drops the letter case and the punctuation, as the judge of an answer does.
func words(text string) string {
	between := func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) }
	return strings.Join(strings.FieldsFunc(strings.ToLower(text), between), " ")
}

func (m *mistakes) simulation(p *Profile) {
	s := p.Simulation
	if p.Match.Product != nil {
		m.require(p.Match.product(s.Hardware.Product), "simulation.hardware.product",
			"expected a product that match.product matches, got %q", s.Hardware.Product)
		m.require(!p.Match.product(s.Hardware.WrongProduct),
			"simulation.hardware.wrongProduct", "expected a product that match.product refuses, got %q", s.Hardware.WrongProduct)
	}
	node, err := simulation.NewNode(simulation.Config{Resource: "any", Count: 2, Hardware: s.Hardware})
	if err == nil && s.Hardware.ShareID != "" {
		_, err = simulation.NewNode(simulation.Config{
			Resource: "any", Count: 2, Hardware: s.Hardware, Fault: simulation.SharedDevice,
		})
	}
	m.within("simulation.hardware", err)
	if err == nil && p.Identity.DRADriver != "" {
		m.simulatedDriver(p)
	}
	if len(m.all) == 0 { // a mistake in the tool or the match would only show here again
		err := p.readsSimulated(node)
		m.require(err == nil, "simulation.hardware.toolOutput", "expected what the profile's tool and match accept: %v", err)
	}
	if node != nil && s.Hardware.DeviceFile != "" {
		file := node.Allocation(node.IDs()).Devices[0].File
		m.require(len(p.Inspection.Files([]byte(file))) == 1,
			"simulation.hardware.deviceFile", "expected a path that inspection.deviceFiles matches, got %s", file)
	}
	if s.Taint != nil {
		m.require(s.Taint.Key != "" && s.Taint.Effect != "", "simulation.taint", "key and effect are required")
		keyword(m, "simulation.taint.effect", s.Taint.Effect, taintEffects...)
	}
	for i, file := range s.HostFiles {
		field := fmt.Sprintf("simulation.hostFiles[%d]", i)
		inDriverFolder := slices.ContainsFunc([]string{"/etc/", "/usr/local/"}, func(dir string) bool {
			return strings.HasPrefix(file.Path, dir)
		})
		m.require(inDriverFolder && path.Clean(file.Path) == file.Path, field+".path",
			"expected a clean path under /etc or /usr/local, got %q", file.Path)
		m.require(!file.Stub || file.Content == "", field, "set content or stub, not both")
	}
}

// readsSimulated judges what the simulated tool prints in a container that has one of node's devices.
func (p *Profile) readsSimulated(node *simulation.Node) error {
	env, err := node.Environment(node.IDs()[:1])
	if err != nil {
		return err
	}
	seen, err := p.Tool.Parse([]byte(simulation.Mark + "\n" + env[simulation.EnvToolOutput]))
	if err != nil {
		return err
	}
	return p.CheckInventory(seen)
}
