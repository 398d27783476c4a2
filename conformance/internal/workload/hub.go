package workload

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/assay-project/assay/internal/family"
	"github.com/assay-project/assay/internal/hub"
)

// Hub returns the hub that the model comes from, and the mirror of it that the runtime names, if any.
// fromHub is false for a model in a claim or an image.
func (m Spec) Hub() (kind hub.Kind, mirror string, fromHub bool) {
	kind, fromHub = hub.KindOf(m.Service.Spec.Model.Source.URI)
	mirror = kind.Mirror(func(name string) string { return EnvValue(m.Env(), name) })
	return kind, mirror, fromHub
}

// Variable finds a variable by its name. As in a container, the last of that name counts.
func Variable(env []corev1.EnvVar, name string) (variable corev1.EnvVar, set bool) {
	for _, variable := range slices.Backward(env) {
		if variable.Name == name {
			return variable, true
		}
	}
	return corev1.EnvVar{}, false
}

// EnvValue returns a variable's value, or "" if it is not set.
func EnvValue(env []corev1.EnvVar, name string) string {
	variable, _ := Variable(env, name)
	return variable.Value
}

// hubEnv tells the engine which hub to fetch from, and where to.
func (m Spec) hubEnv() []corev1.EnvVar {
	source := m.Service.Spec.Model.Source
	env := []corev1.EnvVar{
		{Name: "HF_HOME", Value: CacheDir + "/huggingface"}, {Name: "MODELSCOPE_CACHE", Value: CacheDir + "/modelscope"},
	}
	if kind, _ := hub.KindOf(source.URI); kind == hub.ModelScope {
		env = append(env, corev1.EnvVar{Name: family.Named(m.Runtime.Spec.Family).ModelScope, Value: "true"})
	}
	return env
}

// TokenEnv gives the engine the service's token for its hub, if the service names one.
func (m Spec) TokenEnv() []corev1.EnvVar {
	source := m.Service.Spec.Model.Source
	kind, fromHub := hub.KindOf(source.URI)
	if source.SecretRef == nil || !fromHub {
		return nil
	}
	name := "HF_TOKEN"
	if kind == hub.ModelScope {
		name = "MODELSCOPE_API_TOKEN"
	}
	secret := &corev1.SecretKeySelector{LocalObjectReference: *source.SecretRef, Key: "token"}
	return []corev1.EnvVar{{Name: name, ValueFrom: &corev1.EnvVarSource{SecretKeyRef: secret}}}
}

// SetHub sends the engine, and any prewarm Job, to another address for a hub.
func (m Spec) SetHub(kind hub.Kind, endpoint string) {
	for _, variable := range kind.Variables(endpoint) {
		m.SetVariable(corev1.EnvVar{Name: variable.Name, Value: variable.Value})
	}
}
