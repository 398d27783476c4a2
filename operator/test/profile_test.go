package test

import (
	"context"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	hardwarev1 "github.com/assay-project/assay/operator/api/hardware/v1"
	"github.com/assay-project/assay/operator/api/v1alpha1"
	"github.com/assay-project/assay/operator/internal/label"
)

// newProfile allows 1 to most GPUs, and places workloads on the node of the namespace.
func newProfile(namespace, name string, gpus, most int32) *hardwarev1.HardwareProfile {
	return &hardwarev1.HardwareProfile{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name},
		Spec: hardwarev1.HardwareProfileSpec{
			Identifiers: []hardwarev1.Identifier{
				{
					Identifier: "cpu", MinCount: intstr.FromInt32(2), DefaultCount: intstr.FromInt32(4),
					MaxCount: new(intstr.FromInt32(8)),
				},
				{Identifier: "nvidia.com/gpu", ResourceType: hardwarev1.ResourceAccelerator,
					MinCount: intstr.FromInt32(1), DefaultCount: intstr.FromInt32(gpus), MaxCount: new(intstr.FromInt32(most))},
			},
			Scheduling: &hardwarev1.Scheduling{Type: hardwarev1.SchedulingNode, Node: &hardwarev1.NodeScheduling{
				NodeSelector: map[string]string{"team": namespace},
				Tolerations:  []corev1.Toleration{{Key: namespace, Operator: corev1.TolerationOpExists}},
			}},
		}}
}

func bound(svc *v1alpha1.LLMService, profile string) *v1alpha1.LLMService {
	metav1.SetMetaDataAnnotation(&svc.ObjectMeta, hardwarev1.AnnotationProfileName, profile)
	return svc
}

func haveGPUs(count int) OmegaMatcher {
	return WithTransform(func(svc *v1alpha1.LLMService) int64 {
		gpus := svc.Spec.Resources.Limits["nvidia.com/gpu"]
		return gpus.Value()
	}, BeEquivalentTo(count))
}

type warnings []string

func (w *warnings) HandleWarningHeaderWithContext(_ context.Context, _ int, _, text string) {
	*w = append(*w, text)
}

var _ = Describe("A hardware profile", func() {
	BeforeEach(func() { create(newProfile(namespace, "gpu", 2, 4)) })

	It("places a service's pod on its tainted node, with its resources", func() {
		addNode("2")
		deploy(func(svc *v1alpha1.LLMService, _ *v1alpha1.InferenceRuntime) { bound(svc, "gpu") })
		scale(1)
		limits := onlyPod(label.Backend, beScheduled()).Spec.Containers[0].Resources.Limits
		Expect([]string{limits.Cpu().String(), limits.Name("nvidia.com/gpu", "").String()}).To(Equal([]string{"4", "2"}))
		Expect(k8s.run("kubectl", "get", "hardwareprofiles", "-n", namespace)).
			To(MatchRegexp(`gpu +nvidia.com/gpu +1 +2 +4 +2 +8 +Node`))
	})

	It("refuses an excess, naming itself, the field, the value and the range", func() {
		svc := bound(newService(namespace, model), "gpu")
		svc.Spec.Resources.Accelerators = new(int32(5))
		Expect(k8s.Create(ctx, svc)).To(MatchError(ContainSubstring(
			"hardware profile " + namespace +
				"/gpu: spec.resources.accelerators is 5; the allowed range for nvidia.com/gpu is 1 to 4")))
	})

	It("warns of a selector that it overrides", func() {
		var seen warnings
		config := rest.CopyConfig(k8s.env.Config)
		config.WarningHandlerWithContext = &seen
		svc := bound(newService(namespace, model), "gpu")
		svc.Spec.NodeSelector = map[string]string{"team": "other"}
		Expect(must(client.New(config, client.Options{Scheme: k8s.Scheme()})).Create(ctx, svc)).To(Succeed())
		Expect(seen).To(ConsistOf(ContainSubstring(`nodeSelector[team] was "other"`)))
	})

	It("is withdrawn on a switch, and on the removal of every annotation", func() {
		create(newProfile(namespace, "small", 1, 1), bound(newService(namespace, model), "gpu"))
		edit(model, func(svc *v1alpha1.LLMService) { bound(svc, "small") })
		Expect(service()).To(haveGPUs(1))
		edit(model, func(svc *v1alpha1.LLMService) { svc.Annotations = nil })
		Expect(service()).To(And(HaveField("Annotations", BeEmpty()),
			HaveField("Spec", And(HaveField("Resources", BeZero()), HaveField("NodeSelector", BeEmpty()),
				HaveField("Tolerations", BeEmpty())))))
	})

	It("reaches a running workload only at its next governed edit", func() {
		create(bound(newService(namespace, model), "gpu"))
		edit("gpu", func(p *hardwarev1.HardwareProfile) { p.Spec = newProfile(namespace, "", 1, 1).Spec })
		edit(model, func(svc *v1alpha1.LLMService) { svc.Spec.Scaling.Max = 2 })
		Expect(service()).To(haveGPUs(2))
		edit(model, func(svc *v1alpha1.LLMService) { svc.Spec.NodeSelector["zone"] = "a" })
		Expect(service()).To(haveGPUs(1))
	})

	It("blocks only governed edits once it is gone, and none during deletion", func() {
		svc := bound(newService(namespace, model), "gpu")
		svc.Finalizers = []string{"example.com/hold"}
		create(svc)
		Expect(k8s.Delete(ctx, newProfile(namespace, "gpu", 0, 0))).To(Succeed())
		governed := func(svc *v1alpha1.LLMService) { svc.Spec.Tolerations = nil }

		edit(model, func(svc *v1alpha1.LLMService) { svc.Spec.Scaling.Max = 2 })
		Expect(tryEdit(model, governed)).To(MatchError(ContainSubstring(`"gpu" is not in namespace`)))
		Expect(k8s.Create(ctx, bound(newService(namespace, "other"), "gpu"))).
			To(MatchError(ContainSubstring(`"gpu" is not in namespace`)))
		Expect(k8s.Delete(ctx, svc)).To(Succeed())
		edit(model, governed)
	})

	It("takes no new workloads while it is disabled", func() {
		create(bound(newService(namespace, model), "gpu"))
		edit("gpu", func(p *hardwarev1.HardwareProfile) {
			p.Annotations = map[string]string{hardwarev1.AnnotationDisabled: "true"}
		})
		edit(model, func(svc *v1alpha1.LLMService) { svc.Spec.Resources.Accelerators = new(int32(3)) })
		Expect(k8s.Create(ctx, bound(newService(namespace, "other"), "gpu"))).To(MatchError(ContainSubstring("is disabled")))
	})

	It("is looked for in the workload's namespace, then in the management namespace, and nowhere else", func() {
		create(newProfile(systemNamespace, namespace, 3, 4))
		admit := func(profileNamespace string) (*v1alpha1.LLMService, error) {
			svc := bound(newService(namespace, model), namespace)
			svc.Annotations[hardwarev1.AnnotationProfileNamespace] = profileNamespace
			return svc, k8s.Create(ctx, svc, client.DryRunAll)
		}
		Expect(admit("")).To(haveGPUs(3))
		create(newProfile(namespace, namespace, 1, 4), newProfile("default", namespace, 4, 4))
		Expect(admit("")).To(haveGPUs(1))
		Expect(admit(systemNamespace)).To(haveGPUs(3))
		_, err := admit("default")
		Expect(err).To(MatchError(ContainSubstring("may use the profiles of")))
	})

	const llm = `{template: {containers: [{name: main}]}, worker: {}, model: {uri: "hf://a/b"}, ` +
		`prefill: {template: {}, worker: {}}}`
	llmPods := []string{"template", "worker", "prefill.template", "prefill.worker"}
	DescribeTable("is stored in a KServe workload, and withdrawn from it",
		func(version, kind, spec, container string, podPaths ...string) {
			workload := parse("{apiVersion: serving.kserve.io/" + version + ", kind: " + kind + ", metadata: {name: a}, spec: " +
				spec + "}")
			original := workload.DeepCopy()
			Expect(k8s.Create(ctx, original, client.DryRunAll)).To(Succeed())
			workload.SetAnnotations(map[string]string{hardwarev1.AnnotationProfileName: "gpu"})
			create(workload)
			for _, path := range podPaths {
				pod, _, _ := unstructured.NestedMap(workload.Object, strings.Split("spec."+path, ".")...)
				Expect(pod).To(And(HaveKeyWithValue("nodeSelector", HaveKey("team")), HaveKeyWithValue("tolerations", HaveLen(1))))
				holder := pod[container]
				if list, ok := holder.([]any); ok {
					holder = list[0]
				}
				Expect(holder).To(HaveKeyWithValue("resources",
					HaveKeyWithValue("limits", HaveKeyWithValue("nvidia.com/gpu", "2"))))
			}
			Expect(k8s.Patch(ctx, workload,
				client.RawPatch(types.MergePatchType, []byte(`{"metadata": {"annotations": null}}`)))).To(Succeed())
			Expect(workload.Object["spec"]).To(Equal(original.Object["spec"]))
		},
		Entry("a model", "v1beta1", "InferenceService", "{predictor: {model: {modelFormat: {name: huggingface}}}}", "model",
			"predictor"),
		Entry("a container", "v1beta1", "InferenceService", "{predictor: {containers: [{name: kserve-container}]}}",
			"containers", "predictor"),
		func() (entries []TableEntry) {
			for _, field := range strings.Fields(
				"sklearn xgboost tensorflow pytorch triton onnx huggingface pmml lightgbm paddle") {
				entries = append(entries,
					Entry(field, "v1beta1", "InferenceService", "{predictor: {"+field+": {storageUri: pvc}}}", field, "predictor"))
			}
			for _, version := range []string{"v1alpha1", "v1alpha2"} {
				entries = append(entries,
					Entry(version, version, "LLMInferenceService", llm, "containers", llmPods[0], llmPods[1], llmPods[2], llmPods[3]))
			}
			return entries
		}(),
	)
})
