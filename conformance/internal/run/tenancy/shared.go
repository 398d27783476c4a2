package tenancy

import (
	"context"
	"errors"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/kube"
)

const (
	// SimulationNamespace holds the simulated devices' pods.
	SimulationNamespace = "assay-simulation"
	podSecurityLabel    = "pod-security.kubernetes.io/enforce"
	// temporaryLabel marks a shared namespace that a run made.
	temporaryLabel = "assay.dev/temporary"
	// crdsAnnotation, on the operator's namespace, lists the CRDs that came with the operator.
	crdsAnnotation = "assay.dev/installed-crds"
)

// RemoveShared removes what runs share, unless one of them is left. A run that starts meanwhile waits for it.
func RemoveShared(ctx context.Context, cluster *kube.Cluster, progress func(string)) error {
	unlock, err := Lock(ctx, cluster, progress)
	if err != nil {
		return err
	}
	defer unlock()
	runs, err := runNamespaces(ctx, cluster)
	if err != nil || len(runs) > 0 {
		return err
	}
	return errors.Join(removeSimulation(ctx, cluster, progress), removeOperator(ctx, cluster, progress))
}

// sharedNamespace returns nil if there is none.
func sharedNamespace(
	ctx context.Context, cluster *kube.Cluster, name string,
) (namespace *corev1.Namespace, temporary bool, err error) {
	namespace = &corev1.Namespace{}
	if err := cluster.Get(ctx, client.ObjectKey{Name: name}, namespace); err != nil {
		return nil, false, client.IgnoreNotFound(err)
	}
	return namespace, namespace.Labels[temporaryLabel] == "true", nil
}
