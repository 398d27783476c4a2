package devices

import (
	"slices"
	"strings"
)

// ModelID returns the model's URI without its scheme, such as Qwen/Qwen2.5-0.5B-Instruct.
func (p *Profile) ModelID() string {
	_, id, _ := strings.Cut(p.Service.Spec.Model.Source.URI, "://")
	return id
}

// argument returns the value that the engine's flag was given last, or "".
func (p *Profile) argument(flag string) (value string) {
	args := slices.Concat(p.Runtime.Spec.Container.Args, p.Service.Spec.Runtime.ArgsOverride)
	for i, arg := range args {
		// vLLM reads an underscore in a flag's name as a dash.
		name, inline, joined := strings.Cut(arg, "=")
		if strings.ReplaceAll(name, "_", "-") != flag {
			continue
		}
		if joined {
			value = inline
		} else if i+1 < len(args) {
			value = args[i+1]
		}
	}
	return value
}
