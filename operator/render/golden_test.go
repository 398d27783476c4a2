package render_test

import (
	"flag"
	"os"
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	"github.com/assay-project/assay/operator/api/v1alpha1"
	"github.com/assay-project/assay/operator/render"
)

var (
	update = flag.Bool("update", false, "write the golden files")
	images = render.Images{Gateway: "registry.example/gateway:1", Operator: "registry.example/operator:1"}
)

type input struct {
	Runtime *v1alpha1.InferenceRuntime `json:"runtime"`
	Service *v1alpha1.LLMService       `json:"service"`
}

func TestGoldenChildren(t *testing.T) {
	for _, vendor := range []string{"nvidia", "ascend"} {
		t.Run(vendor, func(t *testing.T) {
			g := NewWithT(t)
			text, err := os.ReadFile("testdata/" + vendor + ".yaml")
			g.Expect(err).NotTo(HaveOccurred())
			var in input
			g.Expect(yaml.UnmarshalStrict(text, &in)).To(Succeed())
			before := input{in.Runtime.DeepCopy(), in.Service.DeepCopy()}

			children, err := render.Render(in.Service, in.Runtime, images)
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(in).To(Equal(before), "rendering changed its input")
			got, err := yaml.Marshal(children.Objects())
			g.Expect(err).NotTo(HaveOccurred())

			golden := "testdata/" + vendor + ".golden.yaml"
			if *update {
				g.Expect(os.WriteFile(golden, got, 0o644)).To(Succeed())
			}
			want, err := os.ReadFile(golden)
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(string(got)).
				To(BeComparableTo(string(want)), "if the change is meant, run: go test ./operator/render -update")
		})
	}
}
