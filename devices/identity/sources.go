package identity

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

var (
	hamiPod  = regexp.MustCompile(`^hami\.io/.+-devices-allocated$`)
	hamiNode = regexp.MustCompile(`^hami\.io/node-.*register`)
)

// read returns the devices that one source names, or why it names none.
func (r Rules) read(source Source, resource corev1.ResourceName, o Observation) ([]Device, error) {
	switch source {
	case HAMi:
		return r.fromHAMi(o.Pod), nil
	case Annotation:
		value, ok := o.Pod.Annotations[r.Annotation]
		if !ok {
			return nil, fmt.Errorf("the pod has no annotation %s", r.Annotation)
		}
		return r.traceAll(strings.Split(value, ",")), nil
	case PodStatus:
		return r.fromPodStatus(o.Pod, resource)
	case DRA:
		return r.fromClaims(o)
	}
	if o.Inventory == nil || len(o.Inventory.Devices) == 0 {
		return nil, errors.New("the vendor's tool showed no device in the pod")
	}
	// A pod that asks for nothing may see every device, without holding any.
	if requested(o.Pod, resource) == 0 && len(o.Pod.Spec.ResourceClaims) == 0 {
		return nil, fmt.Errorf("the pod requests no %s", resource)
	}
	var ids []string
	for _, seen := range o.Inventory.Devices {
		ids = append(ids, seen.ID)
	}
	return r.traceAll(ids), nil
}

func (r Rules) traceAll(ids []string) []Device {
	devices := make([]Device, len(ids))
	for i, id := range ids {
		devices[i] = r.trace(strings.TrimSpace(id))
	}
	return devices
}

// fromHAMi reads "UUID,type,memory,cores", where ":" ends a device and ";" a container.
func (r Rules) fromHAMi(pod *corev1.Pod) []Device {
	var devices []Device
	for _, key := range slices.Sorted(maps.Keys(pod.Annotations)) {
		if !hamiPod.MatchString(key) {
			continue
		}
		for _, entry := range strings.FieldsFunc(pod.Annotations[key], func(c rune) bool { return c == ':' || c == ';' }) {
			if id, _, _ := strings.Cut(entry, ","); id != "" {
				parent, _, _ := strings.Cut(id, "[") // a MIG slot may follow in brackets
				devices = append(devices, Device{ID: id, Physical: strings.ToLower(parent), Sharing: string(HAMi)})
			}
		}
	}
	return devices
}

func (r Rules) fromPodStatus(pod *corev1.Pod, resource corev1.ResourceName) ([]Device, error) {
	// Where the plugin reports by annotation, it may hand out the scheduler's choice in place of kubelet's.
	if _, scheduled := pod.Annotations[string(resource)]; r.Annotation != "" &&
		(scheduled || pod.Spec.SchedulerName == "volcano") {
		return nil, errors.New("the scheduler chose the device, so kubelet's record may name another one")
	}
	var ids []string
	for _, container := range pod.Status.ContainerStatuses {
		for _, status := range container.AllocatedResourcesStatus {
			for _, held := range status.Resources {
				if status.Name == resource {
					ids = append(ids, string(held.ResourceID))
				}
			}
		}
	}
	if len(ids) == 0 {
		return nil, fmt.Errorf(
			"allocatedResourcesStatus lists no %s; it needs a device plugin and the feature gate ResourceHealthStatus", resource)
	}
	return r.traceAll(ids), nil
}
