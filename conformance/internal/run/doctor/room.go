package doctor

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	resourcehelpers "k8s.io/component-helpers/resource"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/harness/allocation"
	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/run/imagefacts"
)

// Disk is the subject of the finding on room for the engine's image.
const Disk = "disk"

// Room counts the CPU, memory and disk of the nodes that have free devices. Its findings are apart from Examine's,
// since they rest on estimates, and a user may go on despite them.
func Room(ctx context.Context, needs Needs) []Finding {
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	nodes, err := nodesWithRoom(ctx, needs)
	if err != nil {
		return []Finding{{"CPU and memory", Warning, "could not look: " + err.Error()}}
	}
	if len(nodes) == 0 {
		return nil // Examine says why
	}
	verdict, detail := cpuAndMemory(needs, nodes)
	findings := []Finding{{"CPU and memory", verdict, detail}}
	if !needs.InLab { // the lab counts its disk before it pulls
		verdict, detail = disk(ctx, needs, nodes)
		findings = append(findings, Finding{Disk, verdict, detail})
	}
	return findings
}

// nodeRoom is a node with devices for some replicas, and what its pods leave of its CPU and memory.
type nodeRoom struct {
	corev1.Node
	replicas int
	left     corev1.ResourceList
}

func nodesWithRoom(ctx context.Context, needs Needs) (rooms []nodeRoom, _ error) {
	nodes, err := needs.Allocator.Capacity(ctx, needs.Spec)
	if err != nil {
		return nil, err
	}
	for _, node := range nodes {
		room := nodeRoom{replicas: allocation.Room([]allocation.Node{node}, needs.KeptNamespace, needs.Spec.Accelerators())}
		if room.replicas == 0 {
			continue
		}
		if err := needs.Cluster.Get(ctx, client.ObjectKey{Name: node.Name}, &room.Node); err != nil {
			return nil, err
		}
		var pods corev1.PodList
		if err := needs.Cluster.List(ctx, &pods, client.MatchingFields{"spec.nodeName": node.Name}); err != nil {
			return nil, err
		}
		room.left = room.Status.Allocatable.DeepCopy()
		for _, pod := range pods.Items {
			if !kube.Finished(pod) && pod.Namespace != needs.KeptNamespace {
				room.take(resourcehelpers.PodRequests(&pod, resourcehelpers.PodResourcesOptions{}))
			}
		}
		rooms = append(rooms, room)
	}
	return rooms, nil
}

func (n nodeRoom) take(requests corev1.ResourceList) {
	for name, left := range n.left {
		left.Sub(requests[name])
		n.left[name] = left
	}
}

// fit is how many replicas with these requests the node can hold.
func (n nodeRoom) fit(requests corev1.ResourceList) int {
	replicas := int64(n.replicas)
	if cpu := requests.Cpu().MilliValue(); cpu > 0 {
		replicas = min(replicas, n.left.Cpu().MilliValue()/cpu)
	}
	if memory := requests.Memory().Value(); memory > 0 {
		replicas = min(replicas, n.left.Memory().Value()/memory)
	}
	return int(max(0, replicas))
}

func cpuAndMemory(needs Needs, nodes []nodeRoom) (Verdict, string) {
	requests := needs.Spec.Resources().Requests
	var byDevices, fit int
	var spare []string
	for _, node := range nodes {
		byDevices, fit = byDevices+node.replicas, fit+node.fit(requests)
		spare = append(spare, fmt.Sprintf("%s has %.1f CPUs and %.1f GiB left",
			node.Name, node.left.Cpu().AsApproximateFloat64(), inGiB(node.left.Memory().Value())))
	}
	wanted := 1
	if needs.ScalesOut {
		wanted = min(byDevices, int(needs.Spec.Scaling().Max))
	}
	if fit < wanted {
		return Problem, fmt.Sprintf("the run will ask for %d replicas of %s CPUs and %s each, but %s; "+
			"lower resources or scaling.max in the profile's service.yaml, or free the node",
			wanted, requests.Cpu(), requests.Memory(), some(spare))
	}
	return OK, fmt.Sprintf("there is room for %d replicas", fit)
}

func inGiB(bytes int64) float64 { return float64(bytes) / (1 << 30) }

// disk is a problem only if no node can hold the engine's image.
func disk(ctx context.Context, needs Needs, nodes []nodeRoom) (Verdict, string) {
	// Unpacked, an image takes about two and a half times what travels.
	const growth = 2.5
	image := needs.Spec.Image()
	if slices.ContainsFunc(nodes, func(n nodeRoom) bool { return holds(n.Node, image) }) {
		return OK, "a node has the engine's image already"
	}
	packed, err := needs.Registries.Size(ctx, image, imagefacts.Platform(&nodes[0].Node))
	if err != nil {
		return OK, "the size of the engine's image is not known here" // the finding on images says why
	}
	needed := int64(growth * float64(packed))
	verdict := Problem
	var shortages []string
	for _, node := range nodes {
		usable, isExact := usableDisk(ctx, needs.Cluster, node.Node)
		if usable == 0 && !isExact {
			return OK, node.Name + " does not say how much disk it has"
		}
		if usable >= needed {
			return OK, fmt.Sprintf("%s has room for the engine's image, which needs about %.0f GiB", node.Name, inGiB(needed))
		}
		if !isExact {
			verdict = Warning
		}
		shortages = append(shortages, fmt.Sprintf("%s has %.0f GiB to spare", node.Name, inGiB(max(0, usable))))
	}
	return verdict, fmt.Sprintf("the engine's image needs about %.0f GiB, but %s; "+
		"give the container runtime's folder on the node more disk", inGiB(needed), some(shortages))
}

// usableDisk is how much images may take before kubelet evicts pods. If kubelet may not be asked, it is a guess:
// images may be on another disk than the one that the node's status gives.
func usableDisk(ctx context.Context, cluster *kube.Cluster, node corev1.Node) (bytes int64, isExact bool) {
	const evictsAtPercent = 15
	var summary struct {
		Node struct {
			Runtime struct {
				ImageFs struct{ AvailableBytes, CapacityBytes int64 }
			}
		}
	}
	request := cluster.Clientset.CoreV1().RESTClient().Get().AbsPath("/api/v1/nodes", node.Name, "proxy/stats/summary")
	text, err := request.DoRaw(ctx)
	if err != nil || json.Unmarshal(text, &summary) != nil || summary.Node.Runtime.ImageFs.CapacityBytes == 0 {
		return node.Status.Allocatable.StorageEphemeral().Value(), false
	}
	images := summary.Node.Runtime.ImageFs
	return images.AvailableBytes - images.CapacityBytes*evictsAtPercent/100, true
}
