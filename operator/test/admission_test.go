package test

import (
	"fmt"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/assay-project/assay/internal/launch/wire"
	"github.com/assay-project/assay/operator/api/v1alpha1"
	"github.com/assay-project/assay/operator/render"
)

const (
	serviceYAML = `{apiVersion: serving.noctaya.io/v1alpha1, kind: LLMService, metadata: {name: qwen},
  spec: {model: {source: {uri: "hf://Qwen/Qwen3-0.6B"}}, runtime: {name: absent}}}`
	runtimeYAML = `{apiVersion: serving.noctaya.io/v1alpha1, kind: InferenceRuntime, metadata: {name: vllm},
  spec: {vendor: nvidia, container: {image: vllm}, accelerator: {resourceName: nvidia.com/gpu}}}`
	profileYAML = `{apiVersion: infrastructure.opendatahub.io/v1, kind: HardwareProfile, metadata: {name: gpu}, spec: {}}`
)

// variant applies a merge patch, given as the inside of a YAML map, to a manifest.
func variant(base, patch string) *unstructured.Unstructured {
	GinkgoHelper()
	return parse(string(
		must(jsonpatch.MergePatch(must(yaml.YAMLToJSON([]byte(base))), must(yaml.YAMLToJSON([]byte("{"+patch+"}")))))))
}

var _ = Describe("The API server", func() {
	// judge expects a refusal with the message, or admission if there is none.
	judge := func(base string) func(patch, message string) {
		return func(patch, message string) {
			err := k8s.Create(ctx, variant(base, patch), client.DryRunAll, client.FieldValidation("Strict"))
			if message == "" {
				Expect(err).To(Succeed())
			} else {
				Expect(err).To(MatchError(ContainSubstring(message)))
			}
		}
	}
	source := func(fields string) string { return "spec: {model: {source: {" + fields + "}}}" }
	digest := "@sha256:" + strings.Repeat("a", 64)

	DescribeTable("judges a service", judge(serviceYAML), EntryDescription("%s → %q"),
		Entry(nil, "metadata: {name: "+strings.Repeat("a", 54)+"}", ""),
		Entry(nil, "metadata: {name: "+strings.Repeat("a", 55)+"}", "shorten the name to 54"),
		Entry(nil, "metadata: {name: qwen3-0.6b}", "it also names a Service"),
		Entry(nil, "spec: {scaling: {min: 2}}", "lower min or raise max"),
		Entry(nil, "spec: {scaling: {min: 2, max: 2, drainTimeout: 1m30s}}", ""),
		Entry(nil, "spec: {endpoint: {allowedOrigins: ['*', 'http://[::1]:3000'], stallTimeout: 30s}}", ""),
		Entry(nil, "spec: {endpoint: {allowedOrigins: ['https://chat.example/']}}", "allowedOrigins"),
		Entry(nil, "spec: {endpoint: {routing: random}}", "least-loaded"),
		Entry(nil, "spec: {endpoint: {responseTimeout: 0s}}", "above zero"),
		Entry(nil, "spec: {env: [{name: A, value: '{{x'}, {name: B, valueFrom: {secretKeyRef: {name: s, key: k}}}]}", ""),
		Entry(nil, "spec: {env: [{name: 'VLLM_A=1 LD_PRELOAD'}]}", "should match"),
		Entry(nil, "spec: {env: [{name: A}, {name: A}]}", "Duplicate"),
		Entry(nil, "spec: {env: [{name: A, valueFrom: {}}]}", "exactly one of secretKeyRef"),
		Entry(nil, "spec: {securityContext: {privileged: true}}", "unknown field"),
		Entry(nil, "spec: {scaling: {max: 0}}", "scaling.max"),
		Entry(nil, "spec: {scaling: {metric: kvCacheUtil}}", "queueDepth"),
		Entry(nil, "spec: {scaling: {activationTimeout: 0s}}", "a duration above zero"),
		Entry(nil, "spec: {scaling: {scaleDownStabilization: -5s}}", "a duration above zero"),
		Entry(nil, "spec: {scaling: {drainTimeout: 5 minutes}}", "such as 30s or 5m"),
		Entry(nil, "spec: {endpoint: {coldStart: {heartbeatInterval: 99999999999h}}}", "such as 30s or 5m"),
		Entry(nil, "spec: {scaling: {scalerMode: metrics-api, externalScaler: {tls: {serverSecretName: a, "+
			"authenticationRef: {name: b}}}}}", "needs scalerMode external-push"),
		Entry(nil, "spec: {runtime: {name: null}}", "exactly one of"),
		Entry(nil, "spec: {runtime: {selector: {vendor: [nvidia]}}}", "exactly one of"),
		Entry(nil, source(`uri: "s3://bucket/model"`), "unknown scheme"),
		Entry(nil, source(`uri: "hf://a/b; reboot"`), "SCHEME://org/name"),
		Entry(nil, source(`uri: "hf://--trust-remote-code"`), "SCHEME://org/name"),
		Entry(nil, source(`revision: "$(TOKEN)"`), "branch, tag or commit"),
		Entry(nil, source(`uri: "oci://registry.example/qwen:latest"`), "pin the model by digest"),
		Entry(nil, source(`uri: "oci://localhost:5000/qwen:V1`+digest+`"`), ""),
		Entry(nil, source(`uri: "oci://registry.example/qwen`+digest+`", revision: main`), "remove revision"),
		Entry(nil, source(`uri: "pvc://weights/../etc"`), "no '..'"),
		Entry(nil, source(`uri: "pvc://weights/Qwen3-0.6B/"`), ""),
		Entry(nil, source(`uri: "pvc://weights", secretRef: {name: a}`), "remove secretRef"),
		Entry(nil, `spec: {model: {source: {uri: "pvc://weights"}}, cache: {prewarm: true}}`, "remove cache.prewarm"),
		Entry(nil, "spec: {cache: {strategy: None, prewarm: true}}", "prewarm needs a cache"),
		Entry(nil, "spec: {cache: {strategy: HostPath, storageClassName: fast}}", "remove storageClassName"),
		Entry(nil, "spec: {cache: {size: 0}}", "above zero"),
		Entry(nil, "spec: {resources: {cpu: 2, memory: 8Gi, limits: {cpu: 2500m}}}", ""),
		Entry(nil, "spec: {resources: {cpu: 3, limits: {cpu: 2500m}}}", "above limits.cpu"),
		Entry(nil, "spec: {resources: {cpu: 2, requests: {cpu: 2}}}", "not both"),
		Entry(nil, "spec: {resources: {memory: 1Gi, limits: {memory: 2Gi}}}", "not both"),
		Entry(nil, "spec: {resources: {requests: {memory: 2Gi}, limits: {memory: 1Gi}}}", "lower the request"),
		Entry(nil, "spec: {resources: {requests: {nvidia.com/gpu: 1}, limits: {nvidia.com/gpu: 2}}}", "equal"),
		Entry(nil, "spec: {resources: {limits: {cpu: -1}}}", "zero or more"),
		Entry(nil, `spec: {endpoint: {resources: {limits: {cpu: "1e1.5"}}}}`, "should match"),
		Entry(nil, "spec: {replicas: 2}", "unknown field"),
		// Stored, a number that Go cannot decode would keep the operator from reading any service.
		Entry(nil, "spec: {endpoint: {maxQueue: 2147483647}}", ""),
		Entry(nil, "spec: {endpoint: {maxQueue: 2147483648}}", "endpoint.maxQueue"),
		Entry(nil, "spec: {resources: {accelerators: 99999999999}}", "resources.accelerators"),
		Entry(nil, "spec: {resources: {memory: 99999999999}}", ""),
		Entry(nil, "spec: {tolerations: [{key: a, tolerationSeconds: 1e19}]}", "tolerationSeconds"),
		Entry(nil, "spec: {cache: {size: '"+strings.Repeat("9", 65)+"'}}", "Too long"),
	)

	DescribeTable("judges a runtime", judge(runtimeYAML), EntryDescription("%s → %q"),
		Entry(nil, `spec: {container: {args: ["{{ .Model.Path }}", '{"a":{"b":1}}', `+
			`"--name={{.Service.Namespace}}/{{.Service.Name}}"]}}`, ""),
		Entry(nil, `spec: {container: {args: ["{{.Model.Name}}"]}}`, "use only {{.Model.Path}}"),
		Entry(nil, `spec: {container: {env: [{name: A, value: "{{.Model.Path"}]}}`, "use only {{.Model.Path}}"),
		Entry(nil, `spec: {prewarm: {command: ["{{.Path}}"]}}`, "use only {{.Model.Path}}"),
		Entry(nil, fmt.Sprintf("spec: {container: {port: {containerPort: %d}}}", wire.DrainPort), "drain sidecar"),
		Entry(nil, "spec: {accelerator: {resourceName: null, runtimeClassName: a}}", "set resourceName"),
		Entry(nil, "spec: {accelerator: {resourceName: gpu}}", "domain/name"),
		Entry(nil, "spec: {accelerator: {hostMounts: [usr/local]}}", "absolute path"),
		Entry(nil, "spec: {accelerator: {scheduler: {queue: research}}}", "needs its scheduler"),
		Entry(nil, `spec: {container: {command: ["{{.Path}}"]}}`, "use only {{.Model.Path}}"),
		Entry(nil, "spec: {container: {serviceEnv: ['*', 'VLLM_*', PATH], securityContext: {privileged: true}}}", ""),
		Entry(nil, "spec: {container: {serviceEnv: ['*_DEVICES']}}", "should match"),
		Entry(nil, "spec: {volumes: [{name: a, emptyDir: {}}], container: {volumeMounts: [{name: a, mountPath: /a}]}}", ""),
		Entry(nil, "spec: {container: {volumeMounts: [{name: a, mountPath: /a}]}}", "not in volumes"),
		Entry(nil, "spec: {volumes: [{name: a}]}", "exactly one of hostPath"),
		Entry(nil, "spec: {volumes: [{name: a, emptyDir: {}, hostPath: {path: /a}}]}", "exactly one of hostPath"),
		Entry(nil, "spec: {metrics: {port: http}}", ""),
		Entry(nil, "spec: {metrics: {port: other}}", "name of container.port"),
		Entry(nil, "spec: {health: {liveness: {successThreshold: 2}}}", "allows only 1"),
		Entry(nil, "spec: {priority: -99999999999}", "spec.priority"),
		Entry(nil, "spec: {health: {startup: {failureThreshold: 99999999999}}}", "startup.failureThreshold"),
		Entry(nil, "spec: {health: {readiness: {httpGet: {port: 80008000800}}}}", "httpGet.port"),
		Entry(nil, "spec: {health: {readiness: {httpGet: {port: http}}}}", ""),
	)

	cpu := func(counts string) string { return "spec: {identifiers: [{identifier: cpu, " + counts + "}]}" }
	DescribeTable("judges a hardware profile", judge(profileYAML), EntryDescription("%s → %q"),
		Entry(nil, cpu("minCount: 500m, defaultCount: 1, maxCount: '1'"), ""),
		Entry(nil, "apiVersion: infrastructure.opendatahub.io/v1alpha1, "+cpu("minCount: 1, defaultCount: 1"), ""),
		Entry(nil, cpu("minCount: 2, defaultCount: 1500m"), "minCount is above defaultCount"),
		Entry(nil, cpu("minCount: 1, defaultCount: 1Gi, maxCount: 1G"), "defaultCount is above maxCount"),
		Entry(nil, cpu("minCount: -1, defaultCount: 1"), "zero or more"),
		Entry(nil, cpu("minCount: 1, defaultCount: many"), "a quantity such as"),
		Entry(nil, cpu("minCount: 1, defaultCount: 8589934592"), "a quantity such as"),
		Entry(nil, "spec: {identifiers: [{identifier: cpu, minCount: 1, defaultCount: 1}, {identifier: cpu, minCount: 2, "+
			"defaultCount: 2}]}", "Duplicate"),
		Entry(nil, "spec: {scheduling: {type: Node, node: {}, kueue: {localQueueName: a}}}", "never both"),
	)

	It("applies the same defaults as rendering does", func() {
		svc, rt := newService(namespace, model), newRuntime(namespace)
		svc.Spec.Cache = v1alpha1.Cache{}
		svc.Spec.Endpoint.Authentication = &v1alpha1.Authentication{SecretRef: v1alpha1.SecretKeyRef{Name: "key"}}
		svc.Spec.Scaling.ExternalScaler.TLS = &v1alpha1.ScalerTLS{
			ServerSecretName: "tls", AuthenticationRef: v1alpha1.AuthenticationRef{Name: "keda"},
		}
		written := must(render.Render(svc, rt, render.Images{Gateway: gatewayImage}))
		create(rt, svc)
		Expect(svc.Spec.Endpoint.MaxQueue).To(BeEquivalentTo(100))
		Expect(svc.Spec.Resources.Accelerators).To(BeNil())
		Expect(render.Render(svc, rt, render.Images{Gateway: gatewayImage})).To(BeComparableTo(written))
		Eventually(service).Should(beHealthy())
	})

	It("keeps an empty list of host mounts apart from none", func() {
		rt := newRuntime(namespace)
		rt.Spec.Accelerator.HostMounts = []string{}
		create(rt)
		edit(namespace, func(rt *v1alpha1.InferenceRuntime) { rt.Spec.Priority = 1 })
		Expect(await[v1alpha1.InferenceRuntime](namespace).Spec.Accelerator.HostMounts).To(Equal([]string{}))
	})
})
