// Package v1 holds Open Data Hub's HardwareProfile, in infrastructure.opendatahub.io/v1.
//
// +kubebuilder:object:generate=true
// +groupName=infrastructure.opendatahub.io
package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion names this API. The CRD also serves v1alpha1, with the same schema.
var GroupVersion = schema.GroupVersion{Group: "infrastructure.opendatahub.io", Version: "v1"}

// Annotations of a workload that select its profile.
const (
	AnnotationProfileName      = "opendatahub.io/hardware-profile-name"
	AnnotationProfileNamespace = "opendatahub.io/hardware-profile-namespace"
)

// AnnotationDisabled, set to "true" on a profile, keeps new workloads from using it.
const AnnotationDisabled = "opendatahub.io/disabled"

// Labels that a profile of type Queue sets on a workload.
const (
	LabelQueueName     = "kueue.x-k8s.io/queue-name"
	LabelPriorityClass = "kueue.x-k8s.io/priority-class"
)

// AddToScheme registers the kinds of this API.
func AddToScheme(s *runtime.Scheme) error {
	s.AddKnownTypes(GroupVersion, &HardwareProfile{}, &HardwareProfileList{})
	metav1.AddToGroupVersion(s, GroupVersion)
	return nil
}
