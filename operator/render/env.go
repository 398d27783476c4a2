package render

import (
	"path"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// noGPUs goes to each container that holds no device. CUDA images ask for all GPUs, and NVIDIA's runtime grants them to
// a pod that requests none.
var noGPUs = corev1.EnvVar{Name: "NVIDIA_VISIBLE_DEVICES", Value: "void"}

// engineEnv points the hubs' clients at the cache and gives them their token. The runtime's own variables win.
func (p *plan) engineEnv() []corev1.EnvVar {
	env := []corev1.EnvVar{
		{Name: "HF_HOME", Value: path.Join(cacheDir, "huggingface")},
		{Name: "MODELSCOPE_CACHE", Value: path.Join(cacheDir, "modelscope")},
	}
	token := "HF_TOKEN"
	if p.source.kind == sourceModelScope {
		env = append(env, corev1.EnvVar{Name: "VLLM_USE_MODELSCOPE", Value: "true"})
		token = "MODELSCOPE_API_TOKEN"
	}
	env = slices.DeleteFunc(env, func(ours corev1.EnvVar) bool {
		return slices.ContainsFunc(p.env, func(theirs corev1.EnvVar) bool { return theirs.Name == ours.Name })
	})
	env = append(env, p.env...)
	if secret := p.spec.Model.Source.SecretRef; secret != nil && p.source.kind != sourceOCI {
		from := &corev1.EnvVarSource{SecretKeyRef: &corev1.SecretKeySelector{LocalObjectReference: *secret, Key: "token"}}
		env = withEnv(env, corev1.EnvVar{Name: token, ValueFrom: from})
	}
	return env
}

// withEnv replaces any variable of the same name.
func withEnv(env []corev1.EnvVar, v corev1.EnvVar) []corev1.EnvVar {
	return append(slices.DeleteFunc(env, func(old corev1.EnvVar) bool { return old.Name == v.Name }), v)
}
