package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// FamilyVLLM is the default engine family.
const FamilyVLLM = "vllm"

// InferenceRuntime describes an engine on one kind of accelerator. It is configuration only: nothing runs until an
// LLMService uses it.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,shortName=irt,categories=assay
// +kubebuilder:printcolumn:name=Vendor,type=string,JSONPath=`.spec.vendor`
// +kubebuilder:printcolumn:name=Priority,type=integer,JSONPath=`.spec.priority`
// +kubebuilder:printcolumn:name=Resource,type=string,JSONPath=`.spec.accelerator.resourceName`
// +kubebuilder:printcolumn:name=Image,type=string,JSONPath=`.spec.container.image`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:validation:XValidation:rule="self.metadata.name.size() <= 63",message="shorten the name to 63 characters or fewer: it becomes a label value"
type InferenceRuntime struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec describes the engine and the accelerator.
	Spec InferenceRuntimeSpec `json:"spec"`
}

// InferenceRuntimeList is a list of InferenceRuntime.
//
// +kubebuilder:object:root=true
type InferenceRuntimeList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []InferenceRuntime `json:"items"`
}

// InferenceRuntimeSpec describes the engine and the accelerator.
//
// +kubebuilder:validation:XValidation:rule="!has(self.metrics) || !has(self.metrics.port) || (type(self.metrics.port) == string ? self.metrics.port == (has(self.container.port) && has(self.container.port.name) ? self.container.port.name : 'http') : self.metrics.port > 0 && self.metrics.port < 65536)",message="set metrics.port to a port number, or to the name of container.port"
// +kubebuilder:validation:XValidation:rule="!has(self.container.volumeMounts) || self.container.volumeMounts.all(m, has(self.volumes) && self.volumes.exists(v, v.name == m.name))",message="container.volumeMounts names a volume that is not in volumes"
type InferenceRuntimeSpec struct {
	// Family is the kind of engine. For vllm the operator passes a model's revision as --revision.
	// +optional
	// +kubebuilder:default=vllm
	Family string `json:"family,omitempty"`
	// Vendor is nvidia, ascend or any other name.
	// +kubebuilder:validation:MinLength=1
	Vendor string `json:"vendor"`
	// Priority decides among the runtimes of one vendor; the highest wins.
	// +optional
	Priority int32 `json:"priority,omitempty"`
	// Container is the engine.
	Container Container `json:"container"`
	// Volumes are for container.volumeMounts. The prewarm Job gets all but host paths, claims and huge pages.
	// +optional
	// +kubebuilder:validation:MaxItems=32
	// +listType=map
	// +listMapKey=name
	Volumes []Volume `json:"volumes,omitempty"`
	// Accelerator is how a pod gets its devices.
	Accelerator Accelerator `json:"accelerator"`
	// Health replaces the default probes, which GET /health.
	// +optional
	Health Health `json:"health,omitzero"`
	// Lifecycle is how the engine stops.
	// +optional
	Lifecycle Lifecycle `json:"lifecycle,omitzero"`
	// Metrics names the engine's metrics where they differ from its family's.
	// +optional
	Metrics Metrics `json:"metrics,omitzero"`
	// Prewarm is how weights are fetched from a hub.
	// +optional
	Prewarm Prewarm `json:"prewarm,omitzero"`
}

// Health holds Kubernetes probes for the engine. A probe with no action takes the readiness probe's, or GETs /health.
//
// +kubebuilder:validation:XValidation:rule="!has(self.startup) || !has(self.startup.successThreshold) || self.startup.successThreshold == 1",message="remove startup.successThreshold: Kubernetes allows only 1"
// +kubebuilder:validation:XValidation:rule="!has(self.liveness) || !has(self.liveness.successThreshold) || self.liveness.successThreshold == 1",message="remove liveness.successThreshold: Kubernetes allows only 1"
type Health struct {
	// Readiness decides whether the pod gets requests.
	// +optional
	Readiness *corev1.Probe `json:"readiness,omitempty"`
	// Startup holds back the others while the model loads. Its failureThreshold is raised to cover the activation timeout.
	// +optional
	Startup *corev1.Probe `json:"startup,omitempty"`
	// Liveness restarts an engine that has died.
	// +optional
	Liveness *corev1.Probe `json:"liveness,omitempty"`
}

// Lifecycle is how the engine stops.
type Lifecycle struct {
	// TerminationGracePeriodSeconds is widened where it would not cover the drain.
	// +optional
	// +kubebuilder:validation:Minimum=0
	TerminationGracePeriodSeconds *int64 `json:"terminationGracePeriodSeconds,omitempty"`
	// PreStopDrain holds back SIGTERM until running requests have finished. It is on unless set to false.
	// +optional
	PreStopDrain *bool `json:"preStopDrain,omitempty"`
}

// Metrics says where the engine's Prometheus metrics are and what they are called. The defaults are its family's.
type Metrics struct {
	// Path of the metrics; /metrics by default.
	// +optional
	// +kubebuilder:validation:Pattern=`^/[-A-Za-z0-9._/]*$`
	Path string `json:"path,omitempty"`
	// Port is a number or the name of the container's port; that port by default.
	// +optional
	Port intstr.IntOrString `json:"port,omitzero"`
	// QueueDepth is the gauge of waiting requests.
	// +optional
	QueueDepth string `json:"queueDepth,omitempty"`
	// Running is the gauge of running requests.
	// +optional
	Running string `json:"running,omitempty"`
	// KVCacheUtil is the gauge of KV cache use.
	// +optional
	KVCacheUtil string `json:"kvCacheUtil,omitempty"`
	// TTFT is the histogram of time to first token.
	// +optional
	TTFT string `json:"ttft,omitempty"`
}
