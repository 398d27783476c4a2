package test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/operator/api/v1alpha1"
	"github.com/assay-project/assay/operator/internal/label"
	"github.com/assay-project/assay/operator/render"
)

var _ = Describe("A failure", func() {
	DescribeTable("of a container is reported, and so is its end",
		func(container corev1.ContainerStatus, reason, message string) {
			deploy(nil)
			startGateway()
			scale(1)
			pod := onlyPod(label.Backend)
			report(pod, corev1.PodRunning, container)
			expectFailure(reason, message)
			container.Ready, container.State = true, running
			report(pod, corev1.PodRunning, container)
			Eventually(service).Should(And(beReady(), beHealthy()))
		},
		Entry("image", corev1.ContainerStatus{State: waiting("ImagePullBackOff")}, v1alpha1.ReasonImagePullFailed,
			"registry.example/engine:1"),
		Entry("memory", corev1.ContainerStatus{
			State: waiting("CrashLoopBackOff"), LastTerminationState: exited(137, "OOMKilled", ""), RestartCount: 2,
		},
			v1alpha1.ReasonOOMKilled, "memory limit"),
		Entry("crash loop", corev1.ContainerStatus{
			State: waiting("CrashLoopBackOff"), LastTerminationState: exited(2, "Error", ""), RestartCount: 2,
		},
			v1alpha1.ReasonCrashLoopBackOff, "code 2"),
		Entry("restart", corev1.ContainerStatus{
			State: running, LastTerminationState: exited(1, "Error", ""), RestartCount: 1,
		},
			v1alpha1.ReasonContainerRestarting, "code 1"),
		Entry("missing Secret", corev1.ContainerStatus{State: waiting("CreateContainerConfigError")},
			v1alpha1.ReasonContainerConfigError, "serving"),
	)

	It("of a rollout to make progress is reported, and so is its end", func() {
		deploy(nil)
		onlyPod(label.Gateway)
		// Kubernetes' own controller then finds that the deadline has passed.
		Eventually(func(g Gomega) {
			gateway := await[appsv1.Deployment]("qwen-gateway")
			g.Expect(gateway.Status.UpdatedReplicas).To(BeEquivalentTo(1))
			for i := range gateway.Status.Conditions {
				gateway.Status.Conditions[i].LastUpdateTime = metav1.NewTime(time.Now().Add(-time.Hour))
			}
			g.Expect(k8s.Status().Update(ctx, gateway)).To(Succeed())
		}).Should(Succeed())
		expectFailure(v1alpha1.ReasonProgressDeadlineExceeded, "qwen-gateway")
		startGateway()
		Eventually(service).Should(beHealthy())
	})

	It("to create pods names the policy that refuses them", func() {
		edit(namespace, func(ns *corev1.Namespace) { ns.Labels["pod-security.kubernetes.io/enforce"] = "baseline" })
		deploy(func(_ *v1alpha1.LLMService, rt *v1alpha1.InferenceRuntime) { rt.Spec.Vendor = v1alpha1.VendorAscend })
		scale(1)
		expectFailure(v1alpha1.ReasonPodRejected, "hostPath")
	})

	It("to write a child gives the API server's reason", func() {
		deploy(func(svc *v1alpha1.LLMService, _ *v1alpha1.InferenceRuntime) {
			svc.Spec.NodeSelector = map[string]string{"zone": "not a label"}
		})
		expectFailure(v1alpha1.ReasonApplyFailed, "nodeSelector")
		edit(model, func(svc *v1alpha1.LLMService) { svc.Spec.NodeSelector = nil })
		Eventually(service).Should(beHealthy())
	})

	It("to choose a runtime ends when the runtimes change", func() {
		deploy(func(svc *v1alpha1.LLMService, _ *v1alpha1.InferenceRuntime) {
			svc.Spec.Runtime = v1alpha1.RuntimeChoice{
				Selector: &v1alpha1.RuntimeSelector{Vendor: []string{"FIRST-" + namespace, "second-" + namespace}},
			}
		})
		expectFailure(v1alpha1.ReasonRuntimeNotFound, "second-"+namespace)
		add := func(name, vendor string, priority int32) {
			rt := newRuntime(namespace + name)
			rt.Spec.Vendor, rt.Spec.Priority = vendor+namespace, priority
			create(rt)
		}
		add("-a", "second-", 9)
		Eventually(service).Should(And(beHealthy(), HaveField("Status.ResolvedRuntime", namespace+"-a")))
		add("-b", "first-", 1)
		add("-c", "first-", 1)
		expectFailure(v1alpha1.ReasonRuntimeAmbiguous, namespace+"-b, "+namespace+"-c")
		add("-d", "first-", 2)
		Eventually(backend).
			Should(HaveField("Spec.Template.ObjectMeta.Labels", HaveKeyWithValue(v1alpha1.LabelRuntime, namespace+"-d")))
	})

	DescribeTable("to own a name leaves the other object as it is", func(build func() client.Object) {
		theirs := build()
		create(theirs)
		version := theirs.GetResourceVersion()
		deploy(func(svc *v1alpha1.LLMService, _ *v1alpha1.InferenceRuntime) { svc.Spec.Cache = v1alpha1.Cache{} })
		expectFailure(v1alpha1.ReasonNameConflict, theirs.GetName())
		Expect(k8s.Get(ctx, client.ObjectKeyFromObject(theirs), theirs)).To(Succeed())
		Expect(theirs.GetResourceVersion()).To(Equal(version))
		_, err := object[appsv1.Deployment]("qwen-gateway")()
		Expect(err).To(Satisfy(errors.IsNotFound))

		Expect(k8s.Delete(ctx, theirs)).To(Succeed())
		edit(model, func(svc *v1alpha1.LLMService) { svc.Spec.Scaling.Max = 2 })
		Eventually(service).Should(beHealthy())
	},
		Entry("an account", func() client.Object { return &corev1.ServiceAccount{ObjectMeta: named("qwen-gateway")} }),
		Entry("a claim", func() client.Object {
			claim := must(render.Render(&v1alpha1.LLMService{
				ObjectMeta: named(model), Spec: v1alpha1.LLMServiceSpec{Model: newService("", "").Spec.Model},
			},
				newRuntime(namespace), render.Images{Gateway: gatewayImage})).Cache
			claim.Labels = nil
			return claim
		}),
		Entry("a role that carries the operator's labels", func() client.Object {
			role := &rbacv1.Role{ObjectMeta: named("qwen-gateway")}
			role.Labels = map[string]string{label.ManagedBy: label.Operator, label.Instance: model}
			return role
		}),
	)
})
