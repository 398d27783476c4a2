package v1alpha1

import corev1 "k8s.io/api/core/v1"

// Accelerator is how a pod gets its devices.
//
// +kubebuilder:validation:XValidation:rule="has(self.resourceName) || has(self.deviceClassName)",message="set resourceName for a device plugin, or deviceClassName for DRA"
type Accelerator struct {
	// ResourceName is the device plugin's resource, such as nvidia.com/gpu.
	// +optional
	// +kubebuilder:validation:MaxLength=317
	// +kubebuilder:validation:XValidation:rule="self.matches('^[a-z0-9][-a-z0-9.]*/[A-Za-z0-9][-A-Za-z0-9._]*$')",message="write an extended resource as domain/name, such as nvidia.com/gpu"
	ResourceName string `json:"resourceName,omitempty"`
	// DeviceClassName claims devices through DRA instead. ResourceName then only says which entry of a service's limits
	// counts them.
	// +optional
	// +kubebuilder:validation:MinLength=1
	DeviceClassName string `json:"deviceClassName,omitempty"`
	// NodeSelector places the backend and the prewarm Job.
	// +optional
	NodeSelector map[string]string `json:"nodeSelector,omitempty"`
	// Tolerations apply to the backend and the prewarm Job.
	// +optional
	Tolerations []corev1.Toleration `json:"tolerations,omitempty"`
	// Sharing says whether the resource may be a share of a device.
	// +optional
	Sharing Sharing `json:"sharing,omitzero"`
	// Scheduler replaces the default scheduler.
	// +optional
	Scheduler Scheduler `json:"scheduler,omitzero"`
	// HostMounts are paths of the node, mounted read-only at the same place in the engine. If unset, vendor ascend gets
	// its driver files; an empty list means none.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:items:MaxLength=512
	// +kubebuilder:validation:items:XValidation:rule="self.matches('^(/[^/:]+)+/?$') && !self.matches('/[.][.](/|$)')",message="use an absolute path below /, without '..'"
	HostMounts []string `json:"hostMounts,omitzero"`
	// RuntimeClassName is the backend pod's RuntimeClass.
	// +optional
	RuntimeClassName string `json:"runtimeClassName,omitempty"`
}

// Sharing says whether the resource may be a share of a device.
type Sharing struct {
	// Supported is published on backend pods as the annotation serving.noctaya.io/sharing-supported. The device plugin
	// does the sharing.
	// +optional
	Supported bool `json:"supported,omitempty"`
}

// Scheduler replaces the default scheduler.
//
// +kubebuilder:validation:XValidation:rule="!has(self.queue) || has(self.name)",message="a queue needs its scheduler: set name, usually to volcano"
type Scheduler struct {
	// Name becomes the pod's schedulerName.
	// +optional
	Name string `json:"name,omitempty"`
	// Queue is the Volcano queue.
	// +optional
	Queue string `json:"queue,omitempty"`
}
