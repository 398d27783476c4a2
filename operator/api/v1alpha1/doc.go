// Package v1alpha1 holds the serving.noctaya.io/v1alpha1 API: LLMService, a model that is served on demand, and
// InferenceRuntime, an engine on one kind of accelerator.
//
// A zero value means "use the default" throughout, so a literal that sets only what it needs is a valid object.
//
// +kubebuilder:object:generate=true
// +groupName=serving.noctaya.io
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion names this API.
var GroupVersion = schema.GroupVersion{Group: "serving.noctaya.io", Version: "v1alpha1"}

// AddToScheme registers the kinds of this API.
func AddToScheme(s *runtime.Scheme) error {
	s.AddKnownTypes(GroupVersion, &LLMService{}, &LLMServiceList{}, &InferenceRuntime{}, &InferenceRuntimeList{})
	metav1.AddToGroupVersion(s, GroupVersion)
	return nil
}
