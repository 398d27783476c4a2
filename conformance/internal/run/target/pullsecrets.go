package target

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/run/tenancy"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/devices"
)

// pullSecrets reads the Secrets with which the profile's pods pull their images.
func (c *cluster) pullSecrets(ctx context.Context, profile *devices.Profile) (secrets tenancy.PullSecrets, err error) {
	for _, reference := range workload.Main(profile).PullSecrets() {
		var secret corev1.Secret
		key := client.ObjectKey{Namespace: c.config.SecretsFrom, Name: reference.Name}
		if err := c.connection.Get(ctx, key, &secret); err != nil {
			return nil, fmt.Errorf("read the pull secret %s: %w; make it with `kubectl create secret docker-registry`, "+
				"or correct -secrets-from", key, err)
		}
		if secret.Type != corev1.SecretTypeDockerConfigJson && secret.Type != corev1.SecretTypeDockercfg {
			return nil, fmt.Errorf("the pull secret %s has the type %s, which kubelet ignores; "+
				"make it with `kubectl create secret docker-registry`", key, secret.Type)
		}
		secrets = append(secrets, secret)
	}
	return secrets, nil
}
