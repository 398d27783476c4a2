package harness

import (
	"context"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/assay-project/assay/conformance/internal/kube"
)

// NodeCapacity is one node's accelerators, as the scheduler counts them.
type NodeCapacity struct {
	Node        string   `json:"node"`
	Capacity    int      `json:"capacity"`
	Allocatable int      `json:"allocatable"`
	Holders     []Holder `json:"holders,omitempty"`
}

// Holder is a pod that has accelerators.
type Holder struct {
	Namespace string `json:"namespace"`
	Pod       string `json:"pod"`
	Devices   int    `json:"devices"`
}

// Free is how many devices a new pod could have.
func (n NodeCapacity) Free() int { return n.FreeFor("") }

// FreeFor is Free, plus the devices that pods of namespace hold.
func (n NodeCapacity) FreeFor(namespace string) int {
	free := n.Allocatable
	for _, holder := range n.Holders {
		if holder.Namespace != namespace {
			free -= holder.Devices
		}
	}
	return max(0, free)
}

// Capacity describes each node on which the manifests' engine may be placed.
func Capacity(ctx context.Context, cluster *kube.Cluster, m Manifests) ([]NodeCapacity, error) {
	var nodes corev1.NodeList
	if err := cluster.List(ctx, &nodes, client.MatchingLabelsSelector{Selector: labels.SelectorFromSet(m.NodeSelector())}); err != nil {
		return nil, err
	}
	var all []NodeCapacity
	for _, node := range nodes.Items {
		capacity, allocatable := node.Status.Capacity[m.Resource()], node.Status.Allocatable[m.Resource()]
		if capacity.IsZero() || m.Obstacle(node) != "" {
			continue
		}
		var pods corev1.PodList
		if err := cluster.List(ctx, &pods, client.MatchingFields{"spec.nodeName": node.Name}); err != nil {
			return nil, err
		}
		entry := NodeCapacity{Node: node.Name, Capacity: int(capacity.Value()), Allocatable: int(allocatable.Value())}
		for _, pod := range slices.DeleteFunc(pods.Items, kube.Finished) {
			if held := DevicesRequested(&pod.Spec, m.Resource()); held > 0 {
				entry.Holders = append(entry.Holders, Holder{pod.Namespace, pod.Name, held})
			}
		}
		all = append(all, entry)
	}
	return all, nil
}

// KeepCapacity is Capacity, saved as the evidence of one moment, such as "before" or "peak".
func (r *Run) KeepCapacity(ctx context.Context, moment string) ([]NodeCapacity, error) {
	nodes, err := Capacity(ctx, r.Cluster, MainManifests(r.Profile))
	if err != nil {
		return nil, Unobserved(err)
	}
	r.KeepJSON(nodes, "capacity", moment+".json")
	return nodes, nil
}

// DevicesRequested is how many of a resource a pod holds while it runs.
func DevicesRequested(pod *corev1.PodSpec, resource corev1.ResourceName) int {
	var sum, init int64
	for _, container := range pod.Containers {
		sum += container.Resources.Limits.Name(resource, "").Value()
	}
	for _, container := range pod.InitContainers {
		init = max(init, container.Resources.Limits.Name(resource, "").Value())
	}
	return int(max(sum, init))
}

// Obstacle says what keeps the engine off a node, whatever its devices, or is "" if nothing does.
func (m Manifests) Obstacle(node corev1.Node) string {
	if node.Spec.Unschedulable {
		return "is cordoned"
	}
	selector := m.NodeSelector()
	for _, label := range slices.Sorted(maps.Keys(selector)) {
		if value, set := node.Labels[label]; !set || value != selector[label] {
			return fmt.Sprintf("lacks the label %s=%s", label, selector[label])
		}
	}
	for _, taint := range node.Spec.Taints {
		tolerated := slices.ContainsFunc(m.Tolerations(), func(t corev1.Toleration) bool { return t.ToleratesTaint(klog.Background(), &taint, false) })
		if taint.Effect != corev1.TaintEffectPreferNoSchedule && !tolerated {
			return "has the taint " + taint.ToString() + ", which the profile does not tolerate"
		}
	}
	return ""
}
