package workload

import "slices"

// Secrets lists the Secrets that the manifests expect in their namespace.
func (m Spec) Secrets() (names []string) {
	spec := m.Service.Spec
	for _, secret := range spec.ImagePullSecrets {
		names = append(names, secret.Name)
	}
	if secret := spec.Model.Source.SecretRef; secret != nil {
		names = append(names, secret.Name)
	}
	for _, variable := range m.Env() {
		if from := variable.ValueFrom; from != nil && from.SecretKeyRef != nil {
			names = append(names, from.SecretKeyRef.Name)
		}
	}
	for _, mount := range m.Mounts() {
		if secret := mount.Source.Secret; secret != nil {
			names = append(names, secret.SecretName)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
