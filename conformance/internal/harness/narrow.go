package harness

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/assay-project/assay/devices/identity"
	"github.com/assay-project/assay/devices/inventory"
)

// allocatedTo names a pod's devices without asking its tool.
func (t *T) allocatedTo(ctx context.Context, pod *corev1.Pod) ([]identity.Device, error) {
	node, err := t.NodeOf(ctx, pod)
	if err != nil {
		return nil, err
	}
	return t.identify(ctx, identity.Observation{Pod: pod.DeepCopy(), Node: node}, false)
}

// narrow is for pods with no device cgroup, whose tool may list devices that they cannot open. If the pod has one file
// for each of its devices, and the tool lists those among others, it returns only those. Otherwise it changes nothing.
func (m Meter) narrow(listed []inventory.Device) (_ []inventory.Device, narrowed bool) {
	if m.allocated == nil || len(m.Files) == 0 || len(listed) <= len(m.Files) {
		return listed, false
	}
	given, err := m.allocated()
	if err != nil || len(given) != len(m.Files) {
		return listed, false
	}
	own := slices.DeleteFunc(slices.Clone(listed), func(seen inventory.Device) bool {
		return !slices.ContainsFunc(given, func(device identity.Device) bool {
			return m.t.Profile.Identity.SeesExactly([]identity.Device{device}, []inventory.Device{seen}) == nil
		})
	})
	if len(own) != len(given) {
		return listed, false
	}
	return own, true
}
