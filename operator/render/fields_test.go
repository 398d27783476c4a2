package render_test

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/client-go/util/jsonpath"
	"sigs.k8s.io/yaml"

	"github.com/assay-project/assay/operator/api/v1alpha1"
	"github.com/assay-project/assay/operator/render"
)

// JSON paths into the children.
const (
	pod     = ".Backend.spec.template.spec"
	engine  = pod + ".containers[0]"
	gateway = ".Gateway.spec.template.spec"
	fetcher = ".Prewarm.spec.template.spec"
	cache   = `.volumes[?(@.name=="cache")]`
)

var digest = strings.Repeat("ab", 32)

// renderWith renders a minimal service and runtime, with more fields in each spec, given as the inside of a YAML map.
func renderWith(g Gomega, service, runtime string) (*render.Children, error) {
	svc, rt := &v1alpha1.LLMService{}, &v1alpha1.InferenceRuntime{}
	svc.Namespace, svc.Name, svc.Spec.Model.Source.URI = "ai", "qwen", "hf://org/name"
	rt.Name, rt.Spec.Container.Args, rt.Spec.Accelerator.ResourceName = "vllm", []string{"{{.Model.Path}}"}, "a.io/gpu"
	g.Expect(yaml.UnmarshalStrict([]byte("{"+service+"}"), &svc.Spec)).To(Succeed())
	g.Expect(yaml.UnmarshalStrict([]byte("{"+runtime+"}"), &rt.Spec)).To(Succeed())
	return render.Render(svc, rt, images)
}

func query(g Gomega, children *render.Children, path string) string {
	text, err := json.Marshal(children)
	g.Expect(err).NotTo(HaveOccurred())
	var document any
	g.Expect(json.Unmarshal(text, &document)).To(Succeed())
	finder, out := jsonpath.New("").AllowMissingKeys(true), &bytes.Buffer{}
	g.Expect(finder.Parse("{" + path + "}")).To(Succeed())
	g.Expect(finder.Execute(out, document)).To(Succeed())
	return out.String()
}

func TestEveryFieldReachesAChild(t *testing.T) {
	oci := `model: {source: {uri: "oci://r.example/m@sha256:` + digest + `", secretRef: {name: pull}}}`
	has := ContainSubstring
	is := func(s string) OmegaMatcher { return Equal(s) }
	for _, c := range []struct {
		service, runtime, path string
		want                   OmegaMatcher
	}{
		{`model: {source: {uri: "huggingface://a/b"}}`, "", engine + ".args", is(`["a/b"]`)},
		{`model: {source: {uri: "pvc://w/q/"}}`, "", engine + ".args", is(`["/models/q"]`)},
		{
			`model: {source: {uri: "pvc://w"}}`, "", pod + `.volumes[?(@.name=="model")].persistentVolumeClaim`,
			is(`{"claimName":"w","readOnly":true}`),
		},
		{
			`model: {source: {secretRef: {name: hub}}}, cache: {prewarm: true}`, "",
			fetcher + `.containers[0].env[?(@.name=="HF_TOKEN")].valueFrom.secretKeyRef`, is(`{"key":"token","name":"hub"}`),
		},
		{
			`model: {source: {uri: "modelscope://a/b", secretRef: {name: hub}}}`, "", engine + ".env[*].name",
			has("VLLM_USE_MODELSCOPE MODELSCOPE_API_TOKEN"),
		},
		{
			`model: {source: {revision: v2}}`, `container: {args: ["--rev={{.Model.Revision}}"]}`, engine + ".args",
			is(`["--rev=v2"]`),
		},
		{
			`model: {source: {uri: "modelscope://a/b"}}`, "family: SGLang", engine + ".env[*].name",
			And(has("SGLANG_USE_MODELSCOPE"), Not(has("VLLM"))),
		},
		{"", "family: sglang", engine + `.env[?(@.name=="SGLANG_CACHE_DIR")].value`, is("/cache/compile/sglang")},
		{"", "family: sglang", ".BackendService.metadata.annotations", has(`metric-running":"sglang:num_running_reqs"`)},
		{oci, "", engine + ".args[0]", is("/cache/oci/" + digest)},
		{
			oci, "", fetcher + ".containers[0].args",
			is(`["stage","r.example/m@sha256:` + digest + `","/cache/oci/` + digest + `"]`),
		},
		{oci, "", fetcher + ".volumes[*].secret.secretName", is("pull")},
		{oci, "", pod + ".initContainers", BeEmpty()},
		{oci + ", cache: {strategy: None}", "", pod + ".initContainers[0].image", is(images.Operator)},
		{oci + ", cache: {strategy: HostPath}", "", pod + ".initContainers[0].securityContext.runAsUser", is("0")},
		{`runtime: {argsOverride: ["{{x}}"]}`, "", engine + ".args", is(`["org/name","{{x}}"]`)},
		{
			`runtime: {argsOverride: [--served-model-name, a, b, --x]}`, "container: {args: [--served-model-name=z]}",
			gateway + ".containers[0].args[*]", And(has("--model=a --model=b"), Not(has("=z"))),
		},

		{
			"resources: {limits: {a.io/gpu: 4}}", "", engine + ".resources",
			is(`{"limits":{"a.io/gpu":"4"},"requests":{"a.io/gpu":"4"}}`),
		},
		{"resources: {limits: {a.io/gpu: 0}}", "", engine + `.env[?(@.name=="NVIDIA_VISIBLE_DEVICES")].value`, is("void")},
		{"resources: {limits: {a.io/gpu: 1}}", "", engine + ".env[*].name", Not(has("NVIDIA_VISIBLE_DEVICES"))},
		{
			"resources: {requests: {cpu: 1, b.io/nic: 2}}", "", engine + ".resources.limits",
			is(`{"a.io/gpu":"1","b.io/nic":"2"}`),
		},
		{
			"resources: {limits: {a.io/gpu: 2}}", "accelerator: {deviceClassName: c}", engine + ".resources",
			is(`{"claims":[{"name":"accelerator"}]}`),
		},
		{
			"resources: {limits: {a.io/gpu: 2}}", "accelerator: {deviceClassName: c}",
			".DeviceClaim.spec.spec.devices.requests[0].exactly.count", is("2"),
		},
		{
			"nodeSelector: {a: mine}", "accelerator: {nodeSelector: {a: x, b: z}}", pod + ".nodeSelector",
			is(`{"a":"mine","b":"z"}`),
		},
		{
			"tolerations: [{key: a}, {key: b}], cache: {prewarm: true}", "accelerator: {tolerations: [{key: a}]}",
			fetcher + ".tolerations[*].key", is("a b"),
		},
		{"imagePullSecrets: [{name: s}], cache: {prewarm: true}", "", "..imagePullSecrets[0].name", is("s s s")},

		{"scaling: {min: 2, max: 5}", "", ".ScaledObject.spec['minReplicaCount','maxReplicaCount']", is("2 5")},
		{
			"scaling: {target: 7, activationTimeout: 20s}", "", gateway + ".containers[0].args",
			And(has("--target=7"), has("--activation-timeout=20s")),
		},
		{"scaling: {scaleDownStabilization: 4500ms}", "", ".ScaledObject.spec.cooldownPeriod", is("5")},
		{"scaling: {scaleDownStabilization: 2h}", "", ".ScaledObject..stabilizationWindowSeconds", is("3600")},
		{
			"scaling: {drainTimeout: 10m}", "lifecycle: {terminationGracePeriodSeconds: 60}",
			pod + ".terminationGracePeriodSeconds", is("610"),
		},
		{
			"scaling: {externalScaler: {tls: {serverSecretName: s, authenticationRef: {name: k}}}}", "",
			".ScaledObject.spec.triggers[0].authenticationRef", is(`{"kind":"TriggerAuthentication","name":"k"}`),
		},
		{"scaling: {externalScaler: {tls: {serverSecretName: s}}}", "", gateway + ".volumes[*].secret.secretName", is("s")},

		{
			"cache: {size: 1Ti, storageClassName: fast}", "", ".Cache.spec",
			is(`{"accessModes":["ReadWriteOnce"],"resources":{"requests":{"storage":"1Ti"}},"storageClassName":"fast"}`),
		},
		{"cache: {strategy: HostPath}", "", pod + cache + ".hostPath.path", is("/var/lib/assay/cache/ai/qwen")},
		{"cache: {strategy: None}", "", pod + cache + ".emptyDir", is("{}")},
		{
			"endpoint: {maxQueue: 3, coldStart: {mode: reject, heartbeatInterval: 2s}}", "", gateway + ".containers[0].args",
			And(has("--max-queue=3"), has("--cold-mode=reject"), has("--heartbeat-interval=2s")),
		},
		{
			"endpoint: {authentication: {secretRef: {name: s, key: k}}}", "", gateway + ".volumes[0].secret",
			And(has(`"key":"k"`), has(`"secretName":"s"`)),
		},
		{"endpoint: {resources: {limits: {cpu: 2}}}", "", gateway + ".containers[0].resources.limits.cpu", is("2")},
		{
			"endpoint: {maxRequestsPerBackend: 4, allowedOrigins: ['*']}", "", gateway + ".containers[0].args",
			And(has("--max-per-backend=4"), has("--allow-origin=*")),
		},
		{
			"endpoint: {responseTimeout: 1h, stallTimeout: 5s}", "", gateway + ".containers[0].args",
			And(has("--response-timeout=1h0m0s"), has("--stall-timeout=5s")),
		},
		{"endpoint: {routing: least-loaded}", "", gateway + ".containers[0].args", has("--routing=least-loaded")},
		{"endpoint: {replicas: 3}", "", ".Gateway.spec.replicas", is("3")},

		{
			"", `container: {env: [{name: HF_HOME, value: "/cache/{{.Service.Namespace}}"}]}`,
			engine + `.env[?(@.name=="HF_HOME")].value`, is("/cache/ai"),
		},
		{
			"cache: {prewarm: true}", "container: {env: [{name: NVIDIA_VISIBLE_DEVICES, value: all}]}",
			fetcher + `.containers[0].env[?(@.name=="NVIDIA_VISIBLE_DEVICES")].value`, is("void"),
		},
		{
			"cache: {prewarm: true}", `prewarm: {command: [get, "{{.Model.Path}}"]}`, fetcher + ".containers[0].command",
			is(`["get","org/name"]`),
		},
		{
			"", "container: {port: {name: api, containerPort: 81}}", ".BackendService.spec.ports[0]['port','targetPort']",
			is("81 api"),
		},
		{
			"", "accelerator: {sharing: {supported: true}}", ".Backend.spec.template.metadata.annotations",
			has(`sharing-supported":"true"`),
		},
		{
			"", "accelerator: {hostMounts: [/opt/driver]}", engine + `.volumeMounts[?(@.mountPath=="/opt/driver")].readOnly`,
			is("true"),
		},
		{"", "vendor: Ascend", pod + ".volumes[*].hostPath.path", has("/usr/local/dcmi")},
		{"", "vendor: ascend, accelerator: {hostMounts: []}", pod + ".volumes[*].hostPath", BeEmpty()},
		{
			"", "health: {readiness: {httpGet: {path: /up, port: http}}}", engine + "..httpGet.path",
			And(has("/up"), Not(has("/health"))),
		},
		{
			"", "health: {readiness: {httpGet: {path: /up, port: 8000}}}", gateway + ".containers[0].args",
			has(`"--health-path=/up"`),
		},
		{"", "health: {readiness: {tcpSocket: {port: 8000}}}", gateway + ".containers[0].args", has(`"--health-path="`)},
		{"", "health: {liveness: {periodSeconds: 33}}", engine + ".livenessProbe.periodSeconds", is("33")},
		{
			"scaling: {activationTimeout: 10m}", "health: {startup: {periodSeconds: 20, failureThreshold: 3}}",
			engine + ".startupProbe.failureThreshold", is("32"),
		},
		{"scaling: {activationTimeout: 2h}", "", ".Backend.spec.progressDeadlineSeconds", is("9160")},
		{"", "lifecycle: {preStopDrain: false}", pod + ".containers[*].name", is("serving")},
		{"", "metrics: {path: /m, port: 9, queueDepth: q, running: r, kvCacheUtil: k, ttft: t}",
			".BackendService.metadata.annotations", And(
				has(`path":"/m"`), has(`port":"9"`), has(`depth":"q"`), has(`running":"r"`), has(`util":"k"`), has(`ttft":"t"`))},
	} {
		t.Run(c.service+" "+c.runtime, func(t *testing.T) {
			g := NewWithT(t)
			children, err := renderWith(g, c.service, c.runtime)
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(query(g, children, c.path)).To(c.want, c.path)
		})
	}
}

func TestWhatCannotBeHonouredIsAnError(t *testing.T) {
	for _, c := range []struct{ service, runtime, want string }{
		{`model: {source: {uri: "hf://a/b; reboot"}}`, "", "model.source.uri"},
		{`model: {source: {uri: "hf://-a/b"}}`, "", "model.source.uri"},
		{`model: {source: {uri: "pvc://w/../x"}}`, "", "model.source.uri"},
		{`model: {source: {uri: "oci://r.example/m:latest"}}`, "", "model.source.uri"},
		{`model: {source: {revision: "$(id)"}}`, "", "use only letters"},
		{"model: {source: {revision: v2}}", "family: sglang", "{{.Model.Revision}}"},
		{"", `container: {args: ["{{.Model.Name}}"]}`, "use only {{.Model.Path}}"},
		{"resources: {accelerators: 1, limits: {a.io/gpu: 2}}", "", "remove one of them"},
		{"resources: {limits: {a.io/gpu: 500m}}", "", "whole number"},
	} {
		g := NewWithT(t)
		g.Expect(renderWith(g, c.service, c.runtime)).Error().To(MatchError(ContainSubstring(c.want)), c.service+c.runtime)
	}
}

func TestNamesFitAndStayDistinctForTheLongestServiceNames(t *testing.T) {
	g, jobs := NewWithT(t), map[string]bool{}
	for _, last := range []string{"a", "b"} {
		svc, rt := &v1alpha1.LLMService{}, &v1alpha1.InferenceRuntime{}
		svc.Namespace, svc.Name, rt.Name = "ai", strings.Repeat("x", 53)+last, "vllm"
		svc.Spec.Model.Source.URI, svc.Spec.Cache.Prewarm, rt.Spec.Accelerator.DeviceClassName = "hf://a/b", true, "c"
		children, err := render.Render(svc, rt, images)
		g.Expect(err).NotTo(HaveOccurred())
		for _, child := range children.Objects() {
			g.Expect(len(child.GetName())).To(BeNumerically("<=", 63), child.GetName())
		}
		jobs[children.Prewarm.Name] = true
	}
	g.Expect(jobs).To(HaveLen(2))
}
