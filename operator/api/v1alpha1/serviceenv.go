package v1alpha1

import corev1 "k8s.io/api/core/v1"

// ServiceEnvVar is an environment variable that a service gives its engine. The runtime decides which names it may
// have: see [Container.ServiceEnv].
//
// +kubebuilder:validation:XValidation:rule="!(has(self.value) && has(self.valueFrom))",message="set value or valueFrom, not both"
type ServiceEnvVar struct {
	// Name of the variable.
	// +kubebuilder:validation:MaxLength=128
	// +kubebuilder:validation:Pattern=`^[A-Za-z_][A-Za-z0-9_]*$`
	Name string `json:"name"`
	// Value is as in a Pod. It is no template.
	// +optional
	// +kubebuilder:validation:MaxLength=4096
	Value string `json:"value,omitempty"`
	// ValueFrom takes the value from the service's namespace.
	// +optional
	ValueFrom *ServiceEnvSource `json:"valueFrom,omitempty"`
}

// ServiceEnvSource is a key of a Secret or of a ConfigMap.
//
// +kubebuilder:validation:XValidation:rule="has(self.secretKeyRef) != has(self.configMapKeyRef)",message="set exactly one of secretKeyRef and configMapKeyRef"
type ServiceEnvSource struct {
	// SecretKeyRef is a key of a Secret.
	// +optional
	SecretKeyRef *corev1.SecretKeySelector `json:"secretKeyRef,omitempty"`
	// ConfigMapKeyRef is a key of a ConfigMap.
	// +optional
	ConfigMapKeyRef *corev1.ConfigMapKeySelector `json:"configMapKeyRef,omitempty"`
}

// EnvVar returns the variable as a Pod has it.
func (v ServiceEnvVar) EnvVar() corev1.EnvVar {
	variable := corev1.EnvVar{Name: v.Name, Value: v.Value}
	if from := v.ValueFrom; from != nil {
		variable.ValueFrom = &corev1.EnvVarSource{SecretKeyRef: from.SecretKeyRef, ConfigMapKeyRef: from.ConfigMapKeyRef}
	}
	return variable
}
