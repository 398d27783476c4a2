package profile_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	hardwarev1 "github.com/assay-project/assay/operator/api/hardware/v1"
	"github.com/assay-project/assay/operator/internal/profile"
)

// Specs are given as the inside of a YAML map.
func newWorkload(g Gomega, kind, spec string) *unstructured.Unstructured {
	w := &unstructured.Unstructured{}
	g.Expect(yaml.Unmarshal([]byte("{apiVersion: v1, kind: "+kind+", metadata: {name: w}, spec: {"+spec+"}}"), w)).
		To(Succeed())
	return w
}

func newInput(g Gomega, spec string) profile.Input {
	p := &hardwarev1.HardwareProfile{}
	p.Namespace, p.Name = "ai", "p"
	g.Expect(yaml.UnmarshalStrict([]byte("{"+spec+"}"), &p.Spec)).To(Succeed())
	return profile.Input{Profile: p}
}

func bounds(name string, least, usual, most int) string {
	return fmt.Sprintf("{identifier: %s, minCount: %d, defaultCount: %d, maxCount: %d}", name, least, usual, most)
}

func TestTruthTable(t *testing.T) {
	const refused = "refused"
	for _, row := range []struct{ request, limit, ordinary, exact string }{
		{"", "", "4 4", "4 4"},
		{"", "3", "3 3", "3 3"},
		{"", "6", "4 6", "6 6"},
		{"3", "", "3 4", "3 3"},
		{"6", "", "6 6", "6 6"},
		{"3", "6", "3 6", refused},
		{"6", "3", refused, refused},
		{"2", "2000m", "2 2000m", "2 2000m"},
		{"", "8", "4 8", "8 8"},
		{"1", "", refused, refused},
		{"", "1", refused, refused},
		{"9", "", refused, refused},
		{"4", "8001m", refused, refused},
	} {
		for name, want := range map[string]string{
			"cpu": row.ordinary, "memory": row.ordinary, "ephemeral-storage": row.ordinary, "a.io/gpu": row.exact,
			"hugepages-2Mi": row.exact,
		} {
			t.Run(fmt.Sprintf("%s/request=%s,limit=%s", name, row.request, row.limit), func(t *testing.T) {
				g := NewWithT(t)
				w := newWorkload(g, "InferenceService", "predictor: {model: {}}")
				path := func(list string) []string { return []string{"spec", "predictor", "model", "resources", list, name} }
				for list, value := range map[string]string{"requests": row.request, "limits": row.limit} {
					if value != "" {
						g.Expect(unstructured.SetNestedField(w.Object, value, path(list)...)).To(Succeed())
					}
				}
				result, err := profile.Correct(w, newInput(g, "identifiers: ["+bounds(name, 2, 4, 8)+"]"))
				if want == refused {
					g.Expect(err).To(MatchError(
						And(ContainSubstring("ai/p"), ContainSubstring("["+name+"] is "), ContainSubstring("2 to 8"))))
					return
				}
				g.Expect(err).NotTo(HaveOccurred())
				request, _, _ := unstructured.NestedString(result.Workload.Object, path("requests")...)
				limit, _, _ := unstructured.NestedString(result.Workload.Object, path("limits")...)
				g.Expect(request + " " + limit).To(Equal(want))
			})
		}
	}
}

func TestCorrection(t *testing.T) {
	const (
		llms, isvc, llmisvc = "LLMService", "InferenceService", "LLMInferenceService"
		one                 = "resources: {requests: {a.io/gpu: '1'}, limits: {a.io/gpu: '1'}}"
		node                = "scheduling: {type: Node, node: {nodeSelector: {pool: gpu}, tolerations: [{key: t, value: v}]}}"
	)
	gpu := "identifiers: [" + bounds("a.io/gpu", 1, 1, 4) + "]"
	for name, c := range map[string]struct{ kind, profile, spec, want, refusal, warning string }{
		"short fields count as the user's": {
			kind: llms, profile: "identifiers: [" +
				strings.Join([]string{bounds("cpu", 1, 4, 8), bounds("memory", 1, 4, 8), bounds("a.io/gpu", 1, 1, 4)}, ",") + "]",
			spec: "resources: {accelerators: 2, cpu: 6, memory: 2}",
			want: "resources: {accelerators: 2, cpu: 6, memory: 2, limits: {cpu: '6'}}"},
		"a short field beside a limit in range": {
			kind: llms, profile: gpu, spec: "resources: {accelerators: 5, limits: {a.io/gpu: 1}}", refusal: "accelerators is 5",
		},
		"a default of no devices": {
			kind: isvc, profile: "identifiers: [" + bounds("a.io/gpu", 0, 0, 4) + "]", spec: "predictor: {model: {}}",
		},
		"no upper bound": {
			kind: llms, profile: "identifiers: [{identifier: a.io/gpu, minCount: 1, defaultCount: 1}]",
			spec: "resources: {accelerators: 99}",
		},
		"a fraction of a device": {
			kind: llms, profile: gpu, spec: "resources: {limits: {a.io/gpu: 1500m}}", refusal: "whole devices",
		},
		"an unlisted extended resource": {
			kind: llms, spec: "resources: {limits: {b.io/nic: 9, cpu: 9}}", warning: "b.io/nic",
		},
		"not a quantity": {
			kind: llms, profile: gpu, spec: "resources: {limits: {cpu: lots}}", refusal: `limits[cpu]: "lots" is not a quantity`,
		},
		"a huge exponent": {
			kind: llms, profile: gpu, spec: "resources: {limits: {cpu: '1e-999999999'}}", refusal: "not a quantity",
		},
		"a field of another shape": {
			kind: llms, profile: gpu, spec: "resources: {limits: [1]}", refusal: "as in a Pod",
		},
		"a default out of bounds": {
			kind: llms, profile: "identifiers: [" + bounds("cpu", 2, 1, 4) + "]", refusal: "defaultCount is 1",
		},
		"a negative minimum": {
			kind: llms, profile: "identifiers: [" + bounds("cpu", -1, 1, 4) + "]", refusal: "negative",
		},
		"a repeated identifier": {
			kind: llms, profile: "identifiers: [" + bounds("cpu", 1, 1, 4) + "," + bounds("cpu", 1, 1, 4) + "]",
			refusal: "twice",
		},
		"a selector clash, a shared toleration": {
			kind: llms, profile: node,
			spec:    "nodeSelector: {pool: cpu, zone: a}, tolerations: [{key: t, operator: Equal, value: v}]",
			want:    "nodeSelector: {pool: gpu, zone: a}, tolerations: [{key: t, operator: Equal, value: v}]",
			warning: `was "cpu"`},

		"model before containers": {kind: isvc, profile: gpu,
			spec: "predictor: {model: {}, containers: [{name: kserve-container}]}, transformer: {containers: [{}]}",
			want: "predictor: {model: {" + one + "}, containers: [{name: kserve-container}]}, transformer: {containers: [{}]}"},
		"kserve-container before the first": {kind: isvc, profile: gpu,
			spec: "predictor: {containers: [{name: a}, {name: kserve-container}]}",
			want: "predictor: {containers: [{name: a}, {name: kserve-container, " + one + "}]}"},
		"the first container": {
			kind: isvc, profile: gpu, spec: "predictor: {containers: [{name: a}, {name: b}]}",
			want: "predictor: {containers: [{name: a, " + one + "}, {name: b}]}",
		},
		"an empty predictor": {
			kind: isvc, profile: gpu, spec: "predictor: {minReplicas: 1}", refusal: "no model or container",
		},
		"main is made, a worker is not": {kind: llmisvc, profile: gpu,
			spec: "prefill: {replicas: 1}, router: {scheduler: {template: {}}}",
			want: "template: {containers: [{name: main, " + one + "}]}, router: {scheduler: {template: {}}}, " +
				"prefill: {replicas: 1, template: {containers: [{name: main, " + one + "}]}}"},
		"a sidecar is left alone": {kind: llmisvc, profile: gpu,
			spec: "template: {containers: [{name: proxy}, {name: main, future: 9007199254740993}]}",
			want: "template: {containers: [{name: proxy}, {name: main, future: 9007199254740993, " + one + "}]}"},
		"a worker without main": {
			kind: llmisvc, profile: gpu, spec: "worker: {containers: [{name: engine}]}",
			refusal: `spec.worker has containers but none named "main"`,
		},
		"an excess in prefill": {
			kind: llmisvc, profile: gpu, spec: "prefill: {worker: {containers: [{name: main, resources: {limits: {a.io/gpu: " +
				"5}}}]}}", refusal: "spec.prefill.worker.containers[0]",
		},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			result, err := profile.Correct(newWorkload(g, c.kind, c.spec), newInput(g, c.profile))
			if c.refusal != "" {
				g.Expect(err).To(MatchError(ContainSubstring(c.refusal)))
				return
			}
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(result.Workload.Object["spec"]).To(Equal(newWorkload(g, c.kind, cmp.Or(c.want, c.spec)).Object["spec"]))
			if c.warning == "" {
				g.Expect(result.Warnings).To(BeEmpty())
			} else {
				g.Expect(result.Warnings).To(ConsistOf(ContainSubstring(c.warning)))
			}
		})
	}
}

func TestTheCountOfAcceleratorsIsForTheRuntimesResource(t *testing.T) {
	g := NewWithT(t)
	in := newInput(g, "identifiers: ["+bounds("a.io/gpu", 1, 1, 4)+","+bounds("b.io/nic", 1, 1, 1)+","+bounds("c.io/none",
		0, 0, 0)+"]")
	in.Accelerator = "a.io/gpu"
	result, err := profile.Correct(newWorkload(g, "LLMService", "resources: {accelerators: 4}"), in)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(result.Workload.Object["spec"]).
		To(HaveKeyWithValue("resources", HaveKeyWithValue("limits", map[string]any{"b.io/nic": "1"})))

	in.Accelerator = "c.io/none"
	g.Expect(profile.Correct(newWorkload(g, "LLMService", ""), in)).Error().
		To(MatchError(ContainSubstring("the default of spec.resources.accelerators is 1")))
}

func TestAQueueBecomesLabels(t *testing.T) {
	g := NewWithT(t)
	result, err := profile.Correct(newWorkload(g, "LLMService", ""),
		newInput(g, "scheduling: {type: Queue, kueue: {localQueueName: q, priorityClass: high}}"))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(result.Workload.GetLabels()).To(Equal(map[string]string{
		hardwarev1.LabelQueueName: "q", hardwarev1.LabelPriorityClass: "high",
	}))
}

func TestWithdrawalFollowsKServesRewriteAndSparesTheUsersEdit(t *testing.T) {
	g := NewWithT(t)
	result, err := profile.Correct(newWorkload(g, "InferenceService", "predictor: {sklearn: {}}"),
		newInput(g, "identifiers: ["+bounds("cpu", 1, 2, 8)+"]"))
	g.Expect(err).NotTo(HaveOccurred())
	stored := newWorkload(g, "InferenceService",
		"predictor: {model: {resources: {requests: {cpu: 2000m}, limits: {cpu: 5}}}}")
	profile.KeepRecord(result.Workload, stored)
	g.Expect(profile.Withdraw(stored)).
		To(Equal(newWorkload(g, "InferenceService", "predictor: {model: {resources: {limits: {cpu: 5}}}}")))
}

func TestADamagedRecordNeverLocksAWorkload(t *testing.T) {
	g := NewWithT(t)
	original := newWorkload(g, "InferenceService", "predictor: {model: {}}")
	result, err := profile.Correct(original, newInput(g, "identifiers: ["+bounds("cpu", 1, 2, 8)+"]"))
	g.Expect(err).NotTo(HaveOccurred())
	damaged := result.Workload.DeepCopy()
	damaged.SetAnnotations(map[string]string{profile.AnnotationInjected: "{"})
	g.Expect(profile.Withdraw(damaged)).Error().To(MatchError(ContainSubstring("remove it")))

	removed := damaged.DeepCopy()
	removed.SetAnnotations(nil)
	profile.KeepRecord(damaged, removed)
	g.Expect(profile.Withdraw(removed)).Error().NotTo(HaveOccurred(), "a damaged record can be removed")

	profile.KeepRecord(result.Workload, damaged)
	g.Expect(profile.Withdraw(damaged)).To(Equal(original), "an update cannot damage a sound record")
}

func TestCheckRefusesWhatALaterWebhookChanged(t *testing.T) {
	g := NewWithT(t)
	in := newInput(g, "identifiers: ["+bounds("cpu", 2, 4, 8)+"]")
	check := func(resources string) error {
		return profile.Check(newWorkload(g, "LLMService", "resources: "+resources), in)
	}
	g.Expect(check("{requests: {cpu: 2}, limits: {cpu: 8}}")).To(Succeed())
	g.Expect(check("{requests: {cpu: 1}, limits: {cpu: 8}}")).To(MatchError(ContainSubstring("2 to 8")))
	g.Expect(check("{requests: {cpu: 2}}")).To(MatchError(ContainSubstring("lacks")))
}

func TestOnlyGovernedFieldsAreTouched(t *testing.T) {
	g := NewWithT(t)
	before := newWorkload(g, "InferenceService", "predictor: {model: {resources: {limits: {cpu: '0.5'}}}}")
	for spec, want := range map[string]bool{
		"predictor: {minReplicas: 0, model: {resources: {requests: {}, limits: {cpu: 500m}}}}": false,
		"predictor: {model: {resources: {limits: {cpu: 1}}}}":                                  true,
		"predictor: {tolerations: [{key: a}], model: {resources: {limits: {cpu: 500m}}}}":      true,
	} {
		g.Expect(profile.Touched(before, newWorkload(g, "InferenceService", spec))).To(Equal(want), spec)
	}
}
