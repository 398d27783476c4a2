package allocation

import (
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/dynamic-resource-allocation/resourceclaim"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/devices/identity"
)

// dra hands out the devices of ResourceSlices to claims on a DeviceClass.
type dra struct {
	cluster *kube.Cluster
	profile *devices.Profile
}

// Capacity finds no node on a cluster without DRA or without the class. The doctor tells those apart.
func (d dra) Capacity(ctx context.Context, m workload.Spec) ([]Node, error) {
	selected, others, err := splitByClass(ctx, d.cluster, d.profile.DeviceClass())
	if errors.Is(err, ErrNoDRA) || errors.Is(err, ErrNoClass) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var nodes corev1.NodeList
	selector := client.MatchingLabelsSelector{Selector: labels.SelectorFromSet(m.NodeSelector())}
	if err := d.cluster.List(ctx, &nodes, selector); err != nil {
		return nil, err
	}
	var claims resourcev1.ResourceClaimList
	if err := d.cluster.List(ctx, &claims); err != nil {
		return nil, err
	}

	var eligible []Node
	for _, node := range nodes.Items {
		own := slices.DeleteFunc(slices.Clone(selected), func(device Published) bool { return device.Node != node.Name })
		if len(own) == 0 || m.Obstacle(node) != "" {
			continue
		}
		pods, err := runningOn(ctx, d.cluster, node.Name)
		if err != nil {
			return nil, err
		}
		counted := Node{Name: node.Name, Capacity: len(own)}
		usable := slices.DeleteFunc(own, func(device Published) bool { return !device.usable() })
		counted.Allocatable, counted.Holders = len(usable), holders(usable, others, claims.Items, pods)
		eligible = append(eligible, counted)
	}
	return eligible, nil
}

// holders says who has the devices of one node. A device counts once, for the first claim that takes it.
func holders(own, others []Published, claims []resourcev1.ResourceClaim, pods []corev1.Pod) []Holder {
	free := slices.Clone(own)
	var all []Holder
	for _, claim := range claims {
		consumer := consumerOf(claim, pods)
		if claim.Status.Allocation == nil || consumer == "" {
			continue
		}
		before := len(free)
		free = slices.DeleteFunc(free, func(device Published) bool { return takes(claim, device, others) })
		if len(free) == before {
			continue
		}
		i := slices.IndexFunc(all, func(h Holder) bool { return h.Namespace == claim.Namespace && h.Pod == consumer })
		if i < 0 {
			i, all = len(all), append(all, Holder{Namespace: claim.Namespace, Pod: consumer})
		}
		all[i].Devices += before - len(free)
	}
	return all
}

// consumerOf names the first of pods for which a claim is reserved, or a consumer that is no pod. It is empty if
// there is neither. Kubernetes is then about to free the claim, and a pod that needs its devices waits for that.
func consumerOf(claim resourcev1.ResourceClaim, pods []corev1.Pod) string {
	for _, consumer := range claim.Status.ReservedFor {
		runs := slices.ContainsFunc(pods, func(pod corev1.Pod) bool { return pod.UID == consumer.UID })
		if runs || consumer.Resource != "pods" {
			return consumer.Name
		}
	}
	return ""
}

// takes reports whether a claim has the device, or one of others that overlaps with it. Admin access takes none.
func takes(claim resourcev1.ResourceClaim, device Published, others []Published) bool {
	for _, result := range claim.Status.Allocation.Devices.Results {
		if ptr.Deref(result.AdminAccess, false) {
			continue
		}
		taken := deviceID{result.Driver, result.Pool, result.Device}
		blocks := func(other Published) bool { return other.id() == taken && other.overlaps(device) }
		if taken == device.id() || len(device.ConsumesCounters) > 0 && slices.ContainsFunc(others, blocks) {
			return true
		}
	}
	return false
}

func (d dra) Requested(ctx context.Context, pod *corev1.Pod) (int, error) {
	claims, err := d.claimsOf(ctx, pod)
	requested := 0
	for _, claim := range claims {
		requested += Claimed(claim.Spec, d.profile.DeviceClass())
	}
	return requested, err
}

// Claimed is how many devices of a class a claim asks for in plain numbers, and for its own use.
func Claimed(claim resourcev1.ResourceClaimSpec, class string) int {
	claimed := 0
	for _, request := range claim.Devices.Requests {
		exact := request.Exactly
		if exact == nil || exact.DeviceClassName != class || ptr.Deref(exact.AdminAccess, false) {
			continue
		}
		if exact.AllocationMode != resourcev1.DeviceAllocationModeAll {
			claimed += max(1, int(exact.Count)) // one is the default
		}
	}
	return claimed
}

// Identify believes only the claims. Under DRA, a device plugin's records and the pod's own tool prove no allocation.
func (d dra) Identify(ctx context.Context, seen identity.Observation) (_ []identity.Device, err error) {
	seen.Claims, err = d.claimsOf(ctx, seen.Pod)
	if err != nil {
		return nil, err
	}
	seen.Slices, err = Slices(ctx, d.cluster)
	if err != nil {
		return nil, err
	}
	rules := d.profile.Identity
	rules.Sources = []identity.Source{identity.DRA}
	return rules.Identify("", seen)
}

// claimsOf reads those of a pod's claims that exist.
func (d dra) claimsOf(ctx context.Context, pod *corev1.Pod) ([]resourcev1.ResourceClaim, error) {
	var claims []resourcev1.ResourceClaim
	for name := range resourceclaim.PodClaims(pod) {
		var claim resourcev1.ResourceClaim
		err := d.cluster.Get(ctx, client.ObjectKey{Namespace: pod.Namespace, Name: name}, &claim)
		if client.IgnoreNotFound(err) != nil {
			return nil, fmt.Errorf("read the claim %s of the pod %s: %w", name, pod.Name, err)
		}
		if err == nil {
			claims = append(claims, claim)
		}
	}
	return claims, nil
}
