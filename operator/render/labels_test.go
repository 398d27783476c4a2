package render_test

import (
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/assay-project/assay/operator/api/v1alpha1"
	"github.com/assay-project/assay/operator/render"
)

func TestAServicesLabelsReachItsPodsButForThoseOfTools(t *testing.T) {
	g := NewWithT(t)
	svc := &v1alpha1.LLMService{ObjectMeta: metav1.ObjectMeta{Namespace: "n", Name: "qwen", Labels: map[string]string{
		"cost-center": "42", "app.kubernetes.io/instance": "release", "helm.sh/chart": "models-1.2",
		"kustomize.toolkit.fluxcd.io/name": "apps", v1alpha1.LabelGateway: "another",
	}}}
	svc.Spec.Model.Source.URI, svc.Spec.Cache.Prewarm = "hf://org/name", true
	rt := &v1alpha1.InferenceRuntime{ObjectMeta: metav1.ObjectMeta{Name: "engine"}}
	children, err := render.Render(svc, rt, render.Images{Gateway: "gateway"})
	g.Expect(err).NotTo(HaveOccurred())
	for _, labels := range []map[string]string{
		children.Backend.Spec.Template.Labels, children.Gateway.Spec.Template.Labels, children.Prewarm.Spec.Template.Labels,
	} {
		g.Expect(labels).To(HaveKeyWithValue("cost-center", "42"))
		g.Expect(labels).To(HaveKeyWithValue("app.kubernetes.io/instance", "qwen"))
		g.Expect(labels).NotTo(ContainElement(BeElementOf("models-1.2", "apps", "another")))
	}
}
