package v1alpha1

import corev1 "k8s.io/api/core/v1"

// Container is the engine. Its arguments and environment values are templates that may hold {{.Model.Path}},
// {{.Model.Revision}}, {{.Service.Name}} and {{.Service.Namespace}}.
type Container struct {
	// Image of the engine.
	// +kubebuilder:validation:Pattern=`^\S+$`
	Image string `json:"image"`
	// Args go to the image's entrypoint. Each may hold {{.Model.Path}}, {{.Model.Revision}}, {{.Service.Name}} and
	// {{.Service.Namespace}}.
	// +optional
	// +kubebuilder:validation:MaxItems=128
	// +kubebuilder:validation:items:MaxLength=4096
	// +kubebuilder:validation:items:XValidation:rule="self.matches('^([^{]|[{][^{]|[{]{2} *[.](Model[.](Path|Revision)|Service[.]Name(space)?) *[}]{2})*[{]?$')",message="use only {{.Model.Path}}, {{.Model.Revision}}, {{.Service.Name}} and {{.Service.Namespace}}"
	Args []string `json:"args,omitempty"`
	// Env is the environment of the engine and of the prewarm Job.
	// +optional
	// +kubebuilder:validation:MaxItems=128
	// +listType=map
	// +listMapKey=name
	Env []EnvVar `json:"env,omitempty"`
	// Port is where the engine listens.
	// +optional
	Port Port `json:"port,omitzero"`
}

// EnvVar is an environment variable, as in a Pod.
//
// +kubebuilder:validation:XValidation:rule="!(has(self.value) && has(self.valueFrom))",message="set value or valueFrom, not both"
type EnvVar struct {
	// Name of the variable.
	// +kubebuilder:validation:MinLength=1
	Name string `json:"name"`
	// Value is a template, like an argument.
	// +optional
	// +kubebuilder:validation:MaxLength=4096
	// +kubebuilder:validation:XValidation:rule="self.matches('^([^{]|[{][^{]|[{]{2} *[.](Model[.](Path|Revision)|Service[.]Name(space)?) *[}]{2})*[{]?$')",message="use only {{.Model.Path}}, {{.Model.Revision}}, {{.Service.Name}} and {{.Service.Namespace}}"
	Value string `json:"value,omitempty"`
	// ValueFrom takes the value from elsewhere.
	// +optional
	ValueFrom *corev1.EnvVarSource `json:"valueFrom,omitempty"`
}

// Port is where the engine listens.
type Port struct {
	// Name of the port; http by default.
	// +optional
	// +kubebuilder:validation:MaxLength=15
	// +kubebuilder:validation:Pattern=`^[a-z](-?[a-z0-9])*$`
	Name string `json:"name,omitempty"`
	// ContainerPort is its number; 8000 by default.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=65535
	// +kubebuilder:validation:XValidation:rule="self != 15990",message="choose another port: 15990 belongs to the drain sidecar"
	ContainerPort int32 `json:"containerPort,omitempty"`
}

// Prewarm is how weights are fetched from a hub.
type Prewarm struct {
	// Command runs in the engine's image, without a shell; each word is a template, like an argument. The default calls
	// the hub's own Python client.
	// +optional
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=4096
	// +kubebuilder:validation:items:XValidation:rule="self.matches('^([^{]|[{][^{]|[{]{2} *[.](Model[.](Path|Revision)|Service[.]Name(space)?) *[}]{2})*[{]?$')",message="use only {{.Model.Path}}, {{.Model.Revision}}, {{.Service.Name}} and {{.Service.Namespace}}"
	Command []string `json:"command,omitempty"`
}
