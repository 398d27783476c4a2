package doctor

import (
	"context"
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/harness/allocation"
	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/kube/kubetest"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/devices"
)

// beforeDRA answers as a cluster older than 1.34 does.
type beforeDRA struct{ client.Client }

func (beforeDRA) List(context.Context, client.ObjectList, ...client.ListOption) error {
	return &meta.NoKindMatchError{}
}

func gpu(name, kind string, index int) resourcev1.Device {
	return resourcev1.Device{Name: name, Attributes: map[resourcev1.QualifiedName]resourcev1.DeviceAttribute{
		"type": {StringValue: &kind},
		"uuid": {StringValue: new(fmt.Sprintf("GPU-00000000-0000-0000-0000-%012d", index))},
	}}
}

// TestDRAIsSetUpStepByStep follows the doctor's advice on a cluster that at first has nothing.
func TestDRAIsSetUpStepByStep(t *testing.T) {
	g, ctx, cluster := NewWithT(t), t.Context(), kubetest.Start(t)
	plain, err := devices.Select("nvidia-a10", nil)
	g.Expect(err).NotTo(HaveOccurred())
	profile, err := plain.WithAllocation(devices.AllocationDRA)
	g.Expect(err).NotTo(HaveOccurred())
	needsOf := func(p *devices.Profile) Needs {
		return Needs{
			Cluster: cluster, Allocator: allocation.For(cluster, p), Spec: workload.Main(p),
			Identity: p.Identity, Devices: true,
		}
	}
	needs := needsOf(profile)
	finds := func(examine func(context.Context, Needs) (Verdict, string), needs Needs, want string) {
		t.Helper()
		verdict, detail := examine(ctx, needs)
		g.Expect(string(verdict) + ": " + detail).To(MatchRegexp(want))
	}

	old := needs
	old.Cluster = &kube.Cluster{Client: beforeDRA{cluster.Client}}
	finds(draDriver, old, "^problem: .*use Kubernetes 1.34")
	finds(draDriver, needs, "^problem: the DeviceClass gpu.nvidia.com does not exist")

	class := profile.SimulatedDriverObjects("default").Class
	g.Expect(cluster.Create(ctx, class)).To(Succeed())
	finds(draDriver, needs, "^problem: .*selects no device")
	finds(freeDevices, needs, "^problem: .*none has a device of the class")

	node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "n1"}}
	node.Status.NodeInfo.ContainerRuntimeVersion = "containerd://1.7.27"
	g.Expect(cluster.Create(ctx, node)).To(Succeed())
	slice := &resourcev1.ResourceSlice{ObjectMeta: metav1.ObjectMeta{Name: "n1"}, Spec: resourcev1.ResourceSliceSpec{
		Driver: "gpu.nvidia.com", NodeName: &node.Name, Pool: resourcev1.ResourcePool{Name: "n1", ResourceSliceCount: 1},
		Devices: []resourcev1.Device{gpu("gpu-0", "gpu", 0), gpu("gpu-1", "gpu", 1), gpu("gpu-vfio-0", "vfio", 0)},
	}}
	g.Expect(cluster.Create(ctx, slice)).To(Succeed())
	finds(draDriver, needs, "^ok: .*selects 2 devices")
	finds(freeDevices, needs, "^problem: .*n1 lacks the label")
	finds(freeDevices, needsOf(plain), "^problem: .*none advertises nvidia.com/gpu.*-allocation=dra")

	node.Labels, node.Spec.Taints = needs.Spec.NodeSelector(), nil
	g.Expect(cluster.Update(ctx, node)).To(Succeed())
	finds(freeDevices, needs, "^ok: there are free devices for 2 replicas")
	finds(cdi, needs, "^warning: .*enable_cdi.*n1 runs containerd://1.7.27")

	other := needs
	other.Identity.DRAAttribute = "serial"
	finds(draDriver, other, "^warning: the attribute serial of the device n1/gpu-0 is missing")
	other.Identity.DRADriver = "gpu.example.com"
	finds(draDriver, other, "^problem: .*selects devices of gpu.nvidia.com")

	class.Spec.Selectors[0].CEL.Expression = "device.attributes['gpu.nvidia.com'].absent == 1"
	g.Expect(cluster.Update(ctx, class)).To(Succeed())
	finds(draDriver, needs, "^problem: .*cannot be evaluated for the device n1/gpu-0")
}
