// Package allocation counts and names a cluster's accelerators, whichever way Kubernetes hands them out.
package allocation

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/prose"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/devices/identity"
)

// Allocator is one way in which Kubernetes hands out accelerators.
type Allocator interface {
	// Capacity describes each node that has such devices, and on which the manifests' engine may be placed.
	Capacity(ctx context.Context, m workload.Spec) ([]Node, error)
	// Requested is how many devices a pod that has been placed asks for.
	Requested(ctx context.Context, pod *corev1.Pod) (int, error)
	// Identify names the devices of a running pod. If the error wraps identity.ErrUnidentified, a later call may
	// succeed, since sources fill in late.
	Identify(ctx context.Context, seen identity.Observation) ([]identity.Device, error)
}

// For returns the Allocator that a profile uses.
func For(cluster *kube.Cluster, profile *devices.Profile) Allocator {
	if profile.Allocation() == devices.AllocationDRA {
		return dra{cluster: cluster, profile: profile}
	}
	return devicePlugin{cluster: cluster, profile: profile, resource: workload.Main(profile).Resource()}
}

// Node is one node's accelerators, as the scheduler counts them.
type Node struct {
	Name        string   `json:"node"`
	Capacity    int      `json:"capacity"`
	Allocatable int      `json:"allocatable"`
	Holders     []Holder `json:"holders,omitempty"`
}

// Holder is a pod that has accelerators. Its text and its JSON go into reports, so they name only the run's own pods.
type Holder struct {
	Namespace string `json:"-"`
	Pod       string `json:"-"`
	// OwnPod is Pod if that is the run's own, and empty otherwise. Only an Allocator from [Within] sets it.
	OwnPod  string `json:"pod,omitempty"`
	Devices int    `json:"devices"`
}

// Within returns an Allocator that knows the pods of namespace as the run's own.
func Within(namespace string, allocator Allocator) Allocator { return within{allocator, namespace} }

type within struct {
	Allocator
	namespace string
}

func (w within) Capacity(ctx context.Context, m workload.Spec) ([]Node, error) {
	nodes, err := w.Allocator.Capacity(ctx, m)
	for _, node := range nodes {
		for i, holder := range node.Holders {
			if holder.Namespace == w.namespace {
				node.Holders[i].OwnPod = holder.Pod
			}
		}
	}
	return nodes, err
}

// Free is how many devices a new pod could have.
func (n Node) Free() int { return n.FreeFor("") }

// FreeFor is Free, plus the devices that pods of namespace hold.
func (n Node) FreeFor(namespace string) int {
	free := n.Allocatable
	for _, holder := range n.Holders {
		if holder.Namespace != namespace {
			free -= holder.Devices
		}
	}
	return max(0, free)
}

// String says how many devices the node has, and why some are not free.
func (n Node) String() string {
	text := fmt.Sprintf("%s has %d", n.Name, n.Capacity)
	if n.Allocatable < n.Capacity {
		text += fmt.Sprintf(", but only %d allocatable, so its device plugin is down or devices are unhealthy",
			n.Allocatable)
	}
	if len(n.Holders) > 0 {
		text += ", of which " + prose.List(n.Holders)
	}
	return text
}

func (h Holder) String() string {
	if h.OwnPod == "" {
		return fmt.Sprintf("another workload's pod holds %d", h.Devices)
	}
	return fmt.Sprintf("the pod %s holds %d", h.OwnPod, h.Devices)
}

// Room is how many replicas with the given number of devices each could run on nodes, if the pods of namespace left.
func Room(nodes []Node, namespace string, devicesPerReplica int) int {
	replicas := 0
	for _, node := range nodes {
		replicas += node.FreeFor(namespace) / devicesPerReplica
	}
	return replicas
}
