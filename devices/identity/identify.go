package identity

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"

	"github.com/assay-project/assay/devices/inventory"
)

// Observation is what was seen of one running pod. Only Pod is required.
type Observation struct {
	Pod  *corev1.Pod
	Node *corev1.Node
	// Claims and Slices may hold those of other pods too.
	Claims []resourcev1.ResourceClaim
	Slices []resourcev1.ResourceSlice
	// Inventory is the output of the vendor's tool inside the pod.
	Inventory *inventory.Inventory
}

// Device is one device that a pod holds.
type Device struct {
	Node string `json:"node"`
	// Boot is the node's boot ID, which nodes that are containers on one host share. A simulated device has none.
	Boot string `json:"boot,omitempty"`
	// ID is as the source gave it.
	ID     string `json:"id"`
	Source Source `json:"source"`
	// Physical is the physical device within the node, or empty if that is unknown.
	Physical string `json:"physical,omitempty"`
	// Sharing names the mechanism, such as "mig" or "time-slicing", if the pod holds only part of the device.
	Sharing string `json:"sharing,omitempty"`
}

func (d Device) String() string { return d.ID + " on " + d.Node }

// Identify returns the pod's devices of the given resource. If no source names any, the error wraps
// ErrUnidentified and says what each one lacked; sources fill in late, so ask again until a deadline.
// A pod that sees more devices than it was given is an error for good, since its engine may be using any of them.
func (r Rules) Identify(resource corev1.ResourceName, o Observation) ([]Device, error) {
	if o.Pod.Spec.NodeName == "" {
		return nil, fmt.Errorf("%w: pod %s is on no node", ErrUnidentified, o.Pod.Name)
	}
	var lacks []string
	var untraced []Device
	for _, source := range append([]Source{HAMi}, r.Sources...) {
		devices, err := r.read(source, resource, o)
		if i := slices.IndexFunc(devices, func(d Device) bool { return !isID(d.ID) }); i >= 0 {
			err = fmt.Errorf("%q is no device ID", devices[i].ID)
		} else if want := requested(o.Pod, resource); len(devices) > 0 && len(devices) < want {
			err = fmt.Errorf("names %d of the %d devices requested", len(devices), want)
		}
		if err != nil {
			lacks = append(lacks, fmt.Sprintf("%s: %v", source, err))
			continue
		}
		if len(devices) == 0 {
			continue
		}
		given := cmp.Or(requested(o.Pod, resource), len(devices))
		if o.Inventory != nil && len(o.Inventory.Devices) > given {
			return nil, fmt.Errorf("the pod sees devices that it was not given: pod %s was given %d, and its tool lists %d",
				o.Pod.Name, given, len(o.Inventory.Devices))
		}
		for i := range devices {
			devices[i].Node, devices[i].Source = o.Pod.Spec.NodeName, source
			r.refine(&devices[i], o)
		}
		// GKE's plugin says only "nvidia0", so a later source may know better.
		if slices.ContainsFunc(devices, func(d Device) bool { return d.Physical != "" || d.Sharing != "" }) {
			return devices, nil
		}
		if untraced == nil {
			untraced = devices
		}
	}
	if untraced != nil {
		return untraced, nil
	}
	return nil, fmt.Errorf("%w: no source names a device of pod %s (%s)",
		ErrUnidentified, o.Pod.Name, strings.Join(lacks, "; "))
}

// requested returns how many devices of the resource the pod's containers ask for.
func requested(pod *corev1.Pod, resource corev1.ResourceName) (n int) {
	for _, container := range pod.Spec.Containers {
		limit := container.Resources.Limits[resource]
		n += int(limit.Value())
	}
	return n
}

// refine adds what an ID does not reveal: the parent of a partition, the host, and sharing that shows only on the node.
func (r Rules) refine(device *Device, o Observation) {
	if o.Inventory != nil {
		for _, seen := range o.Inventory.Devices {
			physical := r.trace(seen.ID).Physical
			listed := slices.ContainsFunc(seen.Partitions, func(p inventory.Partition) bool { return p.ID == device.ID })
			onlyParent := len(o.Inventory.Devices) == 1 && device.Physical == "" && device.Sharing != ""
			if listed || onlyParent || seen.Partitioned && physical != "" && physical == device.Physical {
				device.Physical, device.Sharing = physical, cmp.Or(device.Sharing, "partition")
			}
			// A share has an ID like a whole device's. The pod's tool lists only the pod's own devices.
			device.Sharing = cmp.Or(device.Sharing, seen.Sharing)
		}
	}
	if o.Node == nil {
		return
	}
	if o.Inventory == nil || !o.Inventory.Simulated {
		device.Boot = o.Node.Status.NodeInfo.BootID
	}
	device.Sharing = cmp.Or(device.Sharing, r.SharingOn(o.Node))
}

// SharingOn returns the mechanism by which a node's labels or annotations say that it shares its devices, or "".
func (r Rules) SharingOn(node *corev1.Node) string {
	for _, rule := range r.SharedWhen {
		if value, ok := node.Labels[rule.Label]; ok && rule.Pattern.MatchString(value) {
			return rule.Sharing
		}
	}
	for key := range node.Annotations {
		if hamiNode.MatchString(key) {
			return string(HAMi)
		}
	}
	return ""
}
