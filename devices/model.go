package devices

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// ModelID returns the model's URI without its scheme, such as Qwen/Qwen2.5-0.5B-Instruct.
func (p *Profile) ModelID() string {
	_, id, _ := strings.Cut(p.Service.Spec.Model.Source.URI, "://")
	return id
}

var placeholder = regexp.MustCompile(`\{\{-?\s*\.(\w+\.\w+)\s*-?\}\}`)

// ServedModel returns the model name that requests must use, given the Service's present name and namespace:
// the value of --served-model-name, or else the model's ID.
func (p *Profile) ServedModel() string {
	values := map[string]string{"Service.Name": p.Service.Name, "Service.Namespace": p.Service.Namespace, "Model.Path": p.ModelID()}
	return placeholder.ReplaceAllStringFunc(cmp.Or(p.argument("--served-model-name"), p.ModelID()), func(text string) string {
		return values[placeholder.FindStringSubmatch(text)[1]]
	})
}

// argument returns the value that the engine's flag was given last, or "".
func (p *Profile) argument(flag string) (value string) {
	args := slices.Concat(p.Runtime.Spec.Container.Args, p.Service.Spec.Runtime.ArgsOverride)
	for i, arg := range args {
		if inline, ok := strings.CutPrefix(arg, flag+"="); ok {
			value = inline
		} else if arg == flag && i+1 < len(args) {
			value = args[i+1]
		}
	}
	return value
}
