package controller

import (
	"maps"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/labels"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/internal/launch/wire"
	routerv1 "github.com/assay-project/assay/operator/api/router/v1alpha1"
	"github.com/assay-project/assay/operator/api/v1alpha1"
	"github.com/assay-project/assay/operator/internal/label"
)

// CacheOptions limits the manager's cache to the serving API, nodes, namespaces, disruption budgets, the names of
// claims, and objects that the operator has labelled, so that its memory hardly grows with the cluster's other
// workloads.
func CacheOptions() cache.Options {
	all := cache.ByObject{Label: labels.Everything()}
	return cache.Options{
		DefaultLabelSelector: labels.SelectorFromSet(labels.Set{label.ManagedBy: label.Operator}),
		DefaultTransform:     cache.TransformStripManagedFields(),
		ByObject: map[client.Object]cache.ByObject{
			&v1alpha1.LLMService{}:          all,
			&routerv1.ModelRouter{}:         all,
			&v1alpha1.InferenceRuntime{}:    all,
			&policyv1.PodDisruptionBudget{}: all,
			&corev1.Namespace{}:             all,
			&corev1.Node{}:                  {Label: labels.Everything(), Transform: trimNode},
			&corev1.PersistentVolumeClaim{}: {Label: labels.Everything(), Transform: trimClaim},
			&corev1.Pod{}:                   {Transform: trimPod},
		},
	}
}

// trimPod keeps what status is derived from, the demand that a gateway announces, and what a backend asks of a node.
var trimPod toolscache.TransformFunc = func(object any) (any, error) {
	pod, ok := object.(*corev1.Pod)
	if !ok {
		return object, nil
	}
	pod.ManagedFields = nil
	maps.DeleteFunc(pod.Annotations, func(key, _ string) bool {
		return key != wire.DemandAnnotation && key != label.VolcanoQueue
	})
	if pod.Labels[label.Component] != label.Backend {
		pod.Spec = corev1.PodSpec{NodeName: pod.Spec.NodeName}
	}
	return pod, nil
}

// trimClaim keeps a service's cache whole. Of any other claim, it matters only that it exists, and whose it is.
var trimClaim toolscache.TransformFunc = func(object any) (any, error) {
	claim, ok := object.(*corev1.PersistentVolumeClaim)
	if !ok {
		return object, nil
	}
	claim.ManagedFields = nil
	if !isChild(claim) {
		*claim = corev1.PersistentVolumeClaim{TypeMeta: claim.TypeMeta, ObjectMeta: claim.ObjectMeta}
		claim.Labels, claim.Annotations = nil, nil
	}
	return claim, nil
}

// trimNode keeps what decides whether a pod fits.
var trimNode toolscache.TransformFunc = func(object any) (any, error) {
	if node, ok := object.(*corev1.Node); ok {
		node.ManagedFields, node.Annotations = nil, nil
		node.Status = corev1.NodeStatus{Capacity: node.Status.Capacity, Allocatable: node.Status.Allocatable}
	}
	return object, nil
}
