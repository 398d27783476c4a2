package tenancy

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/workload"
)

// Clean removes what killed or kept runs left, and spares runs that are alive.
func Clean(ctx context.Context, cluster *kube.Cluster, progress func(string)) error {
	before, err := runNamespaces(ctx, cluster)
	if err != nil {
		return err
	}
	if len(before) > 0 {
		progress("checking which runs are still active")
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(4 * heartbeatPeriod):
		}
	}
	after, err := runNamespaces(ctx, cluster)
	if err != nil {
		return err
	}
	for _, namespace := range after {
		if !slices.ContainsFunc(before, func(n corev1.Namespace) bool {
			return n.UID == namespace.UID && n.Annotations[heartbeatAnnotation] == namespace.Annotations[heartbeatAnnotation]
		}) {
			progress("keeping the namespace " + namespace.Name + ": its run is still active")
			continue
		}
		progress("removing the namespace " + namespace.Name)
		if err := Remove(ctx, cluster, &namespace); err != nil {
			return err
		}
	}
	return RemoveShared(ctx, cluster, progress)
}

func runNamespaces(ctx context.Context, cluster *kube.Cluster) ([]corev1.Namespace, error) {
	var list corev1.NamespaceList
	err := cluster.List(ctx, &list, client.HasLabels{workload.RunLabel})
	return list.Items, err
}
