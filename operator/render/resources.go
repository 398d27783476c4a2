package render

import (
	"fmt"
	"maps"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/assay-project/assay/operator/internal/label"
	"github.com/assay-project/assay/operator/internal/quota"
)

// deviceRequest names the DRA claim within the pod, and the request within the claim.
const deviceRequest = "accelerator"

// countDevices reads the count from the short field or from the runtime's resource in the maps; it is 1 without either.
func (p *plan) countDevices() (int64, error) {
	r, name := p.spec.Resources, corev1.ResourceName(p.runtime.Accelerator.ResourceName)
	written, ok := r.Limits[name]
	if !ok {
		written, ok = r.Requests[name]
	}
	switch {
	case ok && !quota.Whole(written):
		return 0, fmt.Errorf("resources asks for %s of %s; use a whole number of devices", &written, name)
	case ok && r.Accelerators != nil && written.Value() != int64(*r.Accelerators):
		return 0, fmt.Errorf("resources.accelerators is %d but %s is %s; remove one of them", *r.Accelerators, name, &written)
	case ok:
		return written.Value(), nil
	case r.Accelerators != nil:
		return int64(*r.Accelerators), nil
	}
	return 1, nil
}

func (p *plan) engineResources() corev1.ResourceRequirements {
	r := p.spec.Resources
	out := corev1.ResourceRequirements{Requests: corev1.ResourceList{}, Limits: corev1.ResourceList{}}
	maps.Copy(out.Requests, r.Requests)
	maps.Copy(out.Limits, r.Limits)
	if r.CPU != nil {
		out.Requests[corev1.ResourceCPU] = *r.CPU
	}
	if r.Memory != nil {
		out.Requests[corev1.ResourceMemory], out.Limits[corev1.ResourceMemory] = *r.Memory, *r.Memory
	}
	for name, request := range out.Requests {
		if _, limited := out.Limits[name]; !limited && quota.Exact(name) {
			out.Limits[name] = request
		}
	}

	name := corev1.ResourceName(p.runtime.Accelerator.ResourceName)
	delete(out.Requests, name)
	delete(out.Limits, name)
	switch {
	case p.devices == 0:
	case p.runtime.Accelerator.DeviceClassName != "":
		out.Claims = []corev1.ResourceClaim{{Name: deviceRequest}}
	default:
		count := *resource.NewQuantity(p.devices, resource.DecimalSI)
		out.Requests[name], out.Limits[name] = count, count
	}
	return out
}

// deviceClaim's name follows its content, which Kubernetes does not let change.
func (p *plan) deviceClaim() *resourcev1.ResourceClaimTemplate {
	class := p.runtime.Accelerator.DeviceClassName
	if class == "" || p.devices == 0 {
		return nil
	}
	return &resourcev1.ResourceClaimTemplate{
		TypeMeta:   kind("resource.k8s.io/v1", "ResourceClaimTemplate"),
		ObjectMeta: p.meta(suffixed(p.name+"-devices", class, strconv.FormatInt(p.devices, 10)), label.Backend),
		Spec: resourcev1.ResourceClaimTemplateSpec{Spec: resourcev1.ResourceClaimSpec{
			Devices: resourcev1.DeviceClaim{Requests: []resourcev1.DeviceRequest{{
				Name: deviceRequest,
				Exactly: &resourcev1.ExactDeviceRequest{
					DeviceClassName: class, AllocationMode: resourcev1.DeviceAllocationModeExactCount, Count: p.devices,
				},
			}}},
		}},
	}
}
