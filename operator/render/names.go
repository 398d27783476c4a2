package render

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/assay-project/assay/operator/api/v1alpha1"
)

const servedNameFlag = "--served-model-name"

// unsureFlags may make an engine take other names. The family is vllm by default, so --model-path, which is SGLang's,
// and --alias, which is llama.cpp's, show an engine that is not what its runtime says.
var unsureFlags = []string{"--config", "--middleware", "--prompt-adapters", "--model-path", "--alias"}

// servedNames are those of vLLM's and SGLang's flag, or else of llama.cpp's, or else the model's path. The names of
// vLLM's adapters follow.
func (p *plan) servedNames() []string {
	names := p.valuesOf(servedNameFlag)
	if aliases := p.valuesOf("--alias"); names == nil && aliases != nil {
		names = strings.Split(aliases[0], ",")
	}
	if names == nil {
		names = []string{p.source.path}
	}
	for _, adapter := range p.valuesOf("--lora-modules") {
		var described struct{ Name string }
		if json.Unmarshal([]byte(adapter), &described) != nil {
			described.Name, _, _ = strings.Cut(adapter, "=")
		}
		names = append(names, described.Name)
	}
	return names
}

// valuesOf returns the values of the last use of a flag that has any, or nil.
func (p *plan) valuesOf(flag string) []string {
	words := p.commandLine()
	for i, word := range slices.Backward(words) {
		if flagOf(word) != flag {
			continue
		}
		if _, value, joined := strings.Cut(word, "="); joined {
			return []string{value}
		}
		values := words[i+1:]
		if end := slices.IndexFunc(values, func(s string) bool { return strings.HasPrefix(s, "-") }); end >= 0 {
			values = values[:end]
		}
		if len(values) > 0 {
			return values
		}
	}
	return nil
}

// refusesOtherNames reports whether the engine is sure to answer 404 to any name but the servedNames. A wrong yes
// would refuse a good request, and a wrong no only wakes the backend, so any doubt is a no.
func (p *plan) refusesOtherNames() bool {
	words := p.commandLine()
	return strings.EqualFold(p.runtime.Family, v1alpha1.FamilyVLLM) &&
		startsVLLM(p.command) &&
		slices.ContainsFunc(words, func(word string) bool { return flagOf(word) == servedNameFlag }) &&
		!slices.ContainsFunc(words, mayAddNames) &&
		!slices.ContainsFunc(p.env, variableMayAddNames)
}

// startsVLLM is true of the image's own entrypoint too. A shell or a script may pass other flags.
func startsVLLM(command []string) bool {
	return len(command) == 0 || path.Base(command[0]) == "vllm" ||
		len(command) > 2 && command[1] == "-m" && strings.HasPrefix(command[2], "vllm.")
}

func mayAddNames(word string) bool {
	flag := flagOf(word)
	switch {
	case strings.Contains(word, "$"): // kubelet or a shell fills it in
		return true
	case strings.Contains(word, " -"): // a command line for a shell
		return true
	case !strings.HasPrefix(flag, "--"):
		return false
	case flag == servedNameFlag:
		return strings.Contains(word, " ")
	case flag == "--model":
		return false
	}
	// vLLM takes any unambiguous beginning of a flag for the flag.
	begins := func(whole string) bool { return strings.HasPrefix(whole, flag) }
	return strings.Contains(flag, "lora") || begins("--enable-lora") || begins(servedNameFlag) ||
		slices.ContainsFunc(unsureFlags, begins)
}

func variableMayAddNames(v corev1.EnvVar) bool {
	return strings.Contains(v.Name, "LORA") || v.Name == "VLLM_SKIP_MODEL_NAME_VALIDATION"
}

// flagOf drops a value that is joined to a flag. vLLM reads underscores as dashes.
func flagOf(word string) string {
	flag, _, _ := strings.Cut(word, "=")
	return strings.ReplaceAll(flag, "_", "-")
}
