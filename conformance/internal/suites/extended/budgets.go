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
	"github.com/assay-project/assay/conformance/internal/stack"
	"github.com/assay-project/assay/conformance/internal/workload"
)

// judgeBudgets gives the service two gateways and, if they can move, a minimum of two backends. Those are the cases
// in which a disruption budget is due. Another operator keeps one gateway, since the base API has no field for more.
func judgeBudgets(ctx context.Context, t *harness.T, service *harness.Service) (observed []string, err error) {
	nodes, err := t.Allocator.Capacity(ctx, service.Spec)
	if err != nil {
		return nil, harness.Unobserved(err)
	}
	room := allocation.Room(nodes, t.Namespace.Name, service.Accelerators())
	twoBackends := !service.CacheIsOnOneNode() && min(room, int(service.Scaling().Max)) >= 2
	if err := doubleUp(ctx, t, service, twoBackends); err != nil {
		return nil, harness.Unobserved(err)
	}

	gateways := "the base API cannot ask for a second gateway"
	if t.Stack.Reference {
		gateways, err = awaitBudget(ctx, t, "gateways", gatewaysOf(t, service))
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
	backends, err := awaitBudget(ctx, t, "backends", t.Stack.Labels(service.Spec).String())
	return []string{gateways, backends}, err
}

// gatewaysOf selects the pods of a service's gateway.
func gatewaysOf(t *harness.T, service *harness.Service) string {
	return t.Stack.PodsWith(stack.RoleGateway).ServiceLabel + "=" + service.Name()
}

// doubleUp changes the service until the attempt ends.
func doubleUp(ctx context.Context, t *harness.T, service *harness.Service, backendsToo bool) error {
	resize := func(ctx context.Context, gateways, backends int32) error {
		return service.Edit(ctx, func(m workload.Spec) {
			m.SetGateways(gateways)
			m.Rescale(func(s *workload.Scaling) { s.Min = backends })
		})
	}
	gateways, backends := service.Gateways(), service.Scaling().Min
	t.Cleanup(func(ctx context.Context) error {
		if err := resize(ctx, service.Gateways(), service.Scaling().Min); err != nil {
			return err
		}
		// The next check must not talk to a gateway that is about to go.
		return kube.Await(ctx, "the spare gateway to go", t.Profile.Limits.Drain.Duration, func(ctx context.Context) error {
			pods, err := t.Cluster.PodsMatching(ctx, t.Namespace.Name, gatewaysOf(t, service))
			if len(pods) > int(service.Gateways()) {
				return errors.New(kube.Describe(pods...))
			}
			return err
		})
	})
	if t.Stack.Reference {
		gateways = max(2, gateways)
	}
	if backendsToo {
		backends = 2
	}
	return resize(ctx, gateways, backends)
}

func awaitBudget(ctx context.Context, t *harness.T, what, selector string) (observed string, err error) {
	err = t.Await(ctx, "a disruption budget for the "+what, t.Profile.Limits.Ready.Duration,
		func(ctx context.Context) error {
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

// addBudget is a fault's action: it puts a budget over the run's pods that have a role.
func addBudget(role, maxUnavailable string) func(context.Context, *harness.T) error {
	return func(ctx context.Context, t *harness.T) error {
		selector, err := metav1.ParseToLabelSelector(t.Stack.PodsWith(role).Selector)
		if err != nil {
			return err
		}
		return t.Cluster.Create(ctx, &policyv1.PodDisruptionBudget{
			ObjectMeta: metav1.ObjectMeta{Namespace: t.Namespace.Name, Name: "injected"},
			Spec: policyv1.PodDisruptionBudgetSpec{
				Selector:       selector,
				MaxUnavailable: new(intstr.FromString(maxUnavailable)),
			},
		})
	}
}
