package test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	resourcev1 "k8s.io/api/resource/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/operator/api/v1alpha1"
	"github.com/assay-project/assay/operator/internal/label"
)

var _ = Describe("A runtime with a device class", func() {
	allocated := func() (devices []string, err error) {
		var claims resourcev1.ResourceClaimList
		err = k8s.List(ctx, &claims, client.InNamespace(namespace))
		for _, claim := range claims.Items {
			if claim.Status.Allocation != nil {
				for _, result := range claim.Status.Allocation.Devices.Results {
					devices = append(devices, result.Device)
				}
			}
		}
		return devices, err
	}

	It("has the scheduler allocate its devices, and gives them back at zero", func() {
		addTwoClaimableDevices()
		deploy(func(svc *v1alpha1.LLMService, rt *v1alpha1.InferenceRuntime) {
			svc.Spec.Resources.Accelerators = new(int32(2))
			rt.Spec.Accelerator.DeviceClassName, rt.Spec.Accelerator.Tolerations = namespace, tolerateNode()
		})
		scale(1)
		pod := onlyPod(label.Backend, beScheduled())
		Expect(allocated()).To(ConsistOf("gpu-0", "gpu-1"))
		scale(0)
		remove(pod)
		Eventually(allocated).Should(BeEmpty())

		By("replacing the template when the count changes")
		edit(model, func(svc *v1alpha1.LLMService) { svc.Spec.Resources.Accelerators = new(int32(1)) })
		Eventually(func() ([]resourcev1.ResourceClaimTemplate, error) {
			var templates resourcev1.ResourceClaimTemplateList
			err := k8s.List(ctx, &templates, client.InNamespace(namespace))
			return templates.Items, err
		}).Should(ConsistOf(HaveField("Spec.Spec.Devices.Requests", ConsistOf(HaveField("Exactly.Count", int64(1))))))
		scale(1)
		onlyPod(label.Backend, beScheduled())
		Expect(allocated()).To(HaveLen(1))
	})

	It("has one idle backend yield its device, and no second while that is handed over", func() {
		addTwoClaimableDevices()
		rt := newRuntime(namespace)
		rt.Spec.Accelerator.DeviceClassName, rt.Spec.Accelerator.Tolerations = namespace, tolerateNode()
		create(rt)
		longest := addSharer("longest").serve(1).rest(2 * time.Hour)
		recent := addSharer("recent").serve(1).rest(time.Hour)
		waiter := addSharer("waiter").wake(1)
		Eventually(waiter.service).Should(waitForDevice(ContainSubstring("1 of the device class " + namespace)))
		longest.finishDrain()
		Eventually(waiter.placed).Should(HaveLen(1))
		Consistently(recent.placed).Should(HaveLen(1))
	})
})

func addTwoClaimableDevices() {
	GinkgoHelper()
	addNode("0")
	create(&resourcev1.DeviceClass{ObjectMeta: metav1.ObjectMeta{Name: namespace}},
		&resourcev1.ResourceSlice{ObjectMeta: metav1.ObjectMeta{Name: namespace}, Spec: resourcev1.ResourceSliceSpec{
			Driver: "gpu.example.com", NodeName: new(namespace),
			Pool:    resourcev1.ResourcePool{Name: namespace, ResourceSliceCount: 1},
			Devices: []resourcev1.Device{{Name: "gpu-0"}, {Name: "gpu-1"}},
		}})
}
