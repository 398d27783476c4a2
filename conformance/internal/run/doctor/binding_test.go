package doctor

import (
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/assay-project/assay/conformance/internal/kube/kubetest"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/operator/api/v1alpha1"
)

func TestAClassThatBindsAtOnceIsAWarningWhereTheNodeMatters(t *testing.T) {
	g, ctx := NewWithT(t), t.Context()
	needs := Needs{Cluster: kubetest.Start(t), Spec: workload.Main(devices.All()[0])}
	for name, mode := range map[string]storagev1.VolumeBindingMode{
		"eager": storagev1.VolumeBindingImmediate, "waiting": storagev1.VolumeBindingWaitForFirstConsumer,
	} {
		class := &storagev1.StorageClass{
			ObjectMeta: metav1.ObjectMeta{Name: name}, Provisioner: "disks.example", VolumeBindingMode: &mode,
		}
		g.Expect(needs.Cluster.Create(ctx, class)).To(Succeed())
	}
	addNode := func(name string) {
		g.Expect(needs.Cluster.Create(ctx, &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name}})).To(Succeed())
	}
	verdict := func(strategy v1alpha1.CacheStrategy, class string) Verdict {
		needs.Spec.Service.Spec.Cache = v1alpha1.Cache{Strategy: strategy, StorageClassName: &class}
		found, _ := storage(ctx, needs)
		return found
	}

	addNode("first")
	g.Expect(verdict(v1alpha1.CacheNodeLocalPVC, "eager")).To(Equal(OK))
	addNode("second")
	g.Expect(verdict(v1alpha1.CacheNodeLocalPVC, "eager")).To(Equal(Warning))
	g.Expect(verdict(v1alpha1.CacheNodeLocalPVC, "waiting")).To(Equal(OK))
	g.Expect(verdict(v1alpha1.CacheSharedPVC, "eager")).To(Equal(OK))
}

func TestAClassWhoseDriverIsMissingIsAProblem(t *testing.T) {
	g, ctx := NewWithT(t), t.Context()
	needs := Needs{Cluster: kubetest.Start(t), Spec: workload.Main(devices.All()[0])}
	gp2 := &storagev1.StorageClass{ObjectMeta: metav1.ObjectMeta{Name: "gp2"}, Provisioner: "kubernetes.io/aws-ebs"}
	g.Expect(needs.Cluster.Create(ctx, gp2)).To(Succeed())
	verdict, detail := volumeBinding(ctx, needs, "gp2")
	g.Expect(verdict).To(Equal(Problem))
	g.Expect(detail).To(ContainSubstring("ebs.csi.aws.com"))

	node := &storagev1.CSINode{ObjectMeta: metav1.ObjectMeta{Name: "gpu"}}
	node.Spec.Drivers = []storagev1.CSINodeDriver{{Name: "ebs.csi.aws.com", NodeID: "i-1"}}
	g.Expect(needs.Cluster.Create(ctx, node)).To(Succeed())
	verdict, _ = volumeBinding(ctx, needs, "gp2")
	g.Expect(verdict).To(Equal(OK))
}
