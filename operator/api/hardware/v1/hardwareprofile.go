package v1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// HardwareProfile is a named unit of hardware: bounds for each resource, and where to run.
//
// +kubebuilder:object:root=true
// +kubebuilder:storageversion
// +kubebuilder:resource:shortName=hwp,categories=assay
// +kubebuilder:metadata:annotations="helm.sh/resource-policy=keep"
// +kubebuilder:metadata:labels="app.kubernetes.io/component=hardware-profile-crd"
// +kubebuilder:printcolumn:name=Accelerator,type=string,JSONPath=`.spec.identifiers[?(@.resourceType=="Accelerator")].identifier`
// +kubebuilder:printcolumn:name=Min,type=string,JSONPath=`.spec.identifiers[?(@.resourceType=="Accelerator")].minCount`
// +kubebuilder:printcolumn:name=Default,type=string,JSONPath=`.spec.identifiers[?(@.resourceType=="Accelerator")].defaultCount`
// +kubebuilder:printcolumn:name=Max,type=string,JSONPath=`.spec.identifiers[?(@.resourceType=="Accelerator")].maxCount`
// +kubebuilder:printcolumn:name=CPU-Min,type=string,JSONPath=`.spec.identifiers[?(@.identifier=="cpu")].minCount`
// +kubebuilder:printcolumn:name=CPU-Max,type=string,JSONPath=`.spec.identifiers[?(@.identifier=="cpu")].maxCount`
// +kubebuilder:printcolumn:name=Memory-Min,type=string,JSONPath=`.spec.identifiers[?(@.identifier=="memory")].minCount`
// +kubebuilder:printcolumn:name=Memory-Max,type=string,JSONPath=`.spec.identifiers[?(@.identifier=="memory")].maxCount`
// +kubebuilder:printcolumn:name=Scheduling,type=string,JSONPath=`.spec.scheduling.type`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type HardwareProfile struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec holds the bounds and the placement.
	// +optional
	Spec HardwareProfileSpec `json:"spec"`
	// Status is empty. It exists so that profiles exported from Open Data Hub apply unchanged.
	// +optional
	Status HardwareProfileStatus `json:"status,omitzero"`
}

// HardwareProfileStatus is empty.
type HardwareProfileStatus struct{}

// HardwareProfileList is a list of HardwareProfile.
//
// +kubebuilder:object:root=true
type HardwareProfileList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []HardwareProfile `json:"items"`
}

// HardwareProfileSpec holds the bounds and the placement.
type HardwareProfileSpec struct {
	// Identifiers bound one resource each.
	// +optional
	// +kubebuilder:validation:MaxItems=12
	// +listType=map
	// +listMapKey=identifier
	Identifiers []Identifier `json:"identifiers,omitempty"`
	// Scheduling places the workload.
	// +optional
	Scheduling *Scheduling `json:"scheduling,omitempty"`
}

// ResourceType says what an identifier stands for.
//
// +kubebuilder:validation:Enum=CPU;Memory;Accelerator
type ResourceType string

// The resource types.
const (
	ResourceCPU         ResourceType = "CPU"
	ResourceMemory      ResourceType = "Memory"
	ResourceAccelerator ResourceType = "Accelerator"
)

// Identifier bounds one resource. Each count is an integer or a quantity such as "8Gi", and bounds are inclusive.
//
// +kubebuilder:validation:XValidation:rule="(type(self.minCount) == string ? quantity(self.minCount) : quantity('0').add(self.minCount)).compareTo((type(self.defaultCount) == string ? quantity(self.defaultCount) : quantity('0').add(self.defaultCount))) <= 0",message="minCount is above defaultCount: lower the one or raise the other"
// +kubebuilder:validation:XValidation:rule="!has(self.maxCount) || (type(self.defaultCount) == string ? quantity(self.defaultCount) : quantity('0').add(self.defaultCount)).compareTo((type(self.maxCount) == string ? quantity(self.maxCount) : quantity('0').add(self.maxCount))) <= 0",message="defaultCount is above maxCount: lower the one or raise the other"
type Identifier struct {
	// Identifier is the resource's name, such as cpu or nvidia.com/gpu.
	// +kubebuilder:validation:MinLength=1
	Identifier string `json:"identifier"`
	// DisplayName is the name for people.
	// +optional
	DisplayName string `json:"displayName"`
	// MinCount is the least that a workload may ask for.
	// +kubebuilder:validation:XValidation:rule="type(self) == string ? isQuantity(self) && !self.startsWith('-') : self >= 0 && self <= 2147483647",message="use an integer below 2^31 or a quantity such as 8Gi, zero or more"
	MinCount intstr.IntOrString `json:"minCount"`
	// DefaultCount is what a workload gets if it does not ask.
	// +kubebuilder:validation:XValidation:rule="type(self) == string ? isQuantity(self) : self <= 2147483647",message="use an integer below 2^31 or a quantity such as 8Gi"
	DefaultCount intstr.IntOrString `json:"defaultCount"`
	// MaxCount is the most that a workload may ask for; no bound if unset.
	// +optional
	// +kubebuilder:validation:XValidation:rule="type(self) == string ? isQuantity(self) : self <= 2147483647",message="use an integer below 2^31 or a quantity such as 8Gi"
	MaxCount *intstr.IntOrString `json:"maxCount,omitempty"`
	// ResourceType is CPU, Memory or Accelerator.
	// +optional
	ResourceType ResourceType `json:"resourceType,omitempty"`
}

// SchedulingType is how a profile places its workloads.
//
// +kubebuilder:validation:Enum=Node;Queue
type SchedulingType string

// The scheduling types.
const (
	SchedulingNode  SchedulingType = "Node"
	SchedulingQueue SchedulingType = "Queue"
)

// Scheduling places a workload on nodes or in a queue.
//
// +kubebuilder:validation:XValidation:rule="self.type == 'Node' ? has(self.node) && !has(self.kueue) : has(self.kueue) && !has(self.node)",message="set node for type Node, or kueue for type Queue, and never both"
type Scheduling struct {
	// Type is Node or Queue.
	Type SchedulingType `json:"type"`
	// Node goes with type Node.
	// +optional
	Node *NodeScheduling `json:"node,omitempty"`
	// Kueue goes with type Queue.
	// +optional
	Kueue *KueueScheduling `json:"kueue,omitempty"`
}

// NodeScheduling places a workload directly.
type NodeScheduling struct {
	// NodeSelector is merged into the workload's, and wins where both set a key.
	// +optional
	NodeSelector map[string]string `json:"nodeSelector,omitempty"`
	// Tolerations are added to the workload's.
	// +optional
	Tolerations []corev1.Toleration `json:"tolerations,omitempty"`
}

// KueueScheduling leaves placement to Kueue.
type KueueScheduling struct {
	// LocalQueueName becomes the label kueue.x-k8s.io/queue-name.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	LocalQueueName string `json:"localQueueName"`
	// PriorityClass becomes the label kueue.x-k8s.io/priority-class.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	PriorityClass string `json:"priorityClass,omitempty"`
}
