package tenancy

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/kube"
)

// PullSecrets are a user's logins to a private registry. What a run installs for all runs needs them too.
type PullSecrets []corev1.Secret

func (s PullSecrets) references() (references []corev1.LocalObjectReference) {
	for _, secret := range s {
		references = append(references, corev1.LocalObjectReference{Name: secret.Name})
	}
	return references
}

// copyTo puts the Secrets into a shared namespace that a run made, with which they go.
func (s PullSecrets) copyTo(ctx context.Context, cluster *kube.Cluster, namespace string) error {
	for _, secret := range s {
		secret.ObjectMeta = metav1.ObjectMeta{Namespace: namespace, Name: secret.Name}
		if err := client.IgnoreAlreadyExists(cluster.Create(ctx, &secret)); err != nil {
			return fmt.Errorf("copy the pull secret %s to the namespace %s: %w", secret.Name, namespace, err)
		}
	}
	return nil
}
