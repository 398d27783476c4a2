package harness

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

// createKey gives a service that asks for authentication a Secret of its own.
func (s *Service) createKey(ctx context.Context) error {
	s.Service.Spec.Endpoint.Authentication.SecretRef.Name = s.Name + "-key"
	return s.run.Cluster.Create(ctx, s.newKey())
}

// RotateKey replaces the service's bearer key, in its Secret and in Gateway.
func (s *Service) RotateKey(ctx context.Context) error {
	if err := s.run.Cluster.Update(ctx, s.newKey()); err != nil {
		return err
	}
	// Any change to a pod makes kubelet refresh its volumes now, and not within its next minute.
	pods, err := s.run.Cluster.PodsMatching(ctx, s.Service.Namespace, v1alpha1.LabelGateway+"="+s.Name)
	for _, pod := range pods {
		patch := client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"annotations":{"assay.dev/key-rotated":"true"}}}`))
		err = errors.Join(err, s.run.Cluster.Patch(ctx, &pod, patch))
	}
	return err
}

func (s *Service) newKey() *corev1.Secret {
	key, ref := rand.Text(), s.Service.Spec.Endpoint.Authentication.SecretRef
	s.run.AddSecret(key)
	s.Gateway.Client.APIKey = key
	return &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: s.Service.Namespace, Name: ref.Name},
		StringData: map[string]string{ref.Key: key},
	}
}
