package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// Model is what to serve.
type Model struct {
	// Source is where the weights come from.
	Source ModelSource `json:"source"`
}

// ModelSource is where the weights come from.
//
// +kubebuilder:validation:XValidation:rule="!has(self.revision) || !(self.uri.startsWith('pvc://') || self.uri.startsWith('oci://'))",message="remove revision: it applies to hf:// and modelscope:// only"
// +kubebuilder:validation:XValidation:rule="!has(self.secretRef) || !self.uri.startsWith('pvc://')",message="remove secretRef: a pvc:// model needs no credentials"
type ModelSource struct {
	// URI is hf://org/name (or huggingface://), modelscope://org/name, pvc://claim[/path] or oci://repo@sha256:digest.
	// +kubebuilder:validation:MaxLength=512
	// +kubebuilder:validation:XValidation:rule="self.matches('^(hf|huggingface|modelscope|pvc|oci)://')",message="unknown scheme: start with hf://, huggingface://, modelscope://, pvc:// or oci://"
	// +kubebuilder:validation:XValidation:rule="!self.matches('^(hf|huggingface|modelscope)://') || self.matches('^[a-z]+://[A-Za-z0-9][A-Za-z0-9._-]*(/[A-Za-z0-9_][A-Za-z0-9._-]*)?$')",message="write a hub model as SCHEME://org/name, with only letters, digits, dots, dashes and underscores"
	// +kubebuilder:validation:XValidation:rule="!self.startsWith('pvc://') || (self.matches('^pvc://[a-z0-9]([-a-z0-9.]*[a-z0-9])?(/[A-Za-z0-9._-]+)*/?$') && !self.matches('/[.][.](/|$)'))",message="write pvc://claim or pvc://claim/path, with only letters, digits, dots, dashes and underscores, and no '..'"
	// +kubebuilder:validation:XValidation:rule="!self.startsWith('oci://') || self.matches('^oci://[a-z0-9][a-z0-9._:/-]*(:[A-Za-z0-9._-]+)?@sha256:[a-f0-9]{64}$')",message="pin the model by digest, as oci://repo@sha256:DIGEST: a tag can move"
	URI string `json:"uri"`
	// SecretRef names a Secret: of type kubernetes.io/dockerconfigjson for oci://, else with the hub's token under the
	// key "token".
	// +optional
	// +kubebuilder:validation:XValidation:rule="has(self.name) && self.name != ''",message="set the Secret's name"
	SecretRef *corev1.LocalObjectReference `json:"secretRef,omitempty"`
	// Revision pins the hub's branch, tag or commit.
	// +optional
	// +kubebuilder:validation:MaxLength=128
	// +kubebuilder:validation:XValidation:rule="self.matches('^[A-Za-z0-9][A-Za-z0-9._/-]*$')",message="write a branch, tag or commit, with only letters, digits, dots, dashes, slashes and underscores"
	Revision string `json:"revision,omitempty"`
}

// CacheStrategy is the kind of volume at /cache.
//
// +kubebuilder:validation:Enum=NodeLocalPVC;SharedPVC;HostPath;None
type CacheStrategy string

// The cache strategies.
const (
	CacheNodeLocalPVC CacheStrategy = "NodeLocalPVC"
	CacheSharedPVC    CacheStrategy = "SharedPVC"
	CacheHostPath     CacheStrategy = "HostPath"
	CacheNone         CacheStrategy = "None"
)

// Cache is where downloaded weights are kept between starts.
//
// +kubebuilder:validation:XValidation:rule="!(has(self.prewarm) && self.prewarm && self.strategy == 'None')",message="prewarm needs a cache to fill: choose another strategy or remove prewarm"
// +kubebuilder:validation:XValidation:rule="!has(self.storageClassName) || self.strategy.endsWith('PVC')",message="remove storageClassName: it applies to NodeLocalPVC and SharedPVC only"
type Cache struct {
	// Strategy is NodeLocalPVC (a ReadWriteOnce claim), SharedPVC (ReadWriteMany), HostPath (a folder on each node) or
	// None (weights are fetched at every start).
	// +optional
	// +kubebuilder:default=NodeLocalPVC
	Strategy CacheStrategy `json:"strategy,omitempty"`
	// Size of the claim. Raising it expands the claim where the storage class allows.
	// +optional
	// +kubebuilder:default="50Gi"
	// +kubebuilder:validation:XValidation:rule="type(self) == string ? quantity(self).isGreaterThan(quantity('0')) : self > 0",message="use a quantity above zero, such as 50Gi"
	Size *resource.Quantity `json:"size,omitempty"`
	// StorageClassName of the claim; the cluster's default if unset.
	// +optional
	StorageClassName *string `json:"storageClassName,omitempty"`
	// Prewarm fetches the weights in a Job that holds no accelerator. No backend starts before it has finished.
	// +optional
	Prewarm bool `json:"prewarm,omitempty"`
}
