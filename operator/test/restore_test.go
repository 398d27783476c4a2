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

// expectUndone adds something to a child, and waits until the field is again as it was.
func expectUndone[T, F any, P pointer[T]](name, path string, field func(P) F, add func(P)) {
	GinkgoHelper()
	before := field(await[T, P](name))
	edit(name, add)
	Eventually(object[T, P](name)).Should(HaveField(path, Equal(before)))
}

var _ = Describe("What someone adds to a child", func() {
	It("is removed from a pod, but for labels and annotations", func() {
		deploy(nil)
		edit(model, func(d *appsv1.Deployment) { d.Spec.Template.Annotations["team.example/owner"] = "us" })
		for _, add := range []func(*corev1.PodSpec){
			func(pod *corev1.PodSpec) {
				pod.Containers[0].Args = append(pod.Containers[0].Args, "--trust-remote-code")
			},
			func(pod *corev1.PodSpec) { pod.Containers[0].Command = []string{"sh"} },
			func(pod *corev1.PodSpec) {
				pod.Containers[0].Env = append(pod.Containers[0].Env, corev1.EnvVar{Name: "X"})
			},
			func(pod *corev1.PodSpec) { pod.HostIPC = true },
		} {
			podOf := func(d *appsv1.Deployment) corev1.PodSpec { return d.Spec.Template.Spec }
			expectUndone(model, "Spec.Template.Spec", podOf, func(d *appsv1.Deployment) { add(&d.Spec.Template.Spec) })
		}
		Expect(await[appsv1.Deployment](model).Spec.Template.Annotations).To(HaveKey("team.example/owner"))
	})

	It("is removed from rights, selectors and triggers", func() {
		deploy(nil)
		gateway := v1alpha1.GatewayName(model)
		namesItsPod := HaveField("ResourceNames", ConsistOf(onlyPod(label.Gateway).Name))
		Eventually(object[rbacv1.Role](gateway)).Should(HaveField("Rules", ContainElement(namesItsPod)))
		expectUndone(gateway, "Rules", func(r *rbacv1.Role) []rbacv1.PolicyRule { return r.Rules }, func(r *rbacv1.Role) {
			r.Rules = append(r.Rules, rbacv1.PolicyRule{
				APIGroups: []string{""}, Resources: []string{"secrets"}, Verbs: []string{"get"},
			})
		})
		expectUndone(gateway, "Subjects", func(b *rbacv1.RoleBinding) []rbacv1.Subject { return b.Subjects },
			func(b *rbacv1.RoleBinding) {
				b.Subjects = append(b.Subjects, rbacv1.Subject{
					Kind: rbacv1.ServiceAccountKind, Namespace: namespace, Name: "other",
				})
			})
		expectUndone(model, "Spec.Selector", func(s *corev1.Service) map[string]string { return s.Spec.Selector },
			func(s *corev1.Service) {
				s.Spec.Selector["matches"] = "nothing"
			})
		expectUndone(model, "Spec.Triggers", func(s *kedav1.ScaledObject) []kedav1.ScaleTriggers { return s.Spec.Triggers },
			func(s *kedav1.ScaledObject) {
				s.Spec.Triggers = append(s.Spec.Triggers, s.Spec.Triggers[0])
			})
	})
})

var _ = Describe("A service that is deleted and created again at once", func() {
	It("waits for its old claim, and does not call that a failure", func() {
		deploy(func(svc *v1alpha1.LLMService, _ *v1alpha1.InferenceRuntime) { svc.Spec.Cache = v1alpha1.Cache{} })
		claim := v1alpha1.CacheName(model)
		edit(claim, func(c *corev1.PersistentVolumeClaim) { c.Finalizers = append(c.Finalizers, "test.example/in-use") })
		old := await[v1alpha1.LLMService](model)
		Expect(k8s.Delete(ctx, old)).To(Succeed())
		create(&v1alpha1.LLMService{ObjectMeta: named(model), Spec: old.Spec})
		Eventually(object[v1alpha1.LLMService](model)).Should(And(
			HaveField("Status.Phase", v1alpha1.PhasePending),
			haveCondition(v1alpha1.ConditionReady, metav1.ConditionFalse, v1alpha1.ReasonAwaitingRemoval,
				ContainSubstring(claim)),
			haveCondition(v1alpha1.ConditionDegraded, metav1.ConditionFalse, v1alpha1.ReasonAsExpected),
		))

		edit(claim, func(c *corev1.PersistentVolumeClaim) { c.Finalizers = nil })
		owner := await[v1alpha1.LLMService](model).UID
		ownedAnew := HaveField("OwnerReferences", ContainElement(HaveField("UID", owner)))
		Eventually(object[corev1.PersistentVolumeClaim](claim)).Should(ownedAnew)
		Eventually(object[appsv1.Deployment](model)).Should(ownedAnew)
	})
})
