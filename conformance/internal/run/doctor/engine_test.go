package doctor

import (
	"net/http/httptest"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/assay-project/assay/conformance/internal/kube/kubetest"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/internal/hub"
)

func manifestsOf(g *WithT, device string) workload.Spec {
	profile, err := devices.Select(device, nil)
	g.Expect(err).NotTo(HaveOccurred())
	return workload.Main(profile)
}

func TestOnlyTheHubsOwnNoStopsARun(t *testing.T) {
	g := NewWithT(t)
	model := hub.Model{ID: "org/model", Revision: "abc", Files: []hub.File{{Name: "weights"}}}
	mirror := httptest.NewServer(hub.Mirror(model, t.TempDir()))
	defer mirror.Close()
	token := &corev1.LocalObjectReference{Name: "token"}
	for _, test := range []struct {
		uri, revision, endpoint string
		token                   *corev1.LocalObjectReference
		verdict                 Verdict
		detail                  string
	}{
		{"hf://org/model", "abc", mirror.URL, nil, OK, "has org/model at abc"},
		{"hf://org/model", "typo", mirror.URL, nil, Problem, "no such model or revision"},
		{"modelscope://org/typo", "", mirror.URL, nil, Problem, "correct model.source"},
		{"hf://org/private", "", mirror.URL, token, Warning, "without a token"},
		{"hf://org/model", "", "http://127.0.0.1:1", nil, Warning, "use -hub-endpoint"},
		{"modelscope://org/model", "", mirror.URL, nil, Warning, "only HTTPS"},
	} {
		m := manifestsOf(g, "nvidia")
		source := &m.Service.Spec.Model.Source
		source.URI, source.Revision, source.SecretRef = test.uri, test.revision, test.token
		kind, _ := hub.KindOf(test.uri)
		m.SetHub(kind, test.endpoint)
		verdict, detail := modelHub(t.Context(), Needs{Spec: m})
		g.Expect(detail).To(ContainSubstring(test.detail))
		g.Expect(verdict).To(Equal(test.verdict), detail)
	}
}

func TestAnOldDriverAndK3sAreNamedBeforeTheImageIsPulled(t *testing.T) {
	g, ctx, cluster := NewWithT(t), t.Context(), kubetest.Start(t)
	for _, test := range []struct {
		driver, kubelet, image string
		onDriver, onRuntime    Verdict
	}{
		{"580.65.06", "v1.34.1", "", OK, OK},
		{"550.107.02", "v1.34.1", "", Warning, OK},
		{"", "v1.34.1+k3s1", "", Warning, Warning},
		{"550.107.02", "v1.34.1", "docker.io/vllm/vllm-openai:v0.25.1-cu129", OK, OK},
		{"550.107.02", "v1.34.1", "registry.example/own:1", Warning, OK},
	} {
		needs := Needs{Cluster: cluster, Spec: manifestsOf(g, "nvidia")}
		if test.image != "" {
			needs.Spec.Runtime.Spec.Container.Image = test.image
		}
		node := &corev1.Node{
			ObjectMeta: metav1.ObjectMeta{
				Name: "gpu", Labels: labels.Merge(needs.Spec.NodeSelector(), labels.Set{driverLabel: test.driver}),
			},
			Status: corev1.NodeStatus{
				Capacity: corev1.ResourceList{"nvidia.com/gpu": resource.MustParse("1")},
				NodeInfo: corev1.NodeSystemInfo{KubeletVersion: test.kubelet},
			},
		}
		g.Expect(cluster.Create(ctx, node)).To(Succeed())
		node.Spec.Taints = nil // a new node is tainted as not ready
		g.Expect(cluster.Update(ctx, node)).To(Succeed())

		verdict, detail := nvidiaDriver(ctx, needs)
		g.Expect(verdict).To(Equal(test.onDriver), "%+v: %s", test, detail)
		if verdict == Warning && test.driver != "" {
			g.Expect(detail).To(ContainSubstring(forwardCompatibility + "=1"))
		}
		verdict, detail = nvidiaRuntime(ctx, needs)
		g.Expect(verdict).To(Equal(test.onRuntime), "%+v: %s", test, detail)
		g.Expect(cluster.Delete(ctx, node)).To(Succeed())
	}
}
