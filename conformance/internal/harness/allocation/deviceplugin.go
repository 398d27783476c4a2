package allocation

import (
	"context"
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	resourcehelpers "k8s.io/component-helpers/resource"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/devices/identity"
)

// NoPluginAnnotation, on a node, names a resource whose simulated devices are only a number in the node's status.
const NoPluginAnnotation = "assay.dev/no-device-plugin"

// ErrNoPlugin is why the devices of such a node cannot be named.
var ErrNoPlugin = errors.New("the node advertises its devices in its status, with no device plugin")

// devicePlugin hands out devices as an extended resource, such as nvidia.com/gpu.
type devicePlugin struct {
	cluster  *kube.Cluster
	profile  *devices.Profile
	resource corev1.ResourceName
}

func (d devicePlugin) Capacity(ctx context.Context, m workload.Spec) ([]Node, error) {
	var nodes corev1.NodeList
	selector := client.MatchingLabelsSelector{Selector: labels.SelectorFromSet(m.NodeSelector())}
	if err := d.cluster.List(ctx, &nodes, selector); err != nil {
		return nil, err
	}
	var eligible []Node
	for _, node := range nodes.Items {
		capacity := node.Status.Capacity[d.resource]
		allocatable := node.Status.Allocatable[d.resource]
		if capacity.IsZero() || m.Obstacle(node) != "" {
			continue
		}
		holders, err := d.holdersOn(ctx, node.Name)
		if err != nil {
			return nil, err
		}
		eligible = append(eligible, Node{node.Name, int(capacity.Value()), int(allocatable.Value()), holders})
	}
	return eligible, nil
}

func (d devicePlugin) holdersOn(ctx context.Context, node string) ([]Holder, error) {
	pods, err := runningOn(ctx, d.cluster, node)
	if err != nil {
		return nil, err
	}
	var holders []Holder
	for _, pod := range pods {
		held := Limit(&pod.Spec, d.resource)
		if held > 0 {
			holders = append(holders, Holder{Namespace: pod.Namespace, Pod: pod.Name, Devices: held})
		}
	}
	return holders, nil
}

// runningOn lists the pods of a node that have not finished, and so may hold devices.
func runningOn(ctx context.Context, cluster *kube.Cluster, node string) ([]corev1.Pod, error) {
	var pods corev1.PodList
	err := cluster.List(ctx, &pods, client.MatchingFields{"spec.nodeName": node})
	return slices.DeleteFunc(pods.Items, kube.Finished), err
}

func (d devicePlugin) Requested(_ context.Context, pod *corev1.Pod) (int, error) {
	return Limit(&pod.Spec, d.resource), nil
}

// Limit is how much of an extended resource a pod holds while it runs. It counts as the scheduler does: a native
// sidecar adds to the containers, and a plain init container does not.
func Limit(pod *corev1.PodSpec, resource corev1.ResourceName) int {
	limits := resourcehelpers.PodLimits(&corev1.Pod{Spec: *pod}, resourcehelpers.PodResourcesOptions{})
	return int(limits.Name(resource, "").Value())
}

func (d devicePlugin) Identify(_ context.Context, seen identity.Observation) ([]identity.Device, error) {
	if seen.Node.Annotations[NoPluginAnnotation] == string(d.resource) {
		return nil, ErrNoPlugin
	}
	return d.profile.Identify(seen)
}
