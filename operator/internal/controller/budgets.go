package controller

import (
	"context"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/assay-project/assay/operator/api/v1alpha1"
	"github.com/assay-project/assay/operator/internal/label"
	"github.com/assay-project/assay/operator/render"
)

// syncBudgets writes the disruption budgets that are due, and deletes those that no longer are.
// Kubernetes refuses to evict a pod that two budgets cover, so a user's own budget takes the place of ours.
func (p *pass) syncBudgets(ctx context.Context, want *render.Children) error {
	var existing policyv1.PodDisruptionBudgetList
	if err := p.client.List(ctx, &existing, client.InNamespace(p.svc.Namespace)); err != nil {
		return err
	}
	var written []string
	for _, due := range []struct {
		budget *policyv1.PodDisruptionBudget
		over   *appsv1.Deployment
	}{{want.BackendBudget, want.Backend}, {want.GatewayBudget, want.Gateway}} {
		if due.budget == nil || p.hasOwnBudget(existing.Items, due.over) {
			continue
		}
		overwrite := func(live *policyv1.PodDisruptionBudget) { live.Spec = due.budget.Spec }
		if err := apply(ctx, p.parent, due.budget, overwrite); err != nil {
			return err
		}
		written = append(written, due.budget.Name)
	}
	stale := func(budget *policyv1.PodDisruptionBudget) bool { return !slices.Contains(written, budget.Name) }
	return prune(ctx, p.parent, existing.Items, stale)
}

// hasOwnBudget reports whether a budget that is not the operator's covers the pods of a Deployment.
func (p *pass) hasOwnBudget(budgets []policyv1.PodDisruptionBudget, deployment *appsv1.Deployment) bool {
	return slices.ContainsFunc(budgets, func(budget policyv1.PodDisruptionBudget) bool {
		selector, err := metav1.LabelSelectorAsSelector(budget.Spec.Selector)
		covers := err == nil && selector.Matches(labels.Set(deployment.Spec.Template.Labels))
		return covers && !metav1.IsControlledBy(&budget, p.svc)
	})
}

// servicesUnder returns the service that owns a budget. A user's budget may cover any service of its namespace.
func (r *reconciler) servicesUnder(ctx context.Context, budget client.Object) []reconcile.Request {
	if isChild(budget) {
		return label.ServiceOf(ctx, budget)
	}
	var services v1alpha1.LLMServiceList
	err := r.client.List(ctx, &services, client.InNamespace(budget.GetNamespace()), client.UnsafeDisableDeepCopy)
	if err != nil {
		log.FromContext(ctx).Error(err, "Cannot list the services under a disruption budget", "budget", budget.GetName())
	}
	var requests []reconcile.Request
	for i := range services.Items {
		requests = append(requests, reconcile.Request{NamespacedName: client.ObjectKeyFromObject(&services.Items[i])})
	}
	return requests
}
