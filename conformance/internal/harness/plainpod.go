package harness

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/workload"
)

// createPlain creates a plain pod, after any ResourceClaimTemplates that it names. Pods share those, and they go with
// the namespace.
func (t *T) createPlain(ctx context.Context, pod *corev1.Pod) error {
	for _, template := range workload.ClaimTemplates(pod) {
		if err := t.Cluster.Create(ctx, template); client.IgnoreAlreadyExists(err) != nil {
			return err
		}
	}
	return t.Cluster.Create(ctx, pod)
}
