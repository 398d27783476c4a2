package tenancy

import (
	"context"
	"errors"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/internal/openshift"
)

// AwaitAssignedIDs waits until OpenShift has given a new namespace its user and group IDs, and updates namespace.
// On any other cluster it returns at once.
func AwaitAssignedIDs(ctx context.Context, cluster *kube.Cluster, namespace *corev1.Namespace) error {
	what := "OpenShift to assign user IDs to the namespace " + namespace.Name
	return kube.Await(ctx, what, time.Minute, func(ctx context.Context) error {
		constrained, err := cluster.HasSCCs(ctx)
		if err != nil || !constrained {
			return err
		}
		if err := cluster.Get(ctx, client.ObjectKeyFromObject(namespace), namespace); err != nil {
			return err
		}
		if _, assigned := openshift.Group(namespace); !assigned {
			return errors.New("it lacks the annotation " + openshift.UsersAnnotation)
		}
		return nil
	})
}
