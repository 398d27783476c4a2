//go:build lab

package labtest

import (
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/assay-project/assay/conformance/internal/lab/hosttest"

	. "github.com/onsi/gomega"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/assay-project/assay/conformance/internal/lab"
	"github.com/assay-project/assay/internal/servertest"
	"github.com/assay-project/assay/reports"
)

// registryOnNodes is the name under which the lab's nodes know its registry. This host knows it under another.
const registryOnNodes = "localhost:5000"

func TestTheGuideToValidatingADevice(t *testing.T) {
	g := NewWithT(t)
	page := openGuide(t, "validate/validate-a-device.md", freshCheckout(t))
	page.follow("Build the command")

	const onMachine, onServer = "Run on a machine that has only a driver", "Run on a server that you started"
	machine := as(t, hosttest.Root, hosttest.NVIDIA(t, hosttest.Devices{Count: 1}))
	machine.Run(machine.user, "cp", "-r", filepath.Join(page.dir, "keys"), ".")
	page.host = &machine
	page.adapt(onMachine, "scale-to-zero --host", "scale-to-zero --host --engine stub")
	g.Expect(page.follow(onMachine)).To(ContainSubstring("PASSED: scale-to-zero-verified"))
	page.follow("Verify and share the report")
	page.host = nil

	page.follow("Choose a device profile")
	g.Expect(page.follow("Rehearse in the lab")).To(ContainSubstring("PASSED: scale-to-zero-verified"))

	c := startCluster(t, "nvidia", lab.Config{WithoutOperator: true})
	page.on(c, map[string]string{"CONTEXT": c.contextName(t), "REGISTRY": registryOnNodes + "/guide"})
	c.pushImages(page, "Push Assay's images")
	page.follow("Run on the cluster")

	server, _ := machine.Serve(machine.user, stubAnswers)
	page.host = &machine
	page.adapt(onServer, "http://localhost:8000", server)
	g.Expect(page.follow(onServer)).To(ContainSubstring("PASSED: runtime-tested"))

	key, err := reports.LoadPublicKey(filepath.Join(page.dir, "keys", reports.PublicKeyFile))
	must(t, err)
	result, err := reports.Verify(filepath.Join(page.dir, "report"), key)
	must(t, err)
	wantTopLevel(t, result.Report, 2)
	g.Expect(result.Report.Images).To(
		ContainElement(HaveField("Reference", registryOnNodes+"/guide/assay-operator:v0.1.0")))
}

func TestTheGuideToGatingARelease(t *testing.T) {
	const policy, run, gate = "Write a policy", "Run the candidate on each device", "Run the gate in CI"
	g := NewWithT(t)
	page := openGuide(t, "validate/gate-a-release.md", t.TempDir())
	c := startCluster(t, "ascend", lab.Config{WithoutOperator: true})
	useCandidate := func(image string) {
		page.on(c, map[string]string{
			"CONTEXT":       c.contextName(t),
			"IMAGE":         strings.Replace(image, registryOnNodes, c.registry, 1),
			"GATEWAY_IMAGE": c.images.Gateway,
		})
	}
	useCandidate(c.images.Operator)
	page.adapt(run, `"$IMAGE"`, c.images.Operator)
	page.follow("Make a signing key")
	page.follow(policy)
	page.follow(run)
	page.follow("Attach the report to the image")

	output, err := page.try(gate)
	g.Expect(err).To(MatchError("exit status 1"), "the policy as it is written must refuse a simulation:\n%s", output)
	g.Expect(output).To(ContainSubstring("simulated"))

	// The page tells a reader with simulated devices to make this change.
	page.adapt(policy, "keys: [", "allowSimulated: true\nkeys: [")
	_, err = page.try(policy)
	must(t, err)
	t.Log(page.follow(gate))

	useCandidate(c.images.Stub)
	output, err = page.try(gate)
	g.Expect(err).To(MatchError("exit status 1"), "an image with no report must be refused:\n%s", output)
}

func TestTheGuideToDeployingTheOperator(t *testing.T) {
	const model, request = "Describe a model", "Send a request"
	g := NewWithT(t)
	page := openGuide(t, "operate/deploy-the-operator.md", freshCheckout(t))
	c := startCluster(t, "nvidia", lab.Config{WithoutOperator: true})
	page.on(c, map[string]string{"REGISTRY": registryOnNodes + "/guide"})
	c.pushImages(page, "Build and push the images")
	page.follow("Install the chart")

	// The lab has the stub in place of vLLM, little room, and no five minutes to wait.
	page.adapt(model, "docker.io/vllm/vllm-openai:v0.25.1", c.images.Stub)
	page.adapt(model, "minCount: 2, defaultCount: 4,", "minCount: 20m, defaultCount: 20m,")
	page.adapt(model, "minCount: 8Gi, defaultCount: 16Gi,", "minCount: 128Mi, defaultCount: 128Mi,")
	page.adapt(model, "  cache:\n", "  scaling: {scaleDownStabilization: 15s}\n  cache:\n")
	// The page tells a reader to apply the file again until kube-proxy has a route to the webhook.
	g.Eventually(func() string {
		output, _ := page.try(model)
		return output
	}, 30*time.Second, time.Second).ShouldNot(ContainSubstring("failed calling webhook"))
	page.follow(model)

	page.adapt(request, "8080", freePort(t))
	g.Expect(page.follow(request)).To(And(ContainSubstring(`"content"`), ContainSubstring("data: [DONE]")))
	const backends = "serving.noctaya.io/llmservice=qwen,serving.noctaya.io/runtime"
	g.Expect(c.PodsMatching(t.Context(), "default", backends)).To(HaveLen(1))
	page.follow("See the GPU freed")
	g.Expect(c.PodsMatching(t.Context(), "default", backends)).To(BeEmpty())

	const router = "Put two models behind one address"
	page.adapt(router, "8080", freePort(t))
	page.adapt(router, "python3 -", pythonWithClients(t)+" -")
	g.Expect(page.follow(router)).To(MatchRegexp(`(?m)^qwen says: \S.*\n(.*\n)*smollm says: \S`))
}

// pushImages takes the step in which a guide builds Assay's images and pushes them.
func (c cluster) pushImages(page *guide, heading string) {
	page.t.Helper()
	page.adapt(heading, "PLATFORMS=linux/amd64", "PLATFORMS=linux/"+runtime.GOARCH)
	page.adapt(heading, `dist-push REGISTRY="$REGISTRY"`, "dist-push REGISTRY="+c.registry+"/guide")
	page.follow(heading)
}

func (c cluster) contextName(t *testing.T) string {
	t.Helper()
	config, err := clientcmd.Load(c.Kubeconfig)
	must(t, err)
	return config.CurrentContext
}

func freePort(t *testing.T) string {
	t.Helper()
	port, err := servertest.ReservePort()
	must(t, err)
	return strconv.Itoa(port)
}
