package tenancy

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/stack/noctaya"
	"github.com/assay-project/assay/conformance/internal/workload"
)

// keptAnnotation marks the namespace of a run that has ended and kept it. Its value is the hostname of the node to
// which that run was pinned, and where its weights are, or is empty.
const keptAnnotation = "assay.dev/kept"

// MarkKept lets a later run take the namespace over.
func MarkKept(ctx context.Context, cluster *kube.Cluster, namespace, pinnedTo string) error {
	return annotate(ctx, cluster, namespace, keptAnnotation, pinnedTo)
}

// Kept is a namespace that an ended run kept.
type Kept struct{ *corev1.Namespace }

// FindKept returns nil unless the namespace of that name is a kept one.
func FindKept(ctx context.Context, cluster *kube.Cluster, name string) (*Kept, error) {
	namespace := &corev1.Namespace{}
	if err := cluster.Get(ctx, client.ObjectKey{Name: name}, namespace); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	ours := metav1.HasLabel(namespace.ObjectMeta, workload.RunLabel)
	if !ours || !metav1.HasAnnotation(namespace.ObjectMeta, keptAnnotation) || namespace.DeletionTimestamp != nil {
		return nil, nil
	}
	return &Kept{namespace}, nil
}

// PinnedTo is the hostname of the node that the earlier run kept to, or "".
func (k *Kept) PinnedTo() string { return k.Annotations[keptAnnotation] }

// Claim makes the namespace a new run's, and marks it as in use until leave is called. Of two runs that try at once,
// one fails.
func (k *Kept) Claim(
	ctx context.Context, cluster *kube.Cluster, runID string,
) (_ *corev1.Namespace, leave func(), _ error) {
	if err := noctaya.DeleteRuntimes(ctx, cluster, k.Labels[workload.RunLabel]); err != nil {
		return nil, nil, err
	}
	claimed := k.DeepCopy()
	claimed.Labels[workload.RunLabel] = runID
	delete(claimed.Annotations, keptAnnotation)
	patch := client.MergeFromWithOptions(k.Namespace, client.MergeFromWithOptimisticLock{})
	if err := cluster.Patch(ctx, claimed, patch); err != nil {
		return nil, nil, fmt.Errorf("take over the namespace %s: %w", k.Name, err)
	}
	return claimed, startHeartbeat(ctx, cluster, k.Name), nil
}

// Clear removes the earlier run's services and pods, and returns when nothing of them could be mistaken for the new
// run's. If the namespace has a claim named spare, that stays, with no owner, and spared is true.
func (k *Kept) Clear(ctx context.Context, cluster *kube.Cluster, spare string) (spared bool, err error) {
	var claims corev1.PersistentVolumeClaimList
	if err := cluster.List(ctx, &claims, client.InNamespace(k.Name)); err != nil {
		return false, err
	}
	for _, claim := range claims.Items {
		if claim.Name != spare || claim.DeletionTimestamp != nil {
			continue
		}
		ownerless := claim.DeepCopy()
		ownerless.OwnerReferences = nil
		if err := cluster.Patch(ctx, ownerless, client.MergeFrom(&claim)); err != nil {
			return false, err
		}
		spared = true
	}
	if err := empty(ctx, cluster, k.Name); err != nil {
		return false, err
	}
	return spared, kube.Await(ctx, "the earlier run's objects to go", removalLimit, func(ctx context.Context) error {
		return noChildren(ctx, cluster, k.Name)
	})
}

// DeleteClaim deletes a claim that Clear spared, and returns when it is gone.
func (k *Kept) DeleteClaim(ctx context.Context, cluster *kube.Cluster, name string) error {
	claim := &corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Namespace: k.Name, Name: name}}
	return kube.Await(ctx, "the claim "+name+" to go", removalLimit, func(ctx context.Context) error {
		err := cluster.Delete(ctx, claim)
		if apierrors.IsNotFound(err) {
			return nil
		}
		return cmp.Or(err, errors.New("it is still terminating"))
	})
}

// childKinds are the objects of a service that checks read, or that would be in the way of a new service.
var childKinds = []metav1.TypeMeta{
	{APIVersion: "apps/v1", Kind: "Deployment"},
	{APIVersion: "batch/v1", Kind: "Job"},
	{APIVersion: "v1", Kind: "Service"},
	{APIVersion: "v1", Kind: "PersistentVolumeClaim"},
	{APIVersion: "keda.sh/v1alpha1", Kind: "ScaledObject"},
}

// noChildren holds if nothing in the namespace belongs to a service. What a run itself leaves there has no owner.
func noChildren(ctx context.Context, cluster *kube.Cluster, namespace string) error {
	for _, kind := range childKinds {
		list := metav1.PartialObjectMetadataList{TypeMeta: kind}
		err := cluster.List(ctx, &list, client.InNamespace(namespace))
		if err != nil && !meta.IsNoMatchError(err) && !apierrors.IsForbidden(err) {
			return err
		}
		for _, object := range list.Items {
			if len(object.OwnerReferences) > 0 {
				return fmt.Errorf("the %s %s is still there", kind.Kind, object.Name)
			}
		}
	}
	return nil
}
