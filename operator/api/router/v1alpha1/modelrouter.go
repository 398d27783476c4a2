package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// ModelRouter serves the LLMServices of its namespace behind one Service of its own name, by each request's model.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=assay
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Reason,type=string,JSONPath=`.status.conditions[?(@.type=="Degraded")].reason`
// +kubebuilder:printcolumn:name=Models,type=integer,JSONPath=`.status.modelCount`
// +kubebuilder:printcolumn:name=URL,type=string,JSONPath=`.status.endpointURL`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:validation:XValidation:rule="self.metadata.name.size() <= 54",message="shorten the name to 54 characters or fewer: the names of its children are longer"
// +kubebuilder:validation:XValidation:rule="self.metadata.name.matches('^[a-z]([-a-z0-9]*[a-z0-9])?$')",message="start the name with a letter and use only lower-case letters, digits and dashes: it also names a Service"
type ModelRouter struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec may be left out.
	// +optional
	Spec ModelRouterSpec `json:"spec,omitzero"`

	// Status has the routes, which the router's pods follow.
	// +optional
	Status ModelRouterStatus `json:"status,omitzero"`
}

// ModelRouterList is a list of ModelRouter.
//
// +kubebuilder:object:root=true
type ModelRouterList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []ModelRouter `json:"items"`
}

// ModelRouterSpec says which services to serve, and how.
type ModelRouterSpec struct {
	// Selector chooses LLMServices by their labels. Without it, all of the namespace are served.
	// +optional
	Selector *metav1.LabelSelector `json:"selector,omitempty"`

	// TLS moves the Service from port 80 to 443, where it speaks HTTP/2 too.
	// +optional
	TLS *TLS `json:"tls,omitempty"`

	// Replicas is the number of router pods; 1 by default.
	// +optional
	// +kubebuilder:validation:Minimum=1
	Replicas int32 `json:"replicas,omitempty"`

	// AllowedOrigins are the origins, such as https://chat.example, whose pages may call the router. * is all.
	// +optional
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=300
	// +kubebuilder:validation:items:Pattern=`^(\*|[A-Za-z][A-Za-z0-9+.-]*://[-A-Za-z0-9._:\[\]]+)$`
	AllowedOrigins []string `json:"allowedOrigins,omitempty"`

	// Resources are the router container's own.
	// +optional
	Resources corev1.ResourceRequirements `json:"resources,omitzero"`

	// ImagePullSecrets apply to the router's pods.
	// +optional
	ImagePullSecrets []corev1.LocalObjectReference `json:"imagePullSecrets,omitempty"`
}

// TLS is the router's certificate.
type TLS struct {
	// SecretName names a Secret with tls.crt and tls.key. New content takes effect without a restart.
	// +kubebuilder:validation:MinLength=1
	SecretName string `json:"secretName"`
}

// ReasonDuplicateModel is that of the condition Degraded while several services have one model name.
const ReasonDuplicateModel = "DuplicateModel"

// ModelRouterStatus is what the operator last observed.
type ModelRouterStatus struct {
	// EndpointURL is the base URL for OpenAI clients inside the cluster.
	// +optional
	EndpointURL string `json:"endpointURL,omitempty"`

	// Models are the names that are served, in alphabetical order.
	// +optional
	// +listType=atomic
	Models []Model `json:"models,omitempty"`

	// ModelCount is how many those are.
	// +optional
	ModelCount int32 `json:"modelCount"`

	// ObservedGeneration is the generation that this status describes.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// Conditions are Ready and Degraded.
	// +optional
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// Model is one name that a router serves.
type Model struct {
	// Name is what clients send as the model.
	Name string `json:"name"`
	// Service is the LLMService that serves it.
	Service string `json:"service"`
	// Address is the host and port of that service's gateways.
	Address string `json:"address"`
	// KeyRequired is true if they ask for a key.
	// +optional
	KeyRequired bool `json:"keyRequired,omitempty"`
}
