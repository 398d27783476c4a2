package doctor

import (
	"io"
	"log"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/crane"
	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/google/go-containerregistry/pkg/v1/random"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/assay-project/assay/conformance/internal/harness/allocation"
	"github.com/assay-project/assay/conformance/internal/kube/kubetest"
	"github.com/assay-project/assay/conformance/internal/release/build"
	"github.com/assay-project/assay/conformance/internal/run/imagefacts"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/devices"
)

// The profile has two replicas, each with 4 CPUs and 16Gi. Its image here has one MiB.
func TestANodeThatIsTooSmallIsFound(t *testing.T) {
	g, ctx := NewWithT(t), t.Context()
	server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	defer server.Close()
	name := strings.TrimPrefix(server.URL, "http://") + "/engine:1"
	image, err := random.Image(1<<20, 1)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(crane.Push(image, name)).To(Succeed())
	profile, err := devices.Select("nvidia-a10", nil)
	g.Expect(err).NotTo(HaveOccurred())
	needs := Needs{
		Cluster: kubetest.Start(t), Spec: workload.Main(profile), Registries: imagefacts.New(imagefacts.Options{}),
	}
	needs.Allocator = allocation.For(needs.Cluster, profile)
	needs.Spec.SetImage(name)

	for _, c := range []struct {
		cpu, memory, disk string
		scalesOut         bool
		onReplicas        Verdict
		onDisk            Verdict
	}{
		{"8", "32Gi", "3Mi", true, OK, OK},
		{"8", "31Gi", "3Mi", true, Problem, OK},
		{"8", "31Gi", "3Mi", false, OK, OK},
		{"3", "32Gi", "2Mi", false, Problem, Warning},
	} {
		has := corev1.ResourceList{
			"nvidia.com/gpu": resource.MustParse("2"), corev1.ResourceCPU: resource.MustParse(c.cpu),
			corev1.ResourceMemory: resource.MustParse(c.memory), corev1.ResourceEphemeralStorage: resource.MustParse(c.disk),
		}
		node := &corev1.Node{
			ObjectMeta: metav1.ObjectMeta{Name: "gpu", Labels: needs.Spec.NodeSelector()},
			Status:     corev1.NodeStatus{Capacity: has, Allocatable: has},
		}
		g.Expect(needs.Cluster.Create(ctx, node)).To(Succeed())
		node.Spec.Taints = nil // a new node is tainted as not ready
		g.Expect(needs.Cluster.Update(ctx, node)).To(Succeed())
		needs.ScalesOut = c.scalesOut
		g.Expect(Room(ctx, needs)).
			To(HaveExactElements(HaveField("Verdict", c.onReplicas), HaveField("Verdict", c.onDisk)), "%+v", c)
		g.Expect(needs.Cluster.Delete(ctx, node)).To(Succeed())
	}
}

func TestImagesThatNobodyPublishedAreRefusedWithNoLookUp(t *testing.T) {
	needs := Needs{Cluster: kubetest.Start(t), Images: []string{build.Gateway.Repository() + ":dev"}}
	verdict, detail := images(t.Context(), needs)
	NewWithT(t).Expect(verdict).To(Equal(Problem))
	NewWithT(t).Expect(detail).To(ContainSubstring("-gateway-image"))
}
