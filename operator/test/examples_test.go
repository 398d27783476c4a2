package test

import (
	"os"
	"path/filepath"
	"regexp"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/operator/api/v1alpha1"
	"github.com/assay-project/assay/operator/internal/label"
)

var _ = Describe("The example", func() {
	It("in the manual gives a backend with its profile's resources", func() {
		manual := string(must(os.ReadFile("../../docs/operate/deploy-the-operator.md")))
		example := regexp.MustCompile("(?s)```yaml(.*?)```").FindStringSubmatch(manual)[1]
		file := filepath.Join(GinkgoT().TempDir(), "qwen.yaml")
		Expect(os.WriteFile(file, []byte(example), 0o600)).To(Succeed())
		must(k8s.run("kubectl", "apply", "-n", namespace, "-f", file))

		startGateway()
		succeed(onlyPod(label.Prewarm, HaveField("Spec.NodeSelector", HaveKey("nvidia.com/gpu.present"))))
		must(k8s.run("kubectl", "wait", "-n", namespace, "llmservice/qwen", "--for=jsonpath={.status.phase}=ScaledToZero",
			"--timeout="+waitLimit.String()))
		scale(1)
		Expect(onlyPod(label.Backend).Spec.Containers[0].Resources.Limits.Memory().String()).To(Equal("16Gi"))
	})

	It("of every device is admitted, and so are its children", func() {
		folders := must(filepath.Glob("../../devices/*/kustomization.yaml"))
		Expect(folders).NotTo(BeEmpty())
		for _, file := range folders {
			must(k8s.run("kubectl", "apply", "-n", namespace, "-k", filepath.Dir(file)))
		}
		Eventually(func() ([]*v1alpha1.LLMService, error) {
			var list v1alpha1.LLMServiceList
			err := k8s.List(ctx, &list, client.InNamespace(namespace))
			var services []*v1alpha1.LLMService
			for i := range list.Items {
				services = append(services, &list.Items[i])
			}
			return services, err
		}).Should(And(HaveLen(len(folders)), HaveEach(beHealthy())))
	})
})
