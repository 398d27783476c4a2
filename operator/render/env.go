package render

import (
	"path"
	"slices"
	"strings"
	"unicode"

	corev1 "k8s.io/api/core/v1"

	"github.com/assay-project/assay/internal/family"
	"github.com/assay-project/assay/operator/api/v1alpha1"
)

// noGPUs goes to each container that holds no device. CUDA images ask for all GPUs, and NVIDIA's runtime grants them to
// a pod that requests none.
var noGPUs = corev1.EnvVar{Name: "NVIDIA_VISIBLE_DEVICES", Value: "void"}

// noTorchBackends goes to the prewarm Job. ModelScope's client imports torch, which loads a vendor's backend such as
// torch_npu, which crashes without the driver that only the engine's pod has.
var noTorchBackends = corev1.EnvVar{Name: "TORCH_DEVICE_BACKEND_AUTOLOAD", Value: "0"}

// engineEnv is the same in every pod, as it has to be: vLLM keys its compile cache on its environment.
func (p *plan) engineEnv() []corev1.EnvVar {
	var env []corev1.EnvVar
	if p.keepsCompileCaches() {
		for _, name := range family.Named(p.runtime.Family).Caches {
			env = append(env, corev1.EnvVar{Name: name, Value: path.Join(compileDir, compilerOf(name))})
		}
	}
	if p.startsOffline() {
		// vLLM honours this for ModelScope too. Without it, vLLM asks the hub even for weights that it has.
		env = append(env, corev1.EnvVar{Name: "HF_HUB_OFFLINE", Value: "1"})
	}
	return p.hubEnv(env...)
}

// compilerOf names a cache's folder after its variable: vllm for VLLM_CACHE_ROOT, inductor for TORCHINDUCTOR_CACHE_DIR.
func compilerOf(variable string) string {
	compiler, _, _ := strings.Cut(strings.ToLower(variable), "_")
	return strings.TrimPrefix(compiler, "torch")
}

// keepsCompileCaches is false where the cache does not last, or where an engine that is not root may be unable to
// write to it and has had no need to. Replicas share the caches, which the compilers build for several processes.
func (p *plan) keepsCompileCaches() bool {
	switch {
	case p.spec.Cache.Strategy == v1alpha1.CacheNone, p.source.kind == sourcePVC:
		return false
	case p.source.kind == sourceOCI:
		return p.cacheIsClaim()
	}
	return true
}

// otherDownloads are the flags with which vLLM may load more from a hub than the model that was prewarmed.
var otherDownloads = []string{
	"--tokenizer", "--tokenizer-revision", "--hf-config-path", "--code-revision", "--trust-remote-code", "--download-dir",
	"--speculative-config", "--speculative-model", "--spec-model", "--enable-lora", "--lora-modules", "--config",
}

// startsOffline reports whether all that the engine loads is in the cache before any backend starts.
// A HostPath cache does not count, since the Job fills it on one node only.
func (p *plan) startsOffline() bool {
	if !p.prewarms() || !p.cacheIsClaim() || p.source.kind == sourceOCI {
		return false
	}
	// Flags may also stand inside one argument, for an entrypoint that is a shell.
	line := strings.Join(p.commandLine(), " ")
	words := strings.FieldsFunc(line, func(c rune) bool { return c == '=' || unicode.IsSpace(c) })
	for i, word := range words {
		flag, _, _ := strings.Cut(strings.ReplaceAll(word, "_", "-"), ".")
		otherRevision := flag == "--revision" && i+1 < len(words) && words[i+1] != p.spec.Model.Source.Revision
		if otherRevision || slices.Contains(otherDownloads, flag) {
			return false
		}
	}
	return p.passesModelPath
}

// hubEnv points the hubs' clients at the cache and gives them their token. The variables of the runtime and of the
// service win, over more too.
func (p *plan) hubEnv(more ...corev1.EnvVar) []corev1.EnvVar {
	env := []corev1.EnvVar{
		{Name: "HF_HOME", Value: path.Join(cacheDir, "huggingface")},
		{Name: "MODELSCOPE_CACHE", Value: path.Join(cacheDir, "modelscope")},
	}
	env = append(env, more...)
	if p.source.kind == sourceModelScope {
		env = append(env, corev1.EnvVar{Name: family.Named(p.runtime.Family).ModelScope, Value: "true"})
	}
	env = slices.DeleteFunc(env, func(ours corev1.EnvVar) bool {
		return slices.ContainsFunc(p.env, func(theirs corev1.EnvVar) bool { return theirs.Name == ours.Name })
	})
	env = append(env, p.env...)
	if token, set := p.hubToken(); set {
		env = withEnv(env, token)
	}
	return env
}

// hubToken is the variable that holds the service's token for its hub, if it names one.
func (p *plan) hubToken() (token corev1.EnvVar, set bool) {
	secret := p.spec.Model.Source.SecretRef
	if secret == nil || p.source.kind == sourceOCI {
		return token, false
	}
	token.Name = "HF_TOKEN"
	if p.source.kind == sourceModelScope {
		token.Name = "MODELSCOPE_API_TOKEN"
	}
	key := &corev1.SecretKeySelector{LocalObjectReference: *secret, Key: "token"}
	token.ValueFrom = &corev1.EnvVarSource{SecretKeyRef: key}
	return token, true
}

// withEnv replaces any variable of the same name.
func withEnv(env []corev1.EnvVar, v corev1.EnvVar) []corev1.EnvVar {
	return append(slices.DeleteFunc(env, func(old corev1.EnvVar) bool { return old.Name == v.Name }), v)
}
