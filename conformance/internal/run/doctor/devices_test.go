package doctor

import (
	"slices"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/assay-project/assay/conformance/internal/harness/allocation"
	"github.com/assay-project/assay/conformance/internal/kube/kubetest"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/devices"
)

func TestEachReasonForHavingNoDeviceIsToldApart(t *testing.T) {
	g, ctx := NewWithT(t), t.Context()
	needs := Needs{Cluster: kubetest.Start(t), Spec: workload.Main(devices.All()[0])}
	needs.Allocator = allocation.For(needs.Cluster, devices.All()[0])
	count := func(n string) corev1.ResourceList {
		return corev1.ResourceList{needs.Spec.Resource(): resource.MustParse(n)}
	}
	for want, change := range map[string]func(*corev1.Node){
		"free devices for 2 replicas":       func(*corev1.Node) {},
		"none advertises":                   func(n *corev1.Node) { n.Status = corev1.NodeStatus{} },
		"gpu has 2, but only 0 allocatable": func(n *corev1.Node) { n.Status.Allocatable = count("0") },
		"gpu is cordoned":                   func(n *corev1.Node) { n.Spec.Unschedulable = true },
		"gpu lacks the label":               func(n *corev1.Node) { n.Labels = nil },
		"gpu has the taint repairs:NoSchedule": func(n *corev1.Node) {
			n.Spec.Taints = []corev1.Taint{{Key: "repairs", Effect: "NoSchedule"}}
		},
	} {
		node := &corev1.Node{
			ObjectMeta: metav1.ObjectMeta{Name: "gpu", Labels: needs.Spec.NodeSelector()},
			Status:     corev1.NodeStatus{Capacity: count("2"), Allocatable: count("2")},
		}
		change(node)
		taints := slices.Clone(node.Spec.Taints)
		g.Expect(needs.Cluster.Create(ctx, node)).To(Succeed())
		node.Spec.Taints = taints // a new node is tainted as not ready
		g.Expect(needs.Cluster.Update(ctx, node)).To(Succeed())
		_, detail := freeDevices(ctx, needs)
		g.Expect(detail).To(ContainSubstring(want))
		g.Expect(needs.Cluster.Delete(ctx, node)).To(Succeed())
	}
}
