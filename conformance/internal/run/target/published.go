package target

import (
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/utils/ptr"

	"github.com/assay-project/assay/conformance/internal/harness/allocation"
	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/run/config"
	"github.com/assay-project/assay/devices"
)

// published is the cluster's ResourceSlices. With the nodes, they say which devices the cluster has.
type published []resourcev1.ResourceSlice

// listPublished is empty where the cluster has no DRA, or this user may not look. If the run needs either, the doctor
// says so.
func listPublished(ctx context.Context, connection *kube.Cluster) (published, error) {
	all, err := allocation.Slices(ctx, connection)
	if errors.Is(err, allocation.ErrNoDRA) || apierrors.IsForbidden(err) {
		return nil, nil
	}
	return all, err
}

// match returns the profile that a vendor's name stands for on these nodes. Any other name gives its own profile.
func (p published) match(c config.Config, nodes []corev1.Node) (*devices.Profile, error) {
	if c.Allocation == devices.AllocationDRA && len(p) == 0 {
		return devices.Select(c.Device, nil) // the doctor then says what the cluster lacks
	}
	if c.Allocation == devices.AllocationDRA {
		return devices.SelectPublished(c.Device, nodes, p)
	}
	matched, err := devices.Select(c.Device, nodes)
	if err == nil && !c.Simulate {
		return matched, matched.CheckNodes(nodes)
	}
	if err == nil {
		return matched, nil
	}
	if other, otherErr := devices.SelectPublished(c.Device, nodes, p); otherErr == nil {
		return nil, fmt.Errorf("%w; the DRA driver %s does publish devices, which -allocation=dra would use",
			err, other.Identity.DRADriver)
	}
	return nil, err
}

// has reports whether a node offers the profile's device in the way that the profile asks for it.
func (p published) has(profile *devices.Profile, node corev1.Node) bool {
	if profile.Allocation() == devices.AllocationDRA {
		return profile.PublishedOn(&node, p)
	}
	return profile.MatchesNode(&node)
}

// simulatedFor returns the nodes that simulate the profile's device.
func (p published) simulatedFor(profile *devices.Profile, nodes []corev1.Node) []corev1.Node {
	other := func(node corev1.Node) bool { return !isSimulated(node) || !p.has(profile, node) }
	return slices.DeleteFunc(slices.Clone(nodes), other)
}

// isTaken reports whether simulated devices must stay off a node, because it has such devices from a plugin or
// from a driver. Only a simulated node may have both.
func (p published) isTaken(profile *devices.Profile, node corev1.Node) bool {
	byPlugin := !node.Status.Allocatable.Name(profile.Resource(), "").IsZero()
	byDriver := slices.ContainsFunc(p, func(slice resourcev1.ResourceSlice) bool {
		return slice.Spec.Driver == profile.Identity.DRADriver && ptr.Deref(slice.Spec.NodeName, "") == node.Name
	})
	switch {
	case !isSimulated(node):
		return byPlugin || byDriver
	case profile.Allocation() == devices.AllocationDRA:
		return byDriver
	}
	return byPlugin
}
