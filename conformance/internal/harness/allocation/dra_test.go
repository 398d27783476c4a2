package allocation

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/kube/kubetest"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/devices/identity"
	"github.com/assay-project/assay/devices/inventory"
)

const driver = "npu.huawei.com"

// npus is a slice with the devices npu-0 and on, of which the last is in another mode than the class selects.
func npus(node string, generation int64, count int) *resourcev1.ResourceSlice {
	slice := &resourcev1.ResourceSlice{ObjectMeta: metav1.ObjectMeta{GenerateName: node}}
	slice.Spec = resourcev1.ResourceSliceSpec{
		Driver: driver, NodeName: &node,
		Pool: resourcev1.ResourcePool{Name: node, Generation: generation, ResourceSliceCount: 1},
	}
	for i := range count + 1 {
		mode := "full"
		if i == count {
			mode = "soft"
		}
		slice.Spec.Devices = append(slice.Spec.Devices, resourcev1.Device{
			Name: fmt.Sprint("npu-", i),
			Attributes: map[resourcev1.QualifiedName]resourcev1.DeviceAttribute{
				"physicalId": {IntValue: new(int64(i))}, "vnpuMode": {StringValue: &mode},
			},
		})
	}
	return slice
}

func claimOf(pod *corev1.Pod, results ...resourcev1.DeviceRequestAllocationResult) resourcev1.ResourceClaim {
	return resourcev1.ResourceClaim{
		ObjectMeta: metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.Name},
		Status: resourcev1.ResourceClaimStatus{
			Allocation:  &resourcev1.AllocationResult{Devices: resourcev1.DeviceAllocationResult{Results: results}},
			ReservedFor: []resourcev1.ResourceClaimConsumerReference{{Resource: "pods", Name: pod.Name, UID: pod.UID}},
		},
	}
}

func given(device string) resourcev1.DeviceRequestAllocationResult {
	return resourcev1.DeviceRequestAllocationResult{Request: "accelerator", Driver: driver, Pool: "n1", Device: device}
}

func TestDevicesAreCountedAndNamedFromSlicesAndClaims(t *testing.T) {
	g, ctx, cluster := NewWithT(t), t.Context(), kubetest.Start(t)
	profile, err := devices.Select("ascend-910b3", nil)
	g.Expect(err).NotTo(HaveOccurred())
	profile, err = profile.WithAllocation(devices.AllocationDRA)
	g.Expect(err).NotTo(HaveOccurred())
	m, allocator := workload.Of(profile, "default", "model"), For(cluster, profile)
	g.Expect(allocator.Capacity(ctx, m)).To(BeEmpty())

	for _, name := range []string{"n1", "n2", "no-devices"} {
		node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: m.NodeSelector()}}
		g.Expect(cluster.Create(ctx, node)).To(Succeed())
		node.Spec.Taints = nil // a new node is tainted as not ready
		g.Expect(cluster.Update(ctx, node)).To(Succeed())
	}
	pod := workload.PlainPod(m, 2)
	pod.Name, pod.Spec.NodeName = "engine", "n1"
	class := profile.SimulatedDriverObjects("default").Class
	for _, object := range []client.Object{class, npus("n1", 1, 8), npus("n1", 2, 4), npus("n2", 1, 1), pod} {
		g.Expect(cluster.Create(ctx, object)).To(Succeed())
	}
	claim := claimOf(pod, given("npu-1"), given("npu-3"))
	status := claim.Status
	claim.Spec = workload.ClaimTemplates(pod)[0].Spec.Spec
	g.Expect(cluster.Create(ctx, &claim)).To(Succeed())
	claim.Status = status
	g.Expect(cluster.Status().Update(ctx, &claim)).To(Succeed())
	g.Expect(allocator.Capacity(ctx, m)).To(Equal([]Node{
		{Name: "n1", Capacity: 4, Allocatable: 4, Holders: []Holder{{Namespace: "default", Pod: "engine", Devices: 2}}},
		{Name: "n2", Capacity: 1, Allocatable: 1},
	}))

	// Neither a device plugin's annotation nor the pod's own tool stands in for a claim.
	pod.Annotations = map[string]string{profile.Identity.Annotation: "Ascend910-7"}
	seen := identity.Observation{Pod: pod, Inventory: &inventory.Inventory{Devices: []inventory.Device{{ID: "0"}}}}
	_, err = allocator.Identify(ctx, seen)
	g.Expect(err).To(MatchError(identity.ErrUnidentified))

	pod.Status.ResourceClaimStatuses = []corev1.PodResourceClaimStatus{
		{Name: pod.Spec.ResourceClaims[0].Name, ResourceClaimName: &claim.Name},
	}
	g.Expect(allocator.Requested(ctx, pod)).To(Equal(2))
	g.Expect(allocator.Identify(ctx, seen)).To(Equal([]identity.Device{
		{Node: "n1", ID: driver + "/n1/npu-1", Source: identity.DRA, Physical: "1"},
		{Node: "n1", ID: driver + "/n1/npu-3", Source: identity.DRA, Physical: "3"},
	}))

	g.Expect(cluster.Delete(ctx, pod, client.GracePeriodSeconds(0))).To(Succeed())
	g.Expect(allocator.Capacity(ctx, m)).To(HaveEach(HaveField("Holders", BeEmpty())))
}

// These need feature gates that Kubernetes 1.34 has off.
func TestWhoHoldsADevice(t *testing.T) {
	on := func(name, chip string) Published {
		counters := []resourcev1.DeviceCounterConsumption{{CounterSet: chip}}
		device := resourcev1.Device{Name: name, ConsumesCounters: counters}
		return Published{Device: device, Driver: driver, Pool: "n1", Node: "n1"}
	}
	own, partitions := []Published{on("npu-0", "a"), on("npu-1", "b")}, []Published{on("half-of-1", "b")}
	pod := corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: "job", UID: "1"}}
	monitoring, elsewhere := given("npu-0"), given("npu-0")
	monitoring.AdminAccess, elsewhere.Pool = new(true), "n2"
	for name, c := range map[string]struct {
		claims []resourcev1.DeviceRequestAllocationResult
		held   int
	}{
		"two claims of one pod":    {[]resourcev1.DeviceRequestAllocationResult{given("npu-0"), given("npu-1")}, 2},
		"two shares of one device": {[]resourcev1.DeviceRequestAllocationResult{given("npu-0"), given("npu-0")}, 1},
		"a partition":              {[]resourcev1.DeviceRequestAllocationResult{given("half-of-1")}, 1},
		"admin access":             {[]resourcev1.DeviceRequestAllocationResult{monitoring}, 0},
		"another pool":             {[]resourcev1.DeviceRequestAllocationResult{elsewhere}, 0},
	} {
		var claims []resourcev1.ResourceClaim
		for _, result := range c.claims {
			claims = append(claims, claimOf(&pod, result))
		}
		node := Node{Allocatable: 2, Holders: holders(own, partitions, claims, []corev1.Pod{pod})}
		if node.Free() != 2-c.held || len(node.Holders) > 1 {
			t.Errorf("%s: the holders are %v, want one pod with %d", name, node.Holders, c.held)
		}
	}

	tainted := on("npu-0", "a")
	tainted.Taints = []resourcev1.DeviceTaint{{Key: "xid", Effect: resourcev1.DeviceTaintEffectNoSchedule}}
	if tainted.usable() || !own[0].usable() {
		t.Error("only a device with a taint is to be unusable")
	}
}

func TestAPlainPodSpreadsManyDevicesOverSeveralClaims(t *testing.T) {
	g := NewWithT(t)
	profile, err := devices.Select("nvidia-a10", nil)
	g.Expect(err).NotTo(HaveOccurred())
	profile, err = profile.WithAllocation(devices.AllocationDRA)
	g.Expect(err).NotTo(HaveOccurred())
	for count, want := range map[int][]int{0: nil, 2: {2}, 32: {32}, 40: {32, 8}} {
		pod := workload.IdlePod(workload.Main(profile), count, []string{"sleep"})
		var claimed []int
		for _, template := range workload.ClaimTemplates(pod) {
			claimed = append(claimed, Claimed(template.Spec.Spec, "gpu.nvidia.com"))
		}
		g.Expect(claimed).To(Equal(want))
		g.Expect(pod.Spec.Containers[0].Resources.Claims).To(HaveLen(len(want)))
		g.Expect(pod.Spec.Containers[0].Resources.Limits).To(HaveLen(1), "only memory is limited")
	}
}
