package test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/operator/api/v1alpha1"
	"github.com/assay-project/assay/operator/internal/label"
)

var _ = Describe("Prewarming", func() {
	gated := HaveField("Spec.SchedulingGates", Not(BeEmpty()))
	loads := func(path string) OmegaMatcher {
		return HaveField("Spec.Containers", ContainElement(HaveField("Args", ContainElement(path))))
	}
	jobs := func() ([]batchv1.Job, error) {
		var list batchv1.JobList
		err := k8s.List(ctx, &list, client.InNamespace(namespace))
		return list.Items, err
	}
	warm := func() {
		GinkgoHelper()
		Eventually(backend).Should(HaveField("Spec.Template", gated))
		succeed(onlyPod(label.Prewarm))
		Eventually(backend).Should(HaveField("Spec.Template", Not(gated)))
	}
	BeforeEach(func() {
		deploy(func(svc *v1alpha1.LLMService, _ *v1alpha1.InferenceRuntime) {
			svc.Spec.Cache = v1alpha1.Cache{Prewarm: true}
		})
	})

	It("keeps a backend off every node until the weights are there", func() {
		scale(1)
		onlyPod(label.Backend, gated)
		Eventually(service).Should(beWaiting(v1alpha1.PhasePending, v1alpha1.ReasonPrewarming))
		warm()
		onlyPod(label.Backend, Not(gated))
	})

	It("is not repeated for a new engine image", func() {
		warm()
		before := must(jobs())
		edit(namespace, func(rt *v1alpha1.InferenceRuntime) { rt.Spec.Container.Image = "registry.example/engine:2" })
		Eventually(backend).Should(HaveField("Spec.Template", And(engineImage("registry.example/engine:2"), Not(gated))))
		Expect(jobs()).To(ConsistOf(HaveField("UID", before[0].UID)))
	})

	It("is repeated for a new revision, and an idle backend cannot wake on the old one", func() {
		warm()
		edit(model, func(svc *v1alpha1.LLMService) { svc.Spec.Model.Source.Revision = "v2" })
		Eventually(backend).Should(HaveField("Spec.Template", And(gated, loads("--revision=v2"))))
		warm()
		Eventually(jobs).Should(HaveLen(1))
	})

	It("lets no backend of the old model finish starting", func() {
		warm()
		scale(1)
		onlyPod(label.Backend, Not(gated))
		edit(model, func(svc *v1alpha1.LLMService) { svc.Spec.Model.Source.URI = "hf://Qwen/Qwen3-8B" })
		onlyPod(label.Backend, gated, loads("Qwen/Qwen3-8B"))
	})

	It("lets a running backend serve on until a new model is there", func() {
		warm()
		startGateway()
		scale(1)
		becomeReady(onlyPod(label.Backend))
		Eventually(service).Should(beReady())
		edit(model, func(svc *v1alpha1.LLMService) { svc.Spec.Model.Source.URI = "hf://Qwen/Qwen3-8B" })
		Eventually(service).Should(haveCondition(v1alpha1.ConditionReady, metav1.ConditionTrue, v1alpha1.ReasonPrewarming))
		Expect(backend()).To(HaveField("Spec.Template", loads("Qwen/Qwen3-0.6B")))
		succeed(onlyPod(label.Prewarm))
		Eventually(backend).Should(HaveField("Spec.Template", And(loads("Qwen/Qwen3-8B"), Not(gated))))
	})

	It("is repeated for a claim that was deleted", func() {
		warm()
		old := await[corev1.PersistentVolumeClaim]("qwen-cache")
		Expect(k8s.Delete(ctx, old)).To(Succeed())
		Eventually(object[corev1.PersistentVolumeClaim]("qwen-cache")).Should(HaveField("UID", Not(Equal(old.UID))))
		warm()
	})

	It("reports a pod that cannot start", func() {
		report(onlyPod(label.Prewarm), corev1.PodPending, corev1.ContainerStatus{State: waiting("ErrImagePull")})
		expectFailure(v1alpha1.ReasonImagePullFailed, "prewarm")
	})

	It("reports its failure with the cause, and runs again once the spec is mended", func() {
		pod := onlyPod(label.Prewarm)
		edit(pod.OwnerReferences[0].Name, func(job *batchv1.Job) { job.Spec.BackoffLimit = new(int32(0)) })
		report(pod, corev1.PodFailed, corev1.ContainerStatus{State: exited(1, "Error", "401: the model is gated")})
		expectFailure(v1alpha1.ReasonPrewarmFailed, "401: the model is gated")
		edit(model, func(svc *v1alpha1.LLMService) {
			svc.Spec.Model.Source.SecretRef = &corev1.LocalObjectReference{Name: "hub"}
		})
		warm()
		Eventually(service).Should(beHealthy())
	})
})

var _ = Describe("A cache claim", func() {
	claim := object[corev1.PersistentVolumeClaim]("qwen-cache")
	var original *corev1.PersistentVolumeClaim
	BeforeEach(func() {
		deploy(func(svc *v1alpha1.LLMService, _ *v1alpha1.InferenceRuntime) {
			svc.Spec.Cache = v1alpha1.Cache{StorageClassName: new(namespace)}
		})
		original = await[corev1.PersistentVolumeClaim]("qwen-cache")
	})

	DescribeTable("outlives a change that it cannot follow", func(change func(*v1alpha1.Cache), message string) {
		edit(model, func(svc *v1alpha1.LLMService) { change(&svc.Spec.Cache) })
		expectFailure(v1alpha1.ReasonCacheMismatch, message)
		edit(model, func(svc *v1alpha1.LLMService) { svc.Spec.Cache = v1alpha1.Cache{Strategy: v1alpha1.CacheNone} })
		Eventually(service).Should(beHealthy())
		Expect(claim()).To(And(HaveField("UID", original.UID), HaveField("DeletionTimestamp", BeNil()),
			HaveField("Spec", original.Spec)))
	},
		Entry("strategy", func(c *v1alpha1.Cache) { c.Strategy = v1alpha1.CacheSharedPVC }, "ReadWriteOnce"),
		Entry("class", func(c *v1alpha1.Cache) { c.StorageClassName = new("fast") }, "fast"),
		Entry("smaller", func(c *v1alpha1.Cache) { c.Size = new(resource.MustParse("1Gi")) }, "50Gi"),
		Entry("larger, where it cannot grow", func(c *v1alpha1.Cache) { c.Size = new(resource.MustParse("1Ti")) },
			"cannot grow"),
	)

	It("grows where its class allows", func() {
		create(&storagev1.StorageClass{
			ObjectMeta: metav1.ObjectMeta{Name: namespace}, Provisioner: "example.com/disk", AllowVolumeExpansion: new(true),
		})
		original.Status.Phase = corev1.ClaimBound
		Expect(k8s.Status().Update(ctx, original)).To(Succeed())
		edit(model, func(svc *v1alpha1.LLMService) { svc.Spec.Cache.Size = new(resource.MustParse("1Ti")) })
		Eventually(claim).Should(
			HaveField("Spec.Resources.Requests", HaveKeyWithValue(corev1.ResourceStorage, resource.MustParse("1Ti"))))
	})
})
