// Package v1alpha1 holds the serving.assay.dev/v1alpha1 API: ModelRouter, one address for many models.
//
// +kubebuilder:object:generate=true
// +groupName=serving.assay.dev
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion names this API.
var GroupVersion = schema.GroupVersion{Group: "serving.assay.dev", Version: "v1alpha1"}

// AddToScheme registers the kinds of this API.
func AddToScheme(s *runtime.Scheme) error {
	s.AddKnownTypes(GroupVersion, &ModelRouter{}, &ModelRouterList{})
	metav1.AddToGroupVersion(s, GroupVersion)
	return nil
}

// LabelRouter is on a router's pods. Its value is the router's name.
const LabelRouter = "serving.assay.dev/router"

// DeploymentName is the name of a router's Deployment, and of its ServiceAccount.
func DeploymentName(router string) string { return router + "-router" }
