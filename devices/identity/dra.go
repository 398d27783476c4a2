package identity

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
)

// fromClaims follows the pod's claims to their devices. A claim holds no UUID, so the slices supply it.
func (r Rules) fromClaims(o Observation) ([]Device, error) {
	var devices []Device
	names := claimNames(o.Pod)
	for _, claim := range o.Claims {
		if claim.Namespace != o.Pod.Namespace || !slices.Contains(names, claim.Name) || claim.Status.Allocation == nil {
			continue
		}
		for _, result := range claim.Status.Allocation.Devices.Results {
			if result.Driver != r.DRADriver {
				continue
			}
			published := findDevice(o.Slices, result)
			device := r.trace(attribute(published, "uuid"))
			device.ID = result.Driver + "/" + result.Pool + "/" + result.Device
			if parent := attribute(published, "parentUUID"); parent != "" {
				device.Physical, device.Sharing = r.trace(parent).Physical, cmp.Or(device.Sharing, "partition")
			}
			if result.ShareID != nil || result.AdminAccess != nil && *result.AdminAccess || len(claim.Status.ReservedFor) > 1 {
				device.Sharing = cmp.Or(device.Sharing, "dra-share")
			}
			devices = append(devices, device)
		}
	}
	if len(devices) == 0 {
		return nil, fmt.Errorf("the pod has no allocated claim of the driver %s", r.DRADriver)
	}
	return devices, nil
}

func claimNames(pod *corev1.Pod) []string {
	var names []string
	for _, claim := range pod.Spec.ResourceClaims {
		if claim.ResourceClaimName != nil {
			names = append(names, *claim.ResourceClaimName)
		}
	}
	for _, status := range pod.Status.ResourceClaimStatuses {
		if status.ResourceClaimName != nil {
			names = append(names, *status.ResourceClaimName)
		}
	}
	if extended := pod.Status.ExtendedResourceClaimStatus; extended != nil {
		names = append(names, extended.ResourceClaimName)
	}
	return names
}

// findDevice returns the device from the newest generation of its pool, or the zero Device.
func findDevice(all []resourcev1.ResourceSlice, result resourcev1.DeviceRequestAllocationResult) (found resourcev1.Device) {
	newest := int64(-1)
	for _, slice := range all {
		if slice.Spec.Driver != result.Driver || slice.Spec.Pool.Name != result.Pool {
			continue
		}
		for _, device := range slice.Spec.Devices {
			if device.Name == result.Device && slice.Spec.Pool.Generation > newest {
				found, newest = device, slice.Spec.Pool.Generation
			}
		}
	}
	return found
}

func attribute(device resourcev1.Device, name resourcev1.QualifiedName) string {
	if value := device.Attributes[name].StringValue; value != nil {
		return *value
	}
	return ""
}
