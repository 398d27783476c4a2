// Package controller keeps the children and the status of every LLMService and ModelRouter in step with its spec.
package controller

import (
	"context"

	kedav1 "github.com/kedacore/keda/v2/apis/keda/v1alpha1"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/assay-project/assay/operator/api/v1alpha1"
	"github.com/assay-project/assay/operator/internal/arbiter"
	"github.com/assay-project/assay/operator/internal/label"
	"github.com/assay-project/assay/operator/render"
)

const workers = 8

type reconciler struct {
	*writer
	events    events.EventRecorder
	images    render.Images
	shortages *arbiter.Shortages

	keda, dra *optionalKind
	turns     turns
}

// Add registers the controller with a manager whose cache has [CacheOptions].
func Add(ctx context.Context, mgr manager.Manager, images render.Images, shortages *arbiter.Shortages) error {
	r := &reconciler{
		writer: &writer{client: mgr.GetClient(), live: mgr.GetAPIReader()}, events: mgr.GetEventRecorder(label.Operator),
		images: images, shortages: shortages,
	}
	err := mgr.GetFieldIndexer().IndexField(ctx, &corev1.Pod{}, label.PodIndex, func(pod client.Object) []string {
		return []string{pod.GetLabels()[label.Instance]}
	})
	if err != nil {
		return err
	}

	byLabel := handler.EnqueueRequestsFromMapFunc(label.ServiceOf)
	beside := handler.EnqueueRequestsFromMapFunc(r.servicesBeside)
	b := builder.ControllerManagedBy(mgr).
		For(&v1alpha1.LLMService{}).
		Watches(&v1alpha1.InferenceRuntime{}, handler.EnqueueRequestsFromMapFunc(r.usersOf)).
		Watches(&policyv1.PodDisruptionBudget{}, handler.EnqueueRequestsFromMapFunc(r.servicesUnder),
			builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		Watches(&corev1.Namespace{}, beside, builder.WithPredicates(groupAssigned)).
		Watches(&corev1.PersistentVolumeClaim{}, beside, builder.WithPredicates(claimCameOrWent)).
		Watches(&corev1.Node{}, beside, builder.WithPredicates(devicesChanged)).
		WatchesRawSource(shortages.Changes()).
		WithOptions(controller.Options{MaxConcurrentReconciles: workers})
	for _, child := range []client.Object{
		&appsv1.Deployment{}, &batchv1.Job{}, &corev1.Pod{}, &corev1.Service{}, &corev1.PersistentVolumeClaim{},
		&corev1.ServiceAccount{}, &rbacv1.Role{}, &rbacv1.RoleBinding{},
	} {
		b = b.Watches(child, byLabel)
	}
	c, err := b.Build(r)
	if err != nil {
		return err
	}
	optional := func(object client.Object) *optionalKind {
		return &optionalKind{client: r.client, object: object, watch: func() error {
			return c.Watch(source.Kind(mgr.GetCache(), object, byLabel))
		}}
	}
	r.keda, r.dra = optional(&kedav1.ScaledObject{}), optional(&resourcev1.ResourceClaimTemplate{})
	return nil
}

// usersOf returns the services that name the runtime, and all that choose by vendor, since it may change their choice.
func (r *reconciler) usersOf(ctx context.Context, rt client.Object) []reconcile.Request {
	var services v1alpha1.LLMServiceList
	if err := r.client.List(ctx, &services, client.UnsafeDisableDeepCopy); err != nil {
		log.FromContext(ctx).Error(err, "Cannot list the users of a runtime", "runtime", rt.GetName())
	}
	var requests []reconcile.Request
	for i := range services.Items {
		if svc := &services.Items[i]; svc.Spec.Runtime.Name == rt.GetName() || svc.Spec.Runtime.Selector != nil {
			requests = append(requests, reconcile.Request{NamespacedName: client.ObjectKeyFromObject(svc)})
		}
	}
	return requests
}
