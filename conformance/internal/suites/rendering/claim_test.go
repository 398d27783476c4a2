package rendering

import (
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/assay-project/assay/conformance/internal/stack/noctaya"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/operator/render"
)

func TestWhatACarelessOperatorCouldClaimIsFound(t *testing.T) {
	profile, err := devices.Select("nvidia-a10", nil)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	profile, err = profile.WithAllocation(devices.AllocationDRA)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	want := workload.Main(profile)
	two := corev1.ResourceList{"nvidia.com/gpu": resource.MustParse("2")}
	want.Service.Spec.Resources.Accelerators, want.Service.Spec.Resources.Limits = nil, two

	request := func(b *backend) *resourcev1.ExactDeviceRequest {
		return b.claims[0].Spec.Spec.Devices.Requests[0].Exactly
	}
	for name, c := range map[string]struct {
		change func(*backend)
		found  string
	}{
		"no claim":      {func(b *backend) { b.pod.ResourceClaims = nil }, "at 0, expected 2"},
		"one device":    {func(b *backend) { request(b).Count = 1 }, "at 1, expected 2"},
		"another class": {func(b *backend) { request(b).DeviceClassName = "mig.nvidia.com" }, "is not for a number of"},
		"every device":  {func(b *backend) { request(b).AllocationMode = "All" }, "is not for a number of"},
		"admin access":  {func(b *backend) { request(b).AdminAccess = new(true) }, "is not for a number of"},
		"one claim for all replicas": {func(b *backend) {
			b.pod.ResourceClaims[0].ResourceClaimTemplateName = nil
			b.pod.ResourceClaims[0].ResourceClaimName = new("all")
		}, "comes from no template"},
		"an engine without it": {func(b *backend) { b.engine.Resources.Claims = nil }, "the engine does not use"},
		"a sidecar with it": {func(b *backend) {
			side := corev1.Container{Name: "side", Resources: b.engine.Resources}
			b.pod.InitContainers = append(b.pod.InitContainers, side)
		}, "side uses a claim too"},
		"the resource as well": {func(b *backend) {
			b.engine.Resources.Limits["nvidia.com/gpu"] = two["nvidia.com/gpu"]
		}, "besides its claims"},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			images := render.Images{Gateway: "gateway", Operator: "operator"}
			children, err := render.Render(want.Service.DeepCopy(), want.Runtime.DeepCopy(), images)
			g.Expect(err).NotTo(HaveOccurred())
			b := backendOf(noctaya.Reference(), want, &children.Backend.Spec.Template)
			b.claims = append(b.claims, children.DeviceClaim)
			var f findings
			g.Expect(resources(b, &f)).To(ContainSubstring("claims 2 gpu.nvidia.com"))
			g.Expect(f).To(BeEmpty())
			c.change(&b)
			resources(b, &f)
			g.Expect(f).To(ContainElement(ContainSubstring(c.found)))
		})
	}
}
