package target

import (
	"os"
	"path/filepath"

	. "github.com/onsi/gomega"

	"github.com/assay-project/assay/conformance/internal/run/config"
	"github.com/assay-project/assay/conformance/internal/run/doctor"
	"github.com/assay-project/assay/conformance/internal/run/tenancy"

	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/assay-project/assay/conformance/internal/kube/kubetest"
	"github.com/assay-project/assay/operator/api/v1alpha1"
)

func TestPlanningOnAMixedCluster(t *testing.T) {
	server := kubetest.Start(t)
	for _, n := range []struct{ name, product, devices string }{
		{"a10", "NVIDIA-A10", "8"}, {"small", "NVIDIA-H100-80GB-HBM3", "1"}, {"large", "NVIDIA-H100-80GB-HBM3", "4"},
	} {
		gpus := corev1.ResourceList{
			"nvidia.com/gpu": resource.MustParse(n.devices), "cpu": resource.MustParse("32"),
			"memory": resource.MustParse("128Gi"),
		}
		node := &corev1.Node{
			ObjectMeta: metav1.ObjectMeta{Name: n.name, Labels: labels.Set{
				corev1.LabelHostname: n.name, "nvidia.com/gpu.present": "true", "nvidia.com/gpu.product": n.product,
			}},
			Status: corev1.NodeStatus{Capacity: gpus, Allocatable: gpus},
		}
		err := server.Create(t.Context(), node)
		if node.Spec.Taints = nil; err == nil { // a new node is tainted as not ready
			err = server.Update(t.Context(), node)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	kubeconfig := filepath.Join(t.TempDir(), "kubeconfig")
	NewWithT(t).Expect(os.WriteFile(kubeconfig, server.Kubeconfig, 0o600)).To(Succeed())
	// Nothing listens at the mirrors, so no image and no model is looked up on a public host.
	choose := func(change func(*config.Options)) (*cluster, error) {
		options := config.Options{
			Level: "scale-to-zero", Device: "nvidia-h100", Kubeconfig: kubeconfig,
			ImageMirror: "127.0.0.1:1", HubEndpoint: "http://127.0.0.1:1/",
		}
		change(&options)
		c, err := config.Parse(options, nil)
		if err != nil {
			return nil, err
		}
		return newNamedCluster(t.Context(), c)
	}
	chosen := func(g Gomega, change func(*config.Options)) *cluster {
		named, err := choose(change)
		g.Expect(err).NotTo(HaveOccurred())
		return named
	}
	asItIs := func(*config.Options) {}
	finding := func(detail string) OmegaMatcher { return ContainElement(HaveField("Detail", ContainSubstring(detail))) }

	t.Run("a run keeps to the matching node with most room, and uses the mirrors", func(t *testing.T) {
		g := NewWithT(t)
		named := chosen(g, asItIs)
		p, err := named.plan(t.Context())
		g.Expect(err).NotTo(HaveOccurred())
		runtime := p.profile.Runtime.Spec
		g.Expect(runtime.Accelerator.NodeSelector).To(HaveKeyWithValue(corev1.LabelHostname, "large"))
		g.Expect(runtime.Container.Image).To(Equal("127.0.0.1:1/vllm/vllm-openai:v0.25.1"))
		g.Expect(runtime.Container.Env).To(ContainElement(v1alpha1.EnvVar{Name: "HF_ENDPOINT", Value: "http://127.0.0.1:1"}))
		g.Expect(p.install).To(BeTrue())
		g.Expect(named.profile.Declared.Runtime.Spec.Accelerator.NodeSelector).NotTo(HaveKey(corev1.LabelHostname))
	})
	t.Run("a run in a kept namespace stays on the node that has the weights", func(t *testing.T) {
		g := NewWithT(t)
		_, leave, err := tenancy.Claim(t.Context(), server, "kept", "earlier")
		g.Expect(err).NotTo(HaveOccurred())
		leave()
		g.Expect(tenancy.MarkKept(t.Context(), server, "kept", "small")).To(Succeed())
		p, err := chosen(g, func(o *config.Options) { o.Namespace = "kept" }).plan(t.Context())
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(p.profile.Runtime.Spec.Accelerator.NodeSelector).To(HaveKeyWithValue(corev1.LabelHostname, "small"))
	})
	t.Run("a vendor that matches several profiles lists them", func(t *testing.T) {
		_, err := choose(func(o *config.Options) { o.Device = "nvidia" })
		NewWithT(t).Expect(err).To(MatchError(And(ContainSubstring("nvidia-a10"), ContainSubstring("nvidia-h100"))))
	})
	t.Run("simulation never takes a node with real devices", func(t *testing.T) {
		g := NewWithT(t)
		_, err := chosen(g, func(o *config.Options) { o.Simulate = true }).plan(t.Context())
		g.Expect(err).To(MatchError(ContainSubstring("no real nvidia.com/gpu")))
	})
	t.Run("doctor says how to install KEDA", func(t *testing.T) {
		g := NewWithT(t)
		g.Expect(chosen(g, asItIs).Diagnose(t.Context())).To(finding("KEDA is not installed; run: helm install"))
	})
	t.Run("the runtime level's checks need neither KEDA nor an operator", func(t *testing.T) {
		g := NewWithT(t)
		findings := chosen(g, func(o *config.Options) { o.Only = []string{"runtime"} }).Diagnose(t.Context())
		g.Expect(findings).To(finding("there are free devices"))
		g.Expect(findings).NotTo(ContainElement(HaveField("Subject", BeElementOf("KEDA", "operator", "storage"))))
		g.Expect(doctor.Problems(findings)).To(Succeed())
	})
	t.Run("doctor misses the vendor's RuntimeClass", func(t *testing.T) {
		g := NewWithT(t)
		named := chosen(g, asItIs)
		named.profile.Declared.Runtime.Spec.Accelerator.RuntimeClassName = "vendor"
		g.Expect(named.Diagnose(t.Context())).To(finding("the RuntimeClass vendor does not exist"))
	})
	t.Run("a pass is not credited to images that do not run", func(t *testing.T) {
		g := NewWithT(t)
		operator := corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{
				Namespace: "default", Name: "operator", Labels: labels.Set{"app.kubernetes.io/name": "assay-operator"},
			},
			Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "operator", Image: "127.0.0.1:1/operator:old"}}},
		}
		g.Expect(server.Create(t.Context(), &operator)).To(Succeed())
		named := chosen(g, func(o *config.Options) { o.OperatorImage = "127.0.0.1:1/operator:new" })
		g.Expect(named.refuseAnotherOperator(t.Context(), []corev1.Pod{operator})).
			To(MatchError(ContainSubstring("other images than those given")))
		g.Expect(named.refuseAnotherOperator(t.Context(), nil)).
			To(MatchError(ContainSubstring("reference operator also runs here")))
	})
}
