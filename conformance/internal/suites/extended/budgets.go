package extended

import (
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/harness/allocation"
	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/operator/api/v1alpha1"
)

// judgeBudgets gives the service two gateways and, if they can move, a minimum of two backends. Those are the cases
// in which a disruption budget is due. Another operator keeps one gateway, since the base API has no field for more.
func judgeBudgets(ctx context.Context, t *harness.T, service *harness.Service) (observed []string, err error) {
	nodes, err := t.Allocator.Capacity(ctx, service.Manifests)
	if err != nil {
		return nil, harness.Unobserved(err)
	}
	room := allocation.Room(nodes, t.Namespace.Name, service.Accelerators())
	twoBackends := !service.CacheIsOnOneNode() && min(room, int(service.Scaling().Max)) >= 2
	if err := doubleUp(ctx, t, service, twoBackends); err != nil {
		return nil, harness.Unobserved(err)
	}

	gateways := "the base API cannot ask for a second gateway"
	if t.Operator.Reference {
		gateways, err = awaitBudget(ctx, t, "gateways", v1alpha1.LabelGateway+"="+service.Name)
	}
	if err != nil {
		return nil, err
	}
	if !twoBackends {
		return []string{gateways, "no budget is due for its backends"}, nil
	}
	limit := t.Profile.Limits.ScaleOut.Duration
	if _, err := service.AwaitReplicas(ctx, "a minimum of two backends", 2, limit); err != nil {
		return nil, err
	}
	selector := labels.Set{v1alpha1.LabelService: service.Name, v1alpha1.LabelRuntime: service.Runtime.Name}
	backends, err := awaitBudget(ctx, t, "backends", selector.String())
	return []string{gateways, backends}, err
}

// doubleUp changes the service until the attempt ends.
func doubleUp(ctx context.Context, t *harness.T, service *harness.Service, backendsToo bool) error {
	var before v1alpha1.LLMService
	if err := t.Cluster.Get(ctx, client.ObjectKeyFromObject(service.Service), &before); err != nil {
		return err
	}
	doubled := before.DeepCopy()
	if t.Operator.Reference {
		doubled.Spec.Endpoint.Replicas = max(2, before.Spec.Endpoint.Replicas)
	}
	if backendsToo {
		doubled.Spec.Scaling.Min = 2
	}
	t.Cleanup(func(ctx context.Context) error {
		if err := t.Cluster.Patch(ctx, before.DeepCopy(), client.MergeFrom(doubled)); err != nil {
			return err
		}
		// The next check must not talk to a gateway that is about to go.
		return kube.Await(ctx, "the spare gateway to go", t.Profile.Limits.Drain.Duration, func(ctx context.Context) error {
			pods, err := t.Cluster.PodsMatching(ctx, t.Namespace.Name, v1alpha1.LabelGateway+"="+service.Name)
			if len(pods) > int(max(1, before.Spec.Endpoint.Replicas)) {
				return errors.New(kube.Describe(pods...))
			}
			return err
		})
	})
	return t.Cluster.Patch(ctx, doubled.DeepCopy(), client.MergeFrom(&before))
}

func awaitBudget(ctx context.Context, t *harness.T, what, selector string) (observed string, err error) {
	err = t.Await(ctx, "a disruption budget for the "+what, t.Profile.Limits.Ready.Duration, func(ctx context.Context) error {
		pods, err := t.Cluster.PodsMatching(ctx, t.Namespace.Name, selector)
		if err != nil {
			return err
		}
		ready := kube.ReadyOnly(pods)
		if len(ready) < 2 {
			return errors.New(kube.Describe(pods...))
		}
		var budgets policyv1.PodDisruptionBudgetList
		if err := t.Cluster.List(ctx, &budgets, client.InNamespace(t.Namespace.Name)); err != nil {
			return err
		}
		allowed, err := disruptionsAllowed(budgets.Items, ready)
		observed = fmt.Sprintf("a budget lets a drain take %d of %d %s", allowed, len(ready), what)
		return err
	})
	return observed, err
}

// disruptionsAllowed is how many of some ready pods Kubernetes would evict at once. It must be some, but not all.
func disruptionsAllowed(budgets []policyv1.PodDisruptionBudget, ready []corev1.Pod) (int, error) {
	covering := slices.DeleteFunc(slices.Clone(budgets), func(budget policyv1.PodDisruptionBudget) bool {
		selector, err := metav1.LabelSelectorAsSelector(budget.Spec.Selector)
		leftOut := func(pod corev1.Pod) bool { return !selector.Matches(labels.Set(pod.Labels)) }
		return err != nil || slices.ContainsFunc(ready, leftOut)
	})
	if len(covering) != 1 {
		return 0, fmt.Errorf("%d budgets cover them, expected one", len(covering))
	}
	budget := covering[0]
	allowed := int(budget.Status.DisruptionsAllowed)
	switch {
	case budget.Status.ObservedGeneration < budget.Generation || int(budget.Status.CurrentHealthy) != len(ready):
		return 0, fmt.Errorf("the budget %s counts %d ready pods, expected %d",
			budget.Name, budget.Status.CurrentHealthy, len(ready))
	case allowed == 0:
		return 0, fmt.Errorf("the budget %s lets none of the %d go", budget.Name, len(ready))
	case allowed >= len(ready):
		return 0, fmt.Errorf("the budget %s lets a drain take all %d at once", budget.Name, len(ready))
	}
	return allowed, nil
}

// addBudget is a fault's action: it puts a budget over the run's pods that have a label.
func addBudget(label, maxUnavailable string) func(context.Context, *harness.T) error {
	return func(ctx context.Context, t *harness.T) error {
		hasLabel := metav1.LabelSelectorRequirement{Key: label, Operator: metav1.LabelSelectorOpExists}
		return t.Cluster.Create(ctx, &policyv1.PodDisruptionBudget{
			ObjectMeta: metav1.ObjectMeta{Namespace: t.Namespace.Name, Name: "injected"},
			Spec: policyv1.PodDisruptionBudgetSpec{
				Selector:       &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{hasLabel}},
				MaxUnavailable: new(intstr.FromString(maxUnavailable)),
			},
		})
	}
}
