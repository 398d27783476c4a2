package target

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/harness/allocation"
	"github.com/assay-project/assay/conformance/internal/workload"
)

// karpenterLabel is on each node that Karpenter manages.
const karpenterLabel = "karpenter.sh/nodepool"

// holdNodes keeps node autoscalers from removing the run's nodes, which are empty whenever the backend is at zero.
// A pod in the run's namespace does that, so no node is changed.
func (c *cluster) holdNodes(ctx context.Context, setup Setup, p plan) error {
	if c.inLab != nil || !c.config.Needs.Devices {
		return nil
	}
	m := workload.Of(p.profile, c.namespace.Name, workload.MainService)
	nodes, err := c.nodesToHold(ctx, p, m)
	if err != nil {
		return err
	}
	for _, node := range nodes {
		pod := workload.HoldingPod(m, node, p.profile.Inspection.WithDefaults().Idle)
		if err := c.connection.Create(ctx, pod); err != nil {
			setup.Say(fmt.Sprintf("warning: an autoscaler may remove the node %s while it is empty: %v; "+
				"annotate the node with karpenter.sh/do-not-disrupt=true until the run ends", node, err))
			continue
		}
		setup.Say(fmt.Sprintf("the pod %s keeps autoscalers from removing the node %s", pod.Name, node))
		if c.config.Keep { // otherwise it goes with the namespace
			setup.Cleanups.Push("removing the pod that holds the node "+node, func(ctx context.Context) error {
				return client.IgnoreNotFound(c.connection.Delete(ctx, pod))
			})
		}
	}
	return nil
}

// nodesToHold returns the node that the run keeps to. If there is none, it returns those of Karpenter's that have the
// most free devices, and no more than the replicas need.
func (c *cluster) nodesToHold(ctx context.Context, p plan, m workload.Spec) (held []string, err error) {
	eligible, err := allocation.For(c.connection, p.profile).Capacity(ctx, m)
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(eligible, func(a, b allocation.Node) int { return b.Free() - a.Free() })
	missing := int(m.Scaling().Max)
	for _, candidate := range eligible {
		room := candidate.Free() / m.Accelerators()
		if missing <= 0 || room == 0 && p.pinnedTo == "" {
			break
		}
		missing -= room
		var node corev1.Node
		if err := c.connection.Get(ctx, client.ObjectKey{Name: candidate.Name}, &node); err != nil {
			return nil, err
		}
		if p.pinnedTo != "" || metav1.HasLabel(node.ObjectMeta, karpenterLabel) {
			held = append(held, node.Name)
		}
	}
	return held, nil
}
