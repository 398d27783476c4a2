package arbiter

import (
	"context"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/operator/internal/label"
	"github.com/assay-project/assay/operator/internal/sharing"
	"github.com/assay-project/assay/operator/internal/status"
)

const (
	// othersLifetime is how long the count of other workloads' pods on a node is used.
	othersLifetime = 10 * time.Second
	// claimedLifetime is how long a DRA device that a backend has left still counts as the node's.
	claimedLifetime = 15 * time.Second
)

// listNodes also notes the DRA devices that backends hold. A node does not publish how many of a class it has.
func (r *round) listNodes(ctx context.Context) error {
	var nodes corev1.NodeList
	if err := r.client.List(ctx, &nodes, client.UnsafeDisableDeepCopy); err != nil {
		return err
	}
	r.nodes = nodes.Items
	slices.SortFunc(r.nodes, func(a, b corev1.Node) int { return strings.Compare(a.Name, b.Name) })

	for node, backends := range r.placed {
		var held sharing.Resources
		for _, b := range backends {
			held = held.Plus(b.uses)
		}
		for resource, amount := range held {
			key := nodeDevice{node, resource}
			if known, _ := r.memory.claimed.get(key, r.now); isClass(resource) && amount >= known {
				r.memory.claimed.put(key, amount, r.now, claimedLifetime)
			}
		}
	}
	return nil
}

// capacityOf is what a node has for pods when it is empty.
func (r *round) capacityOf(node *corev1.Node) sharing.Resources {
	if capacity, known := r.capacities[node.Name]; known {
		return capacity
	}
	capacity := amounts(node.Status.Allocatable)
	for key := range r.memory.claimed.entries {
		if amount, known := r.memory.claimed.get(key, r.now); known && key.node == node.Name {
			capacity[key.device] = amount
		}
	}
	r.capacities[node.Name] = capacity
	return capacity
}

// freeRoom covers the nodes on which a backend could make room for a waiting pod, or has just done so.
func (r *round) freeRoom(ctx context.Context) (map[string]sharing.Resources, error) {
	free := map[string]sharing.Resources{}
	for _, t := range r.tenants {
		for _, node := range t.suitable {
			isRelevant := len(r.placed[node]) > 0 || node == t.wait.promised
			if free[node] != nil || !isRelevant {
				continue
			}
			room, err := r.freeOn(ctx, node)
			if err != nil {
				return nil, err
			}
			free[node] = room
		}
	}
	return free, nil
}

// freeOn takes a node whose capacity has been worked out.
func (r *round) freeOn(ctx context.Context, node string) (sharing.Resources, error) {
	others, err := r.usedByOthers(ctx, node)
	room := r.capacities[node].Minus(others)
	for _, b := range r.placed[node] {
		room = room.Minus(b.uses)
	}
	return room, err
}

// usedByOthers sums the pods of a node that are not backends. The operator caches no pods but its own, so it asks
// the API server, which answers from its own cache.
func (r *round) usedByOthers(ctx context.Context, node string) (sharing.Resources, error) {
	if used, known := r.memory.others.get(node, r.now); known {
		return used, nil
	}
	var pods corev1.PodList
	fromCache := &client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: "0"}}
	if err := r.live.List(ctx, &pods, client.MatchingFields{"spec.nodeName": node}, fromCache); err != nil {
		return nil, err
	}
	var used sharing.Resources
	for i := range pods.Items {
		pod := &pods.Items[i]
		isBackend := pod.Labels[label.ManagedBy] == label.Operator && pod.Labels[label.Component] == label.Backend
		if !isBackend && !status.Ended(*pod) {
			used = used.Plus(requestsOf(pod))
		}
	}
	r.memory.others.put(node, used, r.now, othersLifetime)
	return used, nil
}
