package status

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/assay-project/assay/operator/api/v1alpha1"
)

// IsDevice reports whether a resource is a device plugin's, as opposed to CPU, memory and Kubernetes' other own.
func IsDevice(resource corev1.ResourceName) bool { return strings.Contains(string(resource), "/") }

// TooFewDevices says that a backend needs more devices than any node has that it could run on, or is nil.
// It is nil too while the nodes cannot tell.
func TooFewDevices(backend *corev1.PodSpec, nodes []corev1.Node) *Cause {
	limits := backend.Containers[0].Resources.Limits
	for _, resource := range slices.Sorted(maps.Keys(limits)) {
		needed := limits[resource]
		if !IsDevice(resource) || needed.Value() <= 1 {
			continue
		}
		most, known := mostOnOneNode(resource, labels.SelectorFromSet(backend.NodeSelector), nodes)
		if known && most < needed.Value() {
			return Because(v1alpha1.ReasonTooFewDevices, "A backend cannot start: it needs %d of %s, and the largest "+
				"node that it could use has %d; ask for fewer, or add a larger node", needed.Value(), resource, most)
		}
	}
	return nil
}

// mostOnOneNode counts devices whether or not they are healthy or free, and ignores taints, since all that may pass.
// It does not know if no node has the resource, as when a node autoscaler is at zero. Nor does it if a node lists
// none of it, as one does whose device plugin is restarting.
func mostOnOneNode(
	resource corev1.ResourceName, selector labels.Selector, nodes []corev1.Node,
) (most int64, known bool) {
	for i := range nodes {
		node := &nodes[i]
		count, listed := node.Status.Capacity[resource]
		if !listed || !selector.Matches(labels.Set(node.Labels)) {
			continue
		}
		if count.IsZero() {
			return 0, false
		}
		most = max(most, count.Value())
	}
	return most, most > 0
}
