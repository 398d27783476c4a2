package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// LLMService serves one model behind an OpenAI-compatible endpoint, and gives its accelerators back when idle.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:shortName=llms,categories=assay
// +kubebuilder:printcolumn:name=Phase,type=string,JSONPath=`.status.phase`
// +kubebuilder:printcolumn:name=Reason,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name=Replicas,type=integer,JSONPath=`.status.replicas`
// +kubebuilder:printcolumn:name=Runtime,type=string,JSONPath=`.status.resolvedRuntime`
// +kubebuilder:printcolumn:name=Devices,type=integer,JSONPath=`.status.devices`
// +kubebuilder:printcolumn:name=Nodes,type=string,JSONPath=`.status.nodes`
// +kubebuilder:printcolumn:name=Waiting,type=integer,JSONPath=`.status.waitingRequests`
// +kubebuilder:printcolumn:name=Shortage,type=string,JSONPath=`.status.conditions[?(@.type=="WaitingForDevice")].reason`
// +kubebuilder:printcolumn:name=Autoscaling,type=string,JSONPath=`.status.conditions[?(@.type=="AutoscalingReady")].status`
// +kubebuilder:printcolumn:name=Model,type=string,JSONPath=`.spec.model.source.uri`,priority=1
// +kubebuilder:printcolumn:name=URL,type=string,JSONPath=`.status.endpointURL`,priority=1
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:validation:XValidation:rule="self.metadata.name.size() <= 54",message="shorten the name to 54 characters or fewer: the names of its children add up to 9"
// +kubebuilder:validation:XValidation:rule="self.metadata.name.matches('^[a-z]([-a-z0-9]*[a-z0-9])?$')",message="start the name with a letter and use only lower-case letters, digits and dashes: it also names a Service"
type LLMService struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec is the model to serve and how to scale it.
	Spec LLMServiceSpec `json:"spec"`
	// Status is what the operator last observed.
	// +optional
	Status LLMServiceStatus `json:"status,omitzero"`
}

// LLMServiceList is a list of LLMService.
//
// +kubebuilder:object:root=true
type LLMServiceList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []LLMService `json:"items"`
}

// LLMServiceSpec is the model to serve and how to scale it.
//
// +kubebuilder:validation:XValidation:rule="!(has(self.cache) && has(self.cache.prewarm) && self.cache.prewarm && self.model.source.uri.startsWith('pvc://'))",message="remove cache.prewarm: a pvc:// model is already in the cluster"
type LLMServiceSpec struct {
	// Model is what to serve.
	Model Model `json:"model"`
	// Runtime chooses the InferenceRuntime.
	Runtime RuntimeChoice `json:"runtime"`
	// Env is added to the environment of the engine and of the prewarm Job. The runtime's container.serviceEnv decides
	// which names are allowed.
	// +optional
	// +kubebuilder:validation:MaxItems=64
	// +listType=map
	// +listMapKey=name
	Env []ServiceEnvVar `json:"env,omitempty"`
	// Resources are those of one backend replica.
	// +optional
	Resources Resources `json:"resources,omitzero"`
	// NodeSelector is added to the runtime's, and wins where both set a key.
	// +optional
	NodeSelector map[string]string `json:"nodeSelector,omitempty"`
	// Tolerations are added to the runtime's.
	// +optional
	Tolerations []corev1.Toleration `json:"tolerations,omitempty"`
	// PriorityClassName is that of the backend pods. Among services that wait for a device, a higher priority is served
	// first. Unless the class has preemptionPolicy Never, the scheduler also evicts pods of a lower priority for them.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:XValidation:rule="!self.startsWith('system-')",message="the system- priority classes are for the cluster's own pods: use another"
	PriorityClassName string `json:"priorityClassName,omitempty"`
	// Scaling bounds the replicas and times their coming and going.
	// +optional
	// +kubebuilder:default={}
	Scaling Scaling `json:"scaling,omitzero"`
	// Cache is where downloaded weights are kept between starts.
	// +optional
	// +kubebuilder:default={}
	Cache Cache `json:"cache,omitzero"`
	// Endpoint configures the gateway.
	// +optional
	// +kubebuilder:default={}
	Endpoint Endpoint `json:"endpoint,omitzero"`
	// ImagePullSecrets apply to every pod of the service.
	// +optional
	ImagePullSecrets []corev1.LocalObjectReference `json:"imagePullSecrets,omitempty"`
}

// RuntimeChoice picks an InferenceRuntime by name or by vendor.
//
// +kubebuilder:validation:XValidation:rule="has(self.name) != has(self.selector)",message="set exactly one of runtime.name and runtime.selector"
type RuntimeChoice struct {
	// Name of the InferenceRuntime.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name,omitempty"`
	// Selector picks by vendor instead.
	// +optional
	Selector *RuntimeSelector `json:"selector,omitempty"`
	// ArgsOverride is appended, as written, to the runtime's arguments.
	// +optional
	ArgsOverride []string `json:"argsOverride,omitempty"`
}

// RuntimeSelector picks a runtime by vendor.
type RuntimeSelector struct {
	// Vendor lists vendors in order of preference, in any letter case. The first that has a runtime is used, and of its
	// runtimes the one with the highest priority. A tie is an error.
	// +kubebuilder:validation:MinItems=1
	Vendor []string `json:"vendor"`
}

// Resources are those of one backend replica. A resource may be set in a short field or in the maps, not in both.
//
// +kubebuilder:validation:XValidation:rule="!has(self.cpu) || !has(self.requests) || !('cpu' in self.requests)",message="set resources.cpu or resources.requests.cpu, not both"
// +kubebuilder:validation:XValidation:rule="!has(self.memory) || !((has(self.requests) && 'memory' in self.requests) || (has(self.limits) && 'memory' in self.limits))",message="set resources.memory or memory under requests and limits, not both"
// +kubebuilder:validation:XValidation:rule="!has(self.requests) || !has(self.limits) || self.requests.all(k, !(k in self.limits) || (type(self.requests[k]) == string ? quantity(self.requests[k]) : quantity('0').add(self.requests[k])).compareTo((type(self.limits[k]) == string ? quantity(self.limits[k]) : quantity('0').add(self.limits[k]))) <= 0)",message="a request is above its limit: lower the request or raise the limit"
// +kubebuilder:validation:XValidation:rule="!has(self.requests) || !has(self.limits) || self.requests.all(k, k in ['cpu', 'memory', 'ephemeral-storage'] || !(k in self.limits) || (type(self.requests[k]) == string ? quantity(self.requests[k]) : quantity('0').add(self.requests[k])).compareTo((type(self.limits[k]) == string ? quantity(self.limits[k]) : quantity('0').add(self.limits[k]))) >= 0)",message="make the request and the limit equal: Kubernetes demands it of extended resources and hugepages"
// +kubebuilder:validation:XValidation:rule="!has(self.cpu) || !has(self.limits) || !('cpu' in self.limits) || (type(self.cpu) == string ? quantity(self.cpu) : quantity('0').add(self.cpu)).compareTo((type(self.limits['cpu']) == string ? quantity(self.limits['cpu']) : quantity('0').add(self.limits['cpu']))) <= 0",message="resources.cpu is above limits.cpu: lower it or raise the limit"
type Resources struct {
	// Accelerators is the number of whole devices. It is 1 unless set here, in limits, or by a hardware profile.
	// +optional
	// +kubebuilder:validation:Minimum=1
	Accelerators *int32 `json:"accelerators,omitempty"`
	// CPU is the CPU request.
	// +optional
	// +kubebuilder:validation:XValidation:rule="type(self) == string ? quantity(self).isGreaterThan(quantity('0')) : self > 0",message="use a quantity above zero, such as 4 or 500m"
	CPU *resource.Quantity `json:"cpu,omitempty"`
	// Memory is both the memory request and the limit.
	// +optional
	// +kubebuilder:validation:XValidation:rule="type(self) == string ? quantity(self).isGreaterThan(quantity('0')) : self > 0",message="use a quantity above zero, such as 32Gi"
	Memory *resource.Quantity `json:"memory,omitempty"`
	// Requests are as in a Pod.
	// +optional
	// +kubebuilder:validation:MaxProperties=12
	// +kubebuilder:validation:XValidation:rule="self.all(k, type(self[k]) == string ? !self[k].startsWith('-') : self[k] >= 0)",message="use quantities of zero or more"
	Requests map[corev1.ResourceName]resource.Quantity `json:"requests,omitempty"`
	// Limits are as in a Pod.
	// +optional
	// +kubebuilder:validation:MaxProperties=12
	// +kubebuilder:validation:XValidation:rule="self.all(k, type(self[k]) == string ? !self[k].startsWith('-') : self[k] >= 0)",message="use quantities of zero or more"
	Limits map[corev1.ResourceName]resource.Quantity `json:"limits,omitempty"`
}
