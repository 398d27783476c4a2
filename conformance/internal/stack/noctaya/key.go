package noctaya

import (
	"context"
	"crypto/rand"
	"errors"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/operator/api/v1alpha1"
)

// newKey makes a bearer key, and the Secret in which the service expects it.
func (s *Service) newKey() (key string, secret *corev1.Secret) {
	key = rand.Text()
	s.site.Hide(key)
	reference := s.sent.Service.Spec.Endpoint.Authentication.SecretRef
	return key, &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: s.sent.Namespace(), Name: reference.Name},
		StringData: map[string]string{reference.Key: key},
	}
}

// RotateKey replaces the bearer key in the service's Secret, and returns the new one. Client keeps the first.
func (s *Service) RotateKey(ctx context.Context) (string, error) {
	cluster := s.site.Cluster
	key, secret := s.newKey()
	if err := cluster.Update(ctx, secret); err != nil {
		return "", err
	}
	// Any change to a pod makes kubelet refresh its volumes now, and not within its next minute.
	const touch = `{"metadata":{"annotations":{"assay.dev/key-rotated":"true"}}}`
	pods, err := cluster.PodsMatching(ctx, s.sent.Namespace(), v1alpha1.LabelGateway+"="+s.sent.Name())
	for _, pod := range pods {
		err = errors.Join(err, cluster.Patch(ctx, &pod, client.RawPatch(types.MergePatchType, []byte(touch))))
	}
	return key, err
}
