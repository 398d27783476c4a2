package kube

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// CRD stands for the CustomResourceDefinition of that name.
func CRD(name string) *metav1.PartialObjectMetadata {
	return &metav1.PartialObjectMetadata{
		TypeMeta:   metav1.TypeMeta{APIVersion: "apiextensions.k8s.io/v1", Kind: "CustomResourceDefinition"},
		ObjectMeta: metav1.ObjectMeta{Name: name},
	}
}

// HasCRD reports whether the cluster has the CustomResourceDefinition of that name.
func (c *Cluster) HasCRD(ctx context.Context, name string) (bool, error) {
	err := c.Get(ctx, client.ObjectKey{Name: name}, CRD(name))
	return err == nil, client.IgnoreNotFound(err)
}

// ExternalMetricsAnswer holds if the API through which KEDA feeds the HPA is served.
func (c *Cluster) ExternalMetricsAnswer(ctx context.Context) error {
	return c.Clientset.Discovery().RESTClient().Get().AbsPath("/apis/external.metrics.k8s.io/v1beta1").Do(ctx).Error()
}
