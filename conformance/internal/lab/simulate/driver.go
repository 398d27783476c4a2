package simulate

import (
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/harness/allocation"
	"github.com/assay-project/assay/conformance/internal/kube"
)

// withdrawnLabel marks what a temporary DRA driver has outside its namespace.
const withdrawnLabel = "assay.dev/temporary-driver"

// createDriverObjects gives the simulated DRA driver its rights. A DeviceClass that is there already stays as it is.
func (p Plugin) createDriverObjects(ctx context.Context, cluster *kube.Cluster) error {
	var namespace corev1.Namespace
	if err := cluster.Get(ctx, client.ObjectKey{Name: p.Namespace}, &namespace); err != nil {
		return err
	}
	objects := p.Profile.SimulatedDriverObjects(p.Namespace)
	for _, object := range []client.Object{objects.Class, objects.Account, objects.Role, objects.Binding} {
		if p.Temporary {
			object.SetLabels(labels.Merge(object.GetLabels(), labels.Set{withdrawnLabel: "true"}))
			// As the namespace's dependent, it goes even if no node has a record of the driver yet.
			owner := metav1.OwnerReference{APIVersion: "v1", Kind: "Namespace", Name: namespace.Name, UID: namespace.UID}
			object.SetOwnerReferences([]metav1.OwnerReference{owner})
		}
		if err := cluster.Create(ctx, object); client.IgnoreAlreadyExists(err) != nil {
			return err
		}
	}
	return nil
}

// published counts the devices of the profile's class on a node.
func (p Plugin) published(ctx context.Context, cluster *kube.Cluster, node string) (int, error) {
	all, err := allocation.OfClass(ctx, cluster, p.Profile.DeviceClass())
	return len(slices.DeleteFunc(all, func(device allocation.Published) bool { return device.Node != node })), err
}

// withdrawDriver removes what a temporary driver that has stopped left in the API. Kubernetes would too, but only
// after a while, in which the next run would take it for devices that work.
func withdrawDriver(ctx context.Context, cluster *kube.Cluster, node, driver string) error {
	onNode := client.MatchingFields{
		resourcev1.ResourceSliceSelectorNodeName: node, resourcev1.ResourceSliceSelectorDriver: driver,
	}
	temporary := client.HasLabels{withdrawnLabel}
	return errors.Join(
		deleteEach(ctx, cluster, &resourcev1.ResourceSliceList{}, onNode),
		deleteEach(ctx, cluster, &resourcev1.DeviceClassList{}, temporary),
		deleteEach(ctx, cluster, &rbacv1.ClusterRoleBindingList{}, temporary),
		deleteEach(ctx, cluster, &rbacv1.ClusterRoleList{}, temporary),
	)
}

func deleteEach(ctx context.Context, cluster *kube.Cluster, list client.ObjectList, which client.ListOption) error {
	if err := cluster.List(ctx, list, which); err != nil {
		return fmt.Errorf("find what the simulated DRA driver left: %w", err)
	}
	return meta.EachListItem(list, func(item runtime.Object) error {
		return client.IgnoreNotFound(cluster.Delete(ctx, item.(client.Object)))
	})
}
