package test

import (
	kedav1 "github.com/kedacore/keda/v2/apis/keda/v1alpha1"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/assay-project/assay/operator/api/v1alpha1"
	"github.com/assay-project/assay/operator/internal/label"
)

func engineImage(image string) OmegaMatcher {
	return HaveField("Spec.Containers", ContainElement(HaveField("Image", image)))
}

var _ = Describe("A service", func() {
	onNode := func(_ *v1alpha1.LLMService, rt *v1alpha1.InferenceRuntime) {
		rt.Spec.Accelerator.Tolerations = tolerateNode()
	}

	It("starts at zero, and reports each step from there to ready and back", func() {
		deploy(onNode)
		Expect(await[appsv1.Deployment](model).Spec.Replicas).To(HaveValue(BeZero()))
		Eventually(service).Should(beWaiting(v1alpha1.PhasePending, v1alpha1.ReasonGatewayStarting))
		startGateway()
		Eventually(service).Should(beWaiting(v1alpha1.PhaseScaledToZero, v1alpha1.ReasonScaledToZero))

		scale(1)
		Eventually(service).Should(beWaiting(v1alpha1.PhasePending, v1alpha1.ReasonSchedulingDelayed))
		addNode("1")
		pod := onlyPod(label.Backend, beScheduled())
		Eventually(service).Should(beWaiting(v1alpha1.PhaseLoading, v1alpha1.ReasonStarting))
		report(pod, corev1.PodRunning, corev1.ContainerStatus{State: running})
		Eventually(service).Should(beWaiting(v1alpha1.PhaseLoading, v1alpha1.ReasonModelLoading))
		becomeReady(pod)
		Eventually(service).Should(And(beReady(), HaveField("Status.Replicas", int32(1)),
			HaveField("Status.ResolvedRuntime", namespace), HaveField("Status.EndpointURL", "http://qwen."+namespace+".svc/v1")))
		Expect(k8s.run("kubectl", "get", "llms", "-n", namespace)).To(MatchRegexp(`qwen +Ready +Available +1 +` + namespace))
		Eventually(operator.scrape).Should(
			ContainSubstring(`assay_llmservice_ready_replicas{service_name="qwen",service_namespace="` + namespace + `"} 1`))
		Expect(await[rbacv1.Role]("qwen-gateway").Rules).
			To(ContainElement(HaveField("ResourceNames", ConsistOf(pod.Name, onlyPod(label.Gateway).Name))))

		scale(0)
		Eventually(service).Should(beWaiting(v1alpha1.PhasePending, v1alpha1.ReasonDraining))
		remove(pod)
		Eventually(service).Should(And(beWaiting(v1alpha1.PhaseScaledToZero, v1alpha1.ReasonScaledToZero),
			HaveField("Status.Replicas", BeZero())))
	})

	It("closes its open gateway when a key is asked for, even if no other can start", func() {
		deploy(nil)
		startGateway()
		edit(model, func(svc *v1alpha1.LLMService) {
			svc.Spec.Endpoint.Authentication = &v1alpha1.Authentication{SecretRef: v1alpha1.SecretKeyRef{Name: "misspelt"}}
		})
		onlyPod(label.Gateway, HaveField("Labels", HaveKey(label.Authenticated)))
		Eventually(object[appsv1.Deployment](v1alpha1.GatewayName(model))).Should(
			HaveField("Spec.Strategy.RollingUpdate.MaxUnavailable.String()", "0"), "later rollouts lose no request")
	})

	It("keeps KEDA's replica count through changes of the spec", func() {
		deploy(nil)
		for _, step := range []struct {
			replicas int32
			arg      string
		}{{3, "--a"}, {0, "--b"}} {
			scale(step.replicas)
			edit(model, func(svc *v1alpha1.LLMService) { svc.Spec.Runtime.ArgsOverride = []string{step.arg} })
			Eventually(backend).
				Should(HaveField("Spec.Template.Spec.Containers", ContainElement(HaveField("Args", ContainElement(step.arg)))))
			Expect(backend()).To(HaveField("Spec.Replicas", HaveValue(Equal(step.replicas))))
		}
	})

	It("completes a rollout when every device is in use", func() {
		addNode("1")
		deploy(onNode)
		scale(1)
		old := onlyPod(label.Backend, beScheduled())
		becomeReady(old)
		edit(namespace, func(rt *v1alpha1.InferenceRuntime) { rt.Spec.Container.Image = "registry.example/engine:2" })
		remove(old)
		onlyPod(label.Backend, beScheduled(), engineImage("registry.example/engine:2"))
	})

	It("lets KEDA begin when the gateway is ready, and leaves a person's pause alone", func() {
		deploy(nil)
		scaler := object[kedav1.ScaledObject](model)
		Expect(await[kedav1.ScaledObject](model).NeedToBePausedByAnnotation()).To(BeTrue())
		startGateway()
		Consistently(scaler, "1s").
			Should(HaveField("Annotations", HaveKey(kedav1.PausedAnnotation)), "KEDA has not recorded the pause yet")
		recorded := await[kedav1.ScaledObject](model)
		recorded.Status.Conditions = kedav1.Conditions{{Type: kedav1.ConditionPaused, Status: metav1.ConditionTrue}}
		Expect(k8s.Status().Update(ctx, recorded)).To(Succeed())
		Eventually(scaler).Should(HaveField("Annotations", Not(HaveKey(kedav1.PausedAnnotation))))

		for status, reason := range map[metav1.ConditionStatus]string{"False": v1alpha1.ReasonScalerFailed,
			"True": v1alpha1.ReasonScalerReady} {
			so := await[kedav1.ScaledObject](model)
			so.Status.Conditions = kedav1.Conditions{{Type: kedav1.ConditionReady, Status: status}}
			Expect(k8s.Status().Update(ctx, so)).To(Succeed())
			Eventually(service).Should(haveCondition(v1alpha1.ConditionAutoscalingReady, status, reason))
		}

		edit(model, func(so *kedav1.ScaledObject) { so.Annotations[kedav1.PausedAnnotation] = "true" })
		edit(model, func(svc *v1alpha1.LLMService) { svc.Spec.Scaling.Max = 4 })
		Eventually(scaler).Should(HaveField("Spec.MaxReplicaCount", HaveValue(Equal(int32(4)))))
		Expect(scaler()).To(HaveField("Annotations", HaveKey(kedav1.PausedAnnotation)))
	})

	It("is ready when KEDA has taken up the ScaledObject, though the record of its pause has come back", func() {
		deploy(nil)
		startGateway()
		record := func(hpa string) {
			Eventually(func() error {
				so := await[kedav1.ScaledObject](model)
				so.Status.HpaName = hpa
				so.Status.Conditions = kedav1.Conditions{
					{Type: kedav1.ConditionReady, Status: metav1.ConditionTrue},
					{Type: kedav1.ConditionPaused, Status: metav1.ConditionTrue},
				}
				return k8s.Status().Update(ctx, so)
			}).Should(Succeed())
		}
		pending := haveCondition(v1alpha1.ConditionAutoscalingReady, "False", v1alpha1.ReasonScalerPending)
		ready := haveCondition(v1alpha1.ConditionAutoscalingReady, "True", v1alpha1.ReasonScalerReady)

		record("")
		Eventually(object[kedav1.ScaledObject](model)).Should(HaveField("Annotations", Not(HaveKey(kedav1.PausedAnnotation))))
		Consistently(service, "500ms").Should(pending, "KEDA has made no HPA yet")
		record("keda-hpa-" + model)
		Eventually(service).Should(ready)

		for _, pause := range []string{kedav1.PausedAnnotation, kedav1.PausedScaleInAnnotation,
			kedav1.PausedScaleOutAnnotation} {
			edit(model, func(so *kedav1.ScaledObject) { metav1.SetMetaDataAnnotation(&so.ObjectMeta, pause, "true") })
			Eventually(service).Should(pending, pause)
			edit(model, func(so *kedav1.ScaledObject) { delete(so.Annotations, pause) })
			Eventually(service).Should(ready, pause)
		}
	})

	It("drops from its children what has left the spec", func() {
		deploy(func(svc *v1alpha1.LLMService, _ *v1alpha1.InferenceRuntime) {
			svc.Labels = map[string]string{"kueue.x-k8s.io/queue-name": "research"}
			svc.Spec.NodeSelector = map[string]string{"zone": "a"}
		})
		Expect(await[appsv1.Deployment](model).Labels).To(HaveKey("kueue.x-k8s.io/queue-name"))
		edit(model, func(svc *v1alpha1.LLMService) { svc.Labels, svc.Spec.NodeSelector = nil, nil })
		Eventually(backend).Should(And(
			HaveField("Labels", Not(HaveKey("kueue.x-k8s.io/queue-name"))),
			HaveField("Spec.Template.Spec.NodeSelector", Not(HaveKey("zone")))))
	})

	It("restores children that were edited, unlabelled or deleted, and keeps a manual restart", func() {
		deploy(nil)
		edit(model, func(d *appsv1.Deployment) {
			d.Labels, d.Spec.Template.Spec.Containers[0].Image = nil, "registry.example/other"
			d.Spec.Template.Annotations["kubectl.kubernetes.io/restartedAt"] = "now"
		})
		Eventually(backend).Should(And(HaveField("Labels", HaveKey(label.ManagedBy)), HaveField("Spec.Template", And(
			engineImage("registry.example/engine:1"),
			HaveField("ObjectMeta.Annotations", HaveKey("kubectl.kubernetes.io/restartedAt"))))))

		old := await[corev1.Service](model)
		Expect(k8s.Delete(ctx, old)).To(Succeed())
		Eventually(object[corev1.Service](model)).Should(HaveField("UID", Not(Equal(old.UID))))
	})

	It("has a gateway that meets the restricted Pod Security Standard", func() {
		edit(namespace, func(ns *corev1.Namespace) { ns.Labels["pod-security.kubernetes.io/enforce"] = "restricted" })
		deploy(nil)
		onlyPod(label.Gateway)
	})

	It("takes its children with it", func() {
		deploy(nil)
		await[kedav1.ScaledObject](model)
		Expect(k8s.Delete(ctx, await[v1alpha1.LLMService](model))).To(Succeed())
		Eventually(func() (string, error) {
			return k8s.run("kubectl", "get", "deploy,svc,sa,role,rolebinding,scaledobject", "-n", namespace, "-o", "name")
		}).Should(BeEmpty())
	})
})
