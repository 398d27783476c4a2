// Package template drives a stack that is described by a folder: stack.yaml, and a template for each object that the
// stack's users would apply. docs/validate/stacks.md has the format.
package template

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/assay-project/assay/conformance/internal/prose"
	"github.com/assay-project/assay/conformance/internal/stack"
)

// Description is stack.yaml.
type Description struct {
	Name  string `json:"name"`
	Title string `json:"title,omitempty"`
	// NeverRun marks a starting point that was written from a stack's docs.
	NeverRun bool `json:"neverRun,omitempty"`

	Backend Backend `json:"backend"`
	Address Address `json:"address"`
	// ReadyWhen are conditions of the service's objects that must all be true before it is sent a request.
	ReadyWhen []Condition `json:"readyWhen,omitempty"`

	CRDs         []string          `json:"crds,omitempty"`
	ControlPlane []stack.Component `json:"controlPlane"`
	// Install says how to get the CRDs and the control plane.
	Install string `json:"install,omitempty"`

	Features []string `json:"features,omitempty"`
	// Supplies names values that no template uses, because the stack is set up to give them to the pod itself.
	Supplies []string `json:"supplies,omitempty"`
}

// Backend says which pods run the engine.
type Backend struct {
	// Label is the one whose value on those pods is the service's name.
	Label     string `json:"label"`
	Container string `json:"container"`
	// Deployment names theirs, if the stack makes one with a name that can be foreseen.
	Deployment string `json:"deployment,omitempty"`
}

// Address is where a client sends its requests.
type Address struct {
	// Namespace is that of the Service. The default is the run's.
	Namespace string `json:"namespace,omitempty"`
	Service   string `json:"service"`
	Port      int32  `json:"port"`
	// Host is the value of the Host header, and Prefix comes before /v1 in the path.
	Host   string `json:"host,omitempty"`
	Prefix string `json:"prefix,omitempty"`
}

// Condition is an entry in the status.conditions of the service's objects of one kind.
type Condition struct {
	Kind string `json:"kind"`
	Type string `json:"type"`
}

// Features are those that can be judged from outside, and so the only ones that a stack.yaml can promise.
var Features = []stack.Feature{
	stack.FeaturePromptRelease, stack.FeaturePromptCancel, stack.FeatureSelectiveWake, stack.FeatureStreamErrors,
}

// takenRoles name other evidence of a run.
var takenRoles = []string{"engine", "backend", "gateway", "prewarm", "keda", "keda-adapter", "device-plugin"}

// check returns a mistake for each field that has one.
func (d Description) check(kinds []string) (mistakes []error) {
	valid := func(field, value string, complaints []string) {
		if value == "" {
			mistakes = append(mistakes, fmt.Errorf("%s is required", field))
		} else if len(complaints) > 0 {
			mistakes = append(mistakes, fmt.Errorf("%s is %.80q: %s", field, value, complaints[0]))
		}
	}
	require := func(holds bool, format string, args ...any) {
		if !holds {
			mistakes = append(mistakes, fmt.Errorf(format, args...))
		}
	}
	valid("name", d.Name, validation.IsDNS1123Label(d.Name))
	valid("backend.label", d.Backend.Label, validation.IsQualifiedName(d.Backend.Label))
	valid("backend.container", d.Backend.Container, validation.IsDNS1123Label(d.Backend.Container))
	require(d.Address.Port > 0 && d.Address.Port < 1<<16, "address.port is %d, expected 1 to 65535", d.Address.Port)
	for i, crd := range d.CRDs {
		valid(fmt.Sprintf("crds[%d]", i), crd, validation.IsDNS1123Subdomain(crd))
	}
	for i, condition := range d.ReadyWhen {
		require(slices.Contains(kinds, condition.Kind), "readyWhen[%d].kind is %.80q, but the templates make only %s",
			i, condition.Kind, prose.List(kinds))
		valid(fmt.Sprintf("readyWhen[%d].type", i), condition.Type, nil)
	}
	require(len(d.ControlPlane) > 0, "controlPlane is required, since a report names the version that was judged")
	roles := slices.Clone(takenRoles)
	for i, component := range d.ControlPlane {
		field := fmt.Sprintf("controlPlane[%d]", i)
		valid(field+".role", component.Role, validation.IsDNS1123Label(component.Role))
		require(!slices.Contains(roles, component.Role), "%s.role is %q, which is taken", field, component.Role)
		roles = append(roles, component.Role)
		valid(field+".selector", component.Selector, nil)
		_, err := labels.Parse(component.Selector)
		require(err == nil, "%s.selector: %w", field, err)
	}
	_, err := stack.ParseFeatures(d.Features, Features)
	require(err == nil, "features: %w", err)
	for i, name := range d.Supplies {
		require(isValue(name), "supplies[%d]: %w", i, unknownValue(name))
	}
	return mistakes
}

// location is where one service is found.
type location struct {
	Address
	deployment string
}

// locate fills the service's values into the fields that say where it is.
func (d Description) locate(given values) (location, error) {
	at := location{Address: d.Address, deployment: d.Backend.Deployment}
	at.Namespace, at.Host = cmp.Or(at.Namespace, "${namespace}"), cmp.Or(at.Host, "localhost")
	var mistakes []error
	fill := func(field string, text *string, complain func(string) []string) {
		filled, err := given.inText(*text)
		if complaints := complain(filled); err == nil && len(complaints) > 0 {
			err = fmt.Errorf("%.80q: %s", filled, complaints[0])
		}
		if err != nil {
			mistakes = append(mistakes, fmt.Errorf("%s: %s: %w", descriptionFile, field, err))
		}
		*text = filled
	}
	fill("address.namespace", &at.Namespace, validation.IsDNS1123Label)
	fill("address.service", &at.Service, validation.IsDNS1123Label)
	fill("address.host", &at.Host, validation.IsDNS1123Subdomain)
	fill("address.prefix", &at.Prefix, func(prefix string) []string {
		if plainPath.MatchString(prefix) {
			return nil
		}
		return []string{"expected a path such as /openai"}
	})
	if at.deployment != "" {
		fill("backend.deployment", &at.deployment, validation.IsDNS1123Subdomain)
	}
	return at, errors.Join(mistakes...)
}

var plainPath = regexp.MustCompile(`^(/[\w~-][\w.~-]*)*/?$`)
