package controller

import (
	"context"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"github.com/assay-project/assay/operator/api/v1alpha1"
	"github.com/assay-project/assay/operator/internal/status"
	"github.com/assay-project/assay/operator/render"
)

// findObstacle notes what would keep a backend from ever starting, so that a service at zero does not look well until
// its first request. It changes only the status. A request still makes a pod, for which a node autoscaler may add a
// node.
func (p *pass) findObstacle(ctx context.Context, want *render.Children) error {
	backend := &want.Backend.Spec.Template.Spec
	for _, volume := range backend.Volumes {
		source := volume.PersistentVolumeClaim
		if source == nil || (want.Cache != nil && source.ClaimName == want.Cache.Name) {
			continue
		}
		key := client.ObjectKey{Namespace: p.svc.Namespace, Name: source.ClaimName}
		err := p.client.Get(ctx, key, &corev1.PersistentVolumeClaim{})
		if apierrors.IsNotFound(err) {
			// The cache may not yet have a claim that was created together with the service.
			err = p.live.Get(ctx, key, &corev1.PersistentVolumeClaim{})
		}
		if apierrors.IsNotFound(err) {
			p.seen.Obstacle = status.Because(v1alpha1.ReasonClaimNotFound, "A backend cannot start: the namespace has "+
				"no PersistentVolumeClaim %s; create it, or correct the name", source.ClaimName)
			return nil
		}
		if err != nil {
			return err
		}
	}

	var nodes corev1.NodeList
	if err := p.client.List(ctx, &nodes, client.UnsafeDisableDeepCopy); err != nil {
		return err
	}
	p.seen.Obstacle = status.TooFewDevices(backend, nodes.Items)
	return nil
}

// claimCameOrWent passes the two changes of a claim that findObstacle looks for. At the operator's start, every
// service is reconciled anyway. A service's own cache is left out, or each new service would reconcile all others.
var claimCameOrWent = predicate.Funcs{
	CreateFunc: func(e event.CreateEvent) bool { return !e.IsInInitialList && !isChild(e.Object) },
	DeleteFunc: func(e event.DeleteEvent) bool { return !isChild(e.Object) },
	UpdateFunc: func(event.UpdateEvent) bool { return false },
}

func isChild(object client.Object) bool {
	owner := metav1.GetControllerOfNoCopy(object)
	return owner != nil && owner.Kind == "LLMService"
}

// devicesChanged passes the changes of nodes that findObstacle looks for.
var devicesChanged = predicate.Funcs{
	CreateFunc: func(e event.CreateEvent) bool { return !e.IsInInitialList && listsDevices(e.Object) },
	DeleteFunc: func(e event.DeleteEvent) bool { return listsDevices(e.Object) },
	UpdateFunc: func(e event.UpdateEvent) bool {
		before, after := e.ObjectOld.(*corev1.Node), e.ObjectNew.(*corev1.Node)
		same := maps.Equal(before.Labels, after.Labels) &&
			equality.Semantic.DeepEqual(before.Status.Capacity, after.Status.Capacity)
		return !same && (listsDevices(before) || listsDevices(after))
	},
}

func listsDevices(node client.Object) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(node.(*corev1.Node).Status.Capacity)), status.IsDevice)
}
