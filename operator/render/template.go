package render

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/assay-project/assay/operator/api/v1alpha1"
)

const (
	pathField     = ".Model.Path"
	revisionField = ".Model.Revision"
)

var (
	placeholder = regexp.MustCompile(`\{\{ *([.A-Za-z]+) *\}\}`)
	plainWord   = regexp.MustCompile(`^([A-Za-z0-9/][A-Za-z0-9._/-]*)?$`)
)

// expander fills in templates. It keeps the first error, and notes which fields were used.
type expander struct {
	values map[string]string
	used   map[string]bool
	err    error
}

func (e *expander) one(template string) string {
	text := placeholder.ReplaceAllStringFunc(template, func(match string) string {
		field := strings.Trim(match, "{ }")
		value, known := e.values[field]
		if !known {
			return match
		}
		e.used[field] = true
		return value
	})
	if strings.Contains(text, "{{") && e.err == nil {
		e.err = fmt.Errorf("template %q: use only {{.Model.Path}}, {{.Model.Revision}}, {{.Service.Name}} and "+
			"{{.Service.Namespace}}", template)
	}
	return text
}

func (e *expander) all(templates []string) []string {
	var texts []string
	for _, template := range templates {
		texts = append(texts, e.one(template))
	}
	return texts
}

// expandTemplates sets the engine's command line and environment, and the download command. Values are plain words, so
// they stay text even in a runtime whose entrypoint is a shell.
func (p *plan) expandTemplates() error {
	revision := p.spec.Model.Source.Revision
	e := expander{used: map[string]bool{}, values: map[string]string{
		pathField: p.source.path, revisionField: revision, ".Service.Name": p.name, ".Service.Namespace": p.namespace,
	}}
	for field, value := range e.values {
		if !plainWord.MatchString(value) {
			return fmt.Errorf("%s is %q; use only letters, digits, dots, dashes, slashes and underscores", field, value)
		}
	}

	p.command = e.all(p.runtime.Container.Command)
	p.args = e.all(p.runtime.Container.Args)
	for _, v := range p.runtime.Container.Env {
		p.env = append(p.env, corev1.EnvVar{Name: v.Name, Value: e.one(v.Value), ValueFrom: v.ValueFrom})
	}
	p.passesModelPath = e.used[pathField]
	if revision != "" && !e.used[revisionField] {
		if !strings.EqualFold(p.runtime.Family, v1alpha1.FamilyVLLM) {
			return fmt.Errorf("the service pins a revision, but no argument or variable of this %s engine holds "+
				"{{.Model.Revision}}; add one", p.runtime.Family)
		}
		p.args = append(p.args, "--revision="+revision)
	}
	p.args = append(p.args, p.spec.Runtime.ArgsOverride...)
	p.fetchCommand = e.all(p.runtime.Prewarm.Command)
	return e.err
}

// commandLine is all that the engine is started with, apart from the image's own entrypoint.
func (p *plan) commandLine() []string { return slices.Concat(p.command, p.args) }
