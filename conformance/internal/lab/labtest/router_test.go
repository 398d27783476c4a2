//go:build lab

package labtest

import (
	"crypto/rand"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/cert"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/lab"
	"github.com/assay-project/assay/conformance/internal/probe"
	"github.com/assay-project/assay/conformance/internal/stack/noctaya/checks"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/internal/programs"
	routerv1 "github.com/assay-project/assay/operator/api/router/v1alpha1"
	"github.com/assay-project/assay/operator/api/v1alpha1"
)

func TestThreeRealModelsBehindOneRouterAnswerBothClientsOverTLS(t *testing.T) {
	g, ctx, config := NewWithT(t), t.Context(), lab.Config{Devices: 3}
	must(t, config.ChooseEngine("llama.cpp"))
	c := startCluster(t, "nvidia", config)
	run := c.attempt(t, "models", nil)
	secret := func(name string, content map[string]string) *corev1.Secret {
		return &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: "models", Name: name}, StringData: content}
	}

	certificate, privateKey, err := cert.GenerateSelfSignedCertKey("127.0.0.1", nil, nil)
	must(t, err)
	certificateFile := filepath.Join(t.TempDir(), "tls.crt")
	must(t, os.WriteFile(certificateFile, certificate, 0o600))
	must(t, c.Create(ctx, secret("tls", map[string]string{"tls.crt": string(certificate), "tls.key": string(privateKey)})))
	_, err = checks.AddRouter(ctx, run, "router", routerv1.ModelRouterSpec{TLS: &routerv1.TLS{SecretName: "tls"}})
	must(t, err)

	key, names := rand.Text(), []string{"alpha", "beta", "gamma"}
	must(t, c.Create(ctx, secret("keys", map[string]string{"api-key": "team: " + key})))
	var services []*harness.Service
	for _, name := range names {
		service, err := run.Apply(ctx, name, func(m workload.Spec) {
			m.Disposable()
			spec := &m.Service.Spec
			spec.Scaling.ScaleDownStabilization.Duration = time.Hour
			spec.Scaling.ActivationTimeout.Duration = 5 * time.Minute
			// The engine's own counter leaves out what came from its cache.
			spec.Runtime.ArgsOverride = append(spec.Runtime.ArgsOverride, "--no-cache-prompt")
		})
		must(t, err)
		c.tool(t, "kubectl", "patch", "llmservice", name, "--namespace=models", "--type=merge",
			`--patch={"spec": {"endpoint": {"authentication": {"secretRef": {"name": "keys"}}}}}`)
		services = append(services, service)
	}
	for _, service := range services {
		must(t, service.AwaitCold(ctx))
		g.Eventually(c.PodsMatching, time.Minute).WithArguments(ctx, "models", v1alpha1.LabelGateway+"="+service.Name()).
			Should(ConsistOf(HaveField("Labels", HaveKey("serving.noctaya.io/authenticated"))))
	}

	url := "https://" + c.forward(t, "models", "service/router", "443")
	clients := exec.CommandContext(ctx, pythonWithClients(t),
		append([]string{"-I", "testdata/routed.py", url, certificateFile, key}, names...)...)
	clients.Env = []string{} // no proxy, key or address of the user's
	output, err := clients.CombinedOutput()
	t.Logf("%s", output)
	must(t, err)

	for _, service := range services {
		pods, err := service.ReadyReplicas(ctx, 1)
		must(t, err)
		engine, engineErr := probe.Through(c.PodClient(&pods[0], service.Port())).Scrape(ctx, "/metrics")
		gateway, gatewayErr := service.Gateway.Client.Scrape(ctx, "/metrics")
		must(t, errors.Join(engineErr, gatewayErr))
		g.Expect(string(gateway.Text)).
			To(ContainSubstring(`usage_requests_total{key_name="team",model=%q} 8`, service.Name()))
		for ours, theirs := range map[string]string{
			"noctaya_gateway_usage_input_tokens_total":  "llamacpp:prompt_tokens_total",
			"noctaya_gateway_usage_output_tokens_total": "llamacpp:tokens_predicted_total",
		} {
			want, err := engine.Sum(theirs)
			must(t, err)
			g.Expect(gateway.Sum(ours)).To(And(Equal(want), BeNumerically(">", 0)), "%s of %s", ours, service.Name())
			t.Logf("%s: %s is %g", service.Name(), ours, want)
		}
	}
}

// pythonWithClients returns an interpreter that has the official openai and anthropic clients.
func pythonWithClients(t *testing.T) string {
	t.Helper()
	must(t, programs.Install(t.Context(), func(string) {}, programs.APIClients))
	python, err := programs.APIClients.Find("python3")
	must(t, err)
	return python
}

// forward runs kubectl port-forward until the test ends, and returns the local address once it listens.
func (c cluster) forward(t *testing.T, namespace, target, port string) string {
	t.Helper()
	kubectl, err := programs.Find("kubectl")
	must(t, err)
	local := freePort(t)
	command := exec.CommandContext(t.Context(), kubectl, "port-forward", "--kubeconfig="+c.kubeconfig,
		"--namespace="+namespace, "--address=127.0.0.1", target, local+":"+port)
	output, err := command.StdoutPipe()
	must(t, err)
	must(t, command.Start())
	t.Cleanup(func() { _ = command.Wait() }) // the end of the test's context has killed it
	_, err = output.Read(make([]byte, 1))
	must(t, err)
	return "127.0.0.1:" + local
}
