package harness_test

import (
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/harness/harnesstest"
	"github.com/assay-project/assay/conformance/internal/kube/kubetest"
	"github.com/assay-project/assay/conformance/internal/stack/noctaya"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/operator/api/v1alpha1"
	"github.com/assay-project/assay/reports"
)

func TestACheckCitesThePodsOfItsServiceEvenIfTheyAreGone(t *testing.T) {
	g, ctx := NewWithT(t), t.Context()
	cluster := kubetest.Start(t, "../../../operator/chart/assay/crds")
	profile := devices.All()[0].Simulated("127.0.0.1:1/stub")
	session := harnesstest.NewSession(t, cluster, noctaya.Reference(), profile, "pods", func(string) {})
	create := func(name string, labelled labels.Set) *corev1.Pod {
		pod := &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Namespace: "pods", Name: name, Labels: labelled},
			Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Image: "none"}}},
		}
		g.Expect(cluster.Create(ctx, pod)).To(Succeed())
		return pod
	}
	_, err := session.NewT(reports.CheckRenderingWorkload, 1).Applied(ctx)
	g.Expect(err).NotTo(HaveOccurred())
	backend := create("model-1", labels.Set{v1alpha1.LabelService: workload.MainService, v1alpha1.LabelRuntime: "own"})
	create("model-gateway-1", labels.Set{v1alpha1.LabelGateway: workload.MainService})
	create("other-1", labels.Set{v1alpha1.LabelService: "other", v1alpha1.LabelRuntime: "own"})
	create("engine", labels.Set{workload.PlainLabel: "true"})

	drain := session.NewT(reports.CheckScaleDrain, 1)
	drain.Waiting(ctx, "a stream")
	g.Eventually(func() bool { return harness.HasSeen(drain, backend.Name) }, "20s").Should(BeTrue())
	g.Expect(drain.RemovePod(ctx, backend)).To(Succeed())
	g.Expect(drain.End(ctx)).To(Succeed())
	g.Expect(drain.Kept()).To(ConsistOf(
		"evidence/pods/scale.drain/model-1.yaml", "evidence/pods/scale.drain/model-gateway-1.yaml",
		"evidence/pods/scale.drain/engine.yaml",
		"evidence/manifests/model/runtime.yaml", "evidence/manifests/model/service.yaml",
	))

	serves := session.NewT(reports.CheckRuntimeServes, 1)
	g.Expect(serves.End(ctx)).To(Succeed())
	g.Expect(serves.Kept()).To(ConsistOf("evidence/pods/runtime.serves/engine.yaml"))
}
