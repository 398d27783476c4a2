package controller

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	routerv1 "github.com/assay-project/assay/operator/api/router/v1alpha1"
	"github.com/assay-project/assay/operator/api/v1alpha1"
	"github.com/assay-project/assay/operator/internal/label"
	"github.com/assay-project/assay/operator/internal/status"
	"github.com/assay-project/assay/operator/render"
)

type routerReconciler struct {
	*writer
	images render.Images
}

// AddRouters registers the controller of ModelRouters with a manager whose cache has [CacheOptions].
func AddRouters(mgr manager.Manager, images render.Images) error {
	r := &routerReconciler{writer: &writer{client: mgr.GetClient(), live: mgr.GetAPIReader()}, images: images}
	beside := handler.EnqueueRequestsFromMapFunc(r.routersBeside)
	b := builder.ControllerManagedBy(mgr).
		For(&routerv1.ModelRouter{}).
		Watches(&v1alpha1.LLMService{}, beside, builder.WithPredicates(routesChanged)).
		Watches(&corev1.Service{}, beside)
	for _, child := range []client.Object{
		&appsv1.Deployment{}, &corev1.Pod{}, &corev1.ServiceAccount{}, &rbacv1.Role{}, &rbacv1.RoleBinding{},
	} {
		b = b.Watches(child, handler.EnqueueRequestsFromMapFunc(routerOf))
	}
	return b.Complete(r)
}

// routesChanged leaves out a service's waking and sleeping, which change no route.
var routesChanged = predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
	before, after := e.ObjectOld.(*v1alpha1.LLMService), e.ObjectNew.(*v1alpha1.LLMService)
	return before.Generation != after.Generation || !maps.Equal(before.Labels, after.Labels) ||
		!slices.Equal(before.Status.ServedModels, after.Status.ServedModels)
}}

func routerOf(_ context.Context, child client.Object) []reconcile.Request {
	name := child.GetLabels()[routerv1.LabelRouter]
	if name == "" {
		return nil
	}
	return []reconcile.Request{{NamespacedName: client.ObjectKey{Namespace: child.GetNamespace(), Name: name}}}
}

func (r *routerReconciler) routersBeside(ctx context.Context, object client.Object) (requests []reconcile.Request) {
	var routers routerv1.ModelRouterList
	err := r.client.List(ctx, &routers, client.InNamespace(object.GetNamespace()), client.UnsafeDisableDeepCopy)
	if err != nil {
		log.FromContext(ctx).Error(err, "Cannot list the routers of a namespace", "namespace", object.GetNamespace())
	}
	for i := range routers.Items {
		requests = append(requests, reconcile.Request{NamespacedName: client.ObjectKeyFromObject(&routers.Items[i])})
	}
	return requests
}

// Reconcile keeps the routes in the status up to date even while a child cannot be written.
func (r *routerReconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	router := &routerv1.ModelRouter{}
	if err := r.client.Get(ctx, request.NamespacedName, router); err != nil || router.DeletionTimestamp != nil {
		r.settled.forget(request.NamespacedName)
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	p := &parent{writer: r.writer, owner: router, kind: "ModelRouter", isNew: router.Status.EndpointURL == ""}
	seen, err := observeRouter(ctx, p, router)
	if err == nil {
		err = convergeRouter(ctx, p, render.Router(router, r.images))
	}
	if fault, ok := errors.AsType[*status.Cause](err); ok {
		seen.Fault, err = fault, nil
	}
	if next := status.NextOfRouter(router, seen); err == nil && !equality.Semantic.DeepEqual(router.Status, next) {
		router.Status = next
		err = r.client.Status().Update(ctx, router)
	}
	var result reconcile.Result
	switch {
	case isStale(err):
		result.RequeueAfter, err = staleRetryAfter, nil
	case err == nil && seen.Fault != nil:
		result.RequeueAfter = recheckAfter
	}
	return result, err
}

// observeRouter selects no service if the selector is not valid.
func observeRouter(
	ctx context.Context, p *parent, router *routerv1.ModelRouter,
) (seen status.RouterObserved, err error) {
	list := func(into client.ObjectList, matching client.ListOption) error {
		return p.client.List(ctx, into, client.InNamespace(router.Namespace), matching, client.UnsafeDisableDeepCopy)
	}
	var (
		pods     corev1.PodList
		gateways corev1.ServiceList
		services v1alpha1.LLMServiceList
	)
	seen.Deployment, err = cached[appsv1.Deployment](ctx, p, routerv1.DeploymentName(router.Name))
	err = errors.Join(err,
		list(&pods, client.MatchingLabels{routerv1.LabelRouter: router.Name}),
		list(&gateways, client.MatchingLabels{label.Component: label.Gateway}))
	slices.SortFunc(pods.Items, func(a, b corev1.Pod) int { return strings.Compare(a.Name, b.Name) })
	seen.Pods, seen.Gateways = pods.Items, gateways.Items
	if err != nil {
		return seen, err
	}

	selector, err := metav1.LabelSelectorAsSelector(cmp.Or(router.Spec.Selector, &metav1.LabelSelector{}))
	if err != nil {
		return seen, status.Because(v1alpha1.ReasonInvalidConfiguration, "Correct spec.selector: %v", err)
	}
	err = list(&services, client.MatchingLabelsSelector{Selector: selector})
	seen.Selected = services.Items
	return seen, err
}

func convergeRouter(ctx context.Context, p *parent, want *render.RouterChildren) error {
	if err := p.applyService(ctx, want.Service); err != nil { // first, since its name is the likeliest to be taken
		return err
	}
	if err := p.applyRights(ctx, want.Account, want.Role, want.Binding); err != nil {
		return err
	}
	return apply(ctx, p, want.Deployment, func(live *appsv1.Deployment) { overwriteDeployment(live, want.Deployment) })
}
