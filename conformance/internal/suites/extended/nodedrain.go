package extended

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/harness/allocation"
	"github.com/assay-project/assay/conformance/internal/stack"
	"github.com/assay-project/assay/reports"
)

const beforeEviction harness.Moment = "before the eviction"

// NodeDrain checks what `kubectl drain` does to a service. It evicts only the run's own pod.
var NodeDrain = harness.Check{
	ID:    "extended.node-drain",
	Level: reports.LevelScaleToZero,
	Summary: "A busy backend can be evicted. " +
		"Its stream completes, as in `scale.drain`. " +
		"The next request is served. " +
		"If another node has room and the run may cordon, that node serves it. " +
		"With the feature `disruption-budgets`, a budget lets a drain evict one of two gateways, but not " +
		"both. " +
		"With that feature, the same holds for a minimum of two backends that can move to another node",
	Uses: harness.UsesMainService | harness.UsesAllDevices,
	Faults: []harness.Fault{
		{
			Name: "blocking-budget", Does: "A disruption budget lets no backend go", Cause: "a drain of its node would not end",
			When: beforeEviction, Act: addBudget(stack.RoleBackend, "0%"),
		},
		{
			Name: "empty-budget", Does: "A disruption budget lets every gateway go at once", Cause: "all 2 at once",
			When: beforeEviction, Act: addBudget(stack.RoleGateway, "100%"),
		},
	},
	Run: harness.OnMain(nodeDrain),
}

func nodeDrain(ctx context.Context, t *harness.T, service *harness.Service) (string, error) {
	observed, err := evictBusyBackend(ctx, t, service)
	if err != nil {
		return "", err
	}
	if slices.Contains(t.Stack.Features, stack.FeatureDisruptionBudgets) {
		budgets, err := judgeBudgets(ctx, t, service)
		if err != nil {
			return "", err
		}
		observed = append(observed, budgets...)
	}
	return strings.Join(observed, "; "), nil
}

func evictBusyBackend(ctx context.Context, t *harness.T, service *harness.Service) (observed []string, err error) {
	stream, err := service.StartStream(ctx)
	if err != nil {
		return nil, harness.Unobserved(err)
	}
	drained := stream.Pod.Spec.NodeName
	whyNot, err := whyNotCordon(ctx, t, service, drained)
	if err != nil {
		return nil, harness.Unobserved(err)
	}
	if whyNot == "" {
		t.Cleanup(func(ctx context.Context) error { return t.Cluster.Uncordon(ctx, t.RunID) })
		if err := t.Cluster.Cordon(ctx, drained, t.RunID); err != nil {
			return nil, harness.Unobserved(err)
		}
	}

	evicted := time.Now()
	if err := evict(ctx, t, stream.Pod); err != nil {
		return nil, err
	}
	survived, err := service.Survives(ctx, stream, evicted)
	if err != nil {
		return nil, err
	}
	if _, err := service.Wake(ctx, harness.AsJSON); err != nil {
		return nil, fmt.Errorf("after the eviction: %w", err)
	}
	if whyNot != "" {
		return []string{survived, "the next request was served", "no node was cordoned, since " + whyNot}, nil
	}
	moved, err := servesElsewhere(ctx, t, service, drained)
	if err != nil {
		return nil, err
	}
	return []string{survived, moved}, harness.Unobserved(t.Cluster.Uncordon(ctx, t.RunID))
}

// whyNotCordon is empty if the run may cordon the node, and the backend would then have somewhere to go.
func whyNotCordon(ctx context.Context, t *harness.T, service *harness.Service, node string) (string, error) {
	if service.CacheIsOnOneNode() {
		return "the cache is on one node", nil
	}
	nodes, err := t.Allocator.Capacity(ctx, service.Spec)
	others := slices.DeleteFunc(nodes, func(n allocation.Node) bool { return n.Name == node })
	switch {
	case allocation.Room(others, t.Namespace.Name, service.Accelerators()) == 0:
		return "no other has room for the backend", err
	case !t.MayCordon:
		return "that needs -cordon", nil
	}
	return "", nil
}

func evict(ctx context.Context, t *harness.T, pod *corev1.Pod) error {
	t.Waiting(ctx, "the eviction of "+pod.Name)
	t.Reach(ctx, beforeEviction)
	err := t.Cluster.SubResource("eviction").Create(ctx, pod.DeepCopy(), &policyv1.Eviction{})
	if apierrors.IsTooManyRequests(err) {
		return fmt.Errorf("the eviction of %s was refused, so a drain of its node would not end: %v", pod.Name, err.Error())
	}
	return harness.Unobserved(err)
}

// servesElsewhere asks a replica on another node itself, since the gateway does not say which one answered.
func servesElsewhere(ctx context.Context, t *harness.T, service *harness.Service, drained string) (string, error) {
	stop := service.KeepAwake(ctx)
	defer stop()
	var moved *corev1.Pod
	what := "a ready backend on another node than " + drained
	err := t.Await(ctx, what, t.Profile.Limits.ColdStart.Duration, func(ctx context.Context) error {
		ready, err := service.ReadyReplicas(ctx, 1)
		if err != nil {
			return err
		}
		elsewhere := slices.IndexFunc(ready, func(pod corev1.Pod) bool { return pod.Spec.NodeName != drained })
		if elsewhere < 0 {
			return fmt.Errorf("%s is still there", ready[0].Name)
		}
		moved = &ready[elsewhere]
		return nil
	})
	if err != nil {
		return "", err
	}
	if _, err := service.Replica(moved).Answer(ctx, harness.AsJSON); err != nil {
		return "", err
	}
	return fmt.Sprintf("with %s cordoned, the service answered from %s", drained, moved.Spec.NodeName), nil
}
