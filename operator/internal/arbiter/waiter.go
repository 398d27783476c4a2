package arbiter

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	schedulinghelpers "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/assay-project/assay/operator/internal/sharing"
)

const (
	// preemptionTime is how long the scheduler is given to evict pods itself, for a pod that it has nominated.
	preemptionTime = 3 * time.Second
	// volumeLifetime is how long a volume's nodes are remembered.
	volumeLifetime = time.Minute
	// selectedNode is on a claim whose volume is being made for that node.
	selectedNode = "volume.kubernetes.io/selected-node"
)

// addWaiter gives a tenant its oldest pod that lacks a device, unless no node could take that pod even if empty.
func (r *round) addWaiter(ctx context.Context, t *tenant, pods []backend) error {
	i := slices.IndexFunc(pods, func(b backend) bool { return b.lacks != "" })
	if i < 0 {
		return nil
	}
	pod := pods[i]
	if err := r.findSuitableNodes(ctx, t, pod); err != nil || len(t.suitable) == 0 {
		return err
	}
	t.waiting, t.wait = pod, r.waitOf(t, pod)
	nodes := slices.DeleteFunc(slices.Clone(t.suitable), func(node string) bool { return t.wait.refused.has(node, r.now) })
	if t.wait.promised == "" && pod.Status.NominatedNodeName != "" && r.now.Sub(pod.firstSeen) < preemptionTime {
		nodes = nil
	}
	// No node has any of a queue's quota free, so only a backend of the same queue can make room. It does so once.
	needs := pod.uses
	if pod.isQueued() && !r.memory.ledger.WasGiven(pod.key()) {
		needs = needs.Plus(pod.queueShare())
	}
	t.shape.Waiter = &sharing.Waiter{
		Pod: pod.key(), Needs: needs, Device: pod.lacks,
		Slack: t.Service.Spec.Scaling.ActivationTimeout.Duration - t.Service.Status.LoadTime.Duration,
		Nodes: nodes, Since: t.wait.since, Promised: t.wait.promised, CanReserve: pod.canReserve(),
	}
	return nil
}

// waitOf keeps a service's place from round to round. Gaining or losing a backend sends it to the back of the line.
func (r *round) waitOf(t *tenant, pod backend) *wait {
	holders := len(t.holding)
	last := r.memory.waits[t.key]
	switch {
	case last == nil:
		return &wait{since: pod.firstSeen, holders: holders, pod: pod.UID}
	case last.holders != holders:
		last.since, last.holders = r.now, holders
	}
	if last.pod != pod.UID {
		return &wait{since: last.since, holders: holders, pod: pod.UID}
	}
	return last
}

// findSuitableNodes applies the scheduler's filters that releasing a backend does not change.
func (r *round) findSuitableNodes(ctx context.Context, t *tenant, pod backend) error {
	volumes, err := r.volumeSelectors(ctx, pod)
	if err != nil {
		return err
	}
	required := nodeaffinity.GetRequiredNodeAffinity(pod.Pod)
	for i := range r.nodes {
		node := &r.nodes[i]
		selected, _ := required.Match(node) // a malformed selector matches nothing
		switch {
		case !selected || !r.capacityOf(node).Covers(pod.uses) || !tolerates(ctx, pod, node):
		case matchesAll(node, volumes) && t.mayJoin(pod, node.Name):
			t.suitable = append(t.suitable, node.Name)
		default:
			t.beyondCache = append(t.beyondCache, node.Name)
		}
	}
	return nil
}

// tolerates also covers nodes that are cordoned or not ready, since Kubernetes taints those.
func tolerates(ctx context.Context, pod backend, node *corev1.Node) bool {
	keepsOut := func(taint *corev1.Taint) bool { return taint.Effect != corev1.TaintEffectPreferNoSchedule }
	_, kept := schedulinghelpers.FindMatchingUntoleratedTaint(
		log.FromContext(ctx), node.Spec.Taints, pod.Spec.Tolerations, keepsOut, true)
	return !kept
}

func matchesAll(node *corev1.Node, selectors []*corev1.NodeSelector) bool {
	return !slices.ContainsFunc(selectors, func(selector *corev1.NodeSelector) bool {
		matches, _ := schedulinghelpers.MatchNodeSelectorTerms(node, selector)
		return !matches
	})
}

// mayJoin knows the one pod affinity that the operator renders: all of a service's replicas are on one node.
func (t *tenant) mayJoin(pod backend, node string) bool {
	together := pod.Spec.Affinity != nil && pod.Spec.Affinity.PodAffinity != nil
	return !together || len(t.shape.Holders) == 0 || t.shape.Holders[0].Node == node
}

// volumeSelectors returns the selectors of the pod's volumes that only some nodes can use.
func (r *round) volumeSelectors(ctx context.Context, pod backend) (selectors []*corev1.NodeSelector, err error) {
	for _, volume := range pod.Spec.Volumes {
		if volume.PersistentVolumeClaim == nil {
			continue
		}
		key := client.ObjectKey{Namespace: pod.Namespace, Name: volume.PersistentVolumeClaim.ClaimName}
		memoKey := string(pod.UID) + "/" + key.Name
		selector, known := r.memory.volumes.get(memoKey, r.now)
		if !known {
			if selector, err = r.nodesOfClaim(ctx, key); client.IgnoreNotFound(err) != nil {
				return nil, err
			}
			r.memory.volumes.put(memoKey, selector, r.now, volumeLifetime)
		}
		if selector != nil {
			selectors = append(selectors, selector)
		}
	}
	return selectors, nil
}

// nodesOfClaim returns nil if any node can use the claim. It asks the API server, since the claim may be a user's own.
func (r *round) nodesOfClaim(ctx context.Context, key client.ObjectKey) (*corev1.NodeSelector, error) {
	var claim corev1.PersistentVolumeClaim
	if err := r.live.Get(ctx, key, &claim); err != nil {
		return nil, err
	}
	if claim.Spec.VolumeName == "" {
		return onlyNode(claim.Annotations[selectedNode]), nil
	}
	var volume corev1.PersistentVolume
	err := r.live.Get(ctx, client.ObjectKey{Name: claim.Spec.VolumeName}, &volume)
	if err != nil || volume.Spec.NodeAffinity == nil {
		return nil, err
	}
	return volume.Spec.NodeAffinity.Required, nil
}

// onlyNode returns nil for an empty name.
func onlyNode(name string) *corev1.NodeSelector {
	if name == "" {
		return nil
	}
	named := corev1.NodeSelectorRequirement{
		Key: "metadata.name", Operator: corev1.NodeSelectorOpIn, Values: []string{name},
	}
	return &corev1.NodeSelector{
		NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchFields: []corev1.NodeSelectorRequirement{named}}},
	}
}
