package podlogs

import (
	"context"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	"github.com/assay-project/assay/conformance/internal/harness/redact"
	"github.com/assay-project/assay/conformance/internal/run/imagefacts"
)

// RegisterSecrets gives redactor the values of the Secrets in namespace, and returns the Secrets, among which are the
// pull secrets. Call it again before the evidence is closed, for Secrets made meanwhile.
func RegisterSecrets(
	ctx context.Context, client kubernetes.Interface, namespace string, redactor *redact.Redactor,
) ([]corev1.Secret, error) {
	// Helm stores whole releases as Secrets. They are large, and no program logs them.
	list, err := client.CoreV1().Secrets(namespace).List(ctx, metav1.ListOptions{
		FieldSelector: "type!=helm.sh/release.v1",
	})
	if err != nil {
		return nil, fmt.Errorf("reading the Secrets of namespace %q, to keep them out of the evidence: %w", namespace, err)
	}
	for _, secret := range list.Items {
		for key, value := range secret.Data {
			if !public(secret.Type, key, string(value)) {
				redactor.Add(string(value))
			}
		}
		for _, login := range imagefacts.Logins(secret) {
			redactor.Add(login.Password, login.Auth, login.IdentityToken, login.RegistryToken)
		}
	}
	return list.Items, nil
}

// public reports whether a Secret's entry is no secret, and would blot out the evidence if treated as one.
func public(kind corev1.SecretType, key, value string) bool {
	return kind == corev1.SecretTypeServiceAccountToken && key == corev1.ServiceAccountNamespaceKey ||
		strings.HasPrefix(value, "-----BEGIN CERTIFICATE-----") && !strings.Contains(value, "PRIVATE KEY")
}
