package workload

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
)

// DeviceClass is the class on which a replica makes its claim. It is empty with a device plugin.
func (m Spec) DeviceClass() string { return m.Runtime.Spec.Accelerator.DeviceClassName }

// DeviceKind is what a replica asks for, as a message names it: the device class, or the resource.
func (m Spec) DeviceKind() string { return cmp.Or(m.DeviceClass(), string(m.Resource())) }

// CountedAs is the name under which a service's limits, a hardware profile and taints know the accelerator.
// Unlike Resource, it holds under DRA too, unless the runtime has only a device class.
func (m Spec) CountedAs() corev1.ResourceName {
	return corev1.ResourceName(m.Runtime.Spec.Accelerator.ResourceName)
}

// claimDevices has a pod's only container claim count devices of a class. Kubernetes bounds the devices of one claim,
// so there may be several. The name of each one's template says all that it holds, as in 2.gpu.example.com.
func claimDevices(pod *corev1.PodSpec, class string, count int) {
	resources := &pod.Containers[0].Resources
	for left := count; left > 0; left -= resourcev1.AllocationResultsMaxSize {
		name := "devices-" + strconv.Itoa(len(pod.ResourceClaims))
		template := fmt.Sprintf("%d.%s", min(left, resourcev1.AllocationResultsMaxSize), class)
		pod.ResourceClaims = append(pod.ResourceClaims,
			corev1.PodResourceClaim{Name: name, ResourceClaimTemplateName: &template})
		resources.Claims = append(resources.Claims, corev1.ResourceClaim{Name: name})
	}
}

// ClaimTemplates returns the templates that a pod from PlainPod needs in its namespace under DRA.
func ClaimTemplates(pod *corev1.Pod) []*resourcev1.ResourceClaimTemplate {
	var templates []*resourcev1.ResourceClaimTemplate
	for _, claim := range pod.Spec.ResourceClaims {
		name := *claim.ResourceClaimTemplateName
		number, class, _ := strings.Cut(name, ".")
		count, _ := strconv.ParseInt(number, 10, 64) // claimDevices wrote it
		template := &resourcev1.ResourceClaimTemplate{}
		template.Namespace, template.Name = pod.Namespace, name
		template.Spec.Spec.Devices.Requests = []resourcev1.DeviceRequest{{
			Name: "accelerator",
			Exactly: &resourcev1.ExactDeviceRequest{
				DeviceClassName: class, AllocationMode: resourcev1.DeviceAllocationModeExactCount, Count: count,
			},
		}}
		templates = append(templates, template)
	}
	return templates
}
