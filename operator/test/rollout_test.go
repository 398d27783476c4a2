package test

import (
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/assay-project/assay/operator/api/v1alpha1"
	"github.com/assay-project/assay/operator/internal/label"
)

func withArgument(argument string) OmegaMatcher {
	return HaveField("Spec.Containers", ContainElement(HaveField("Args", ContainElement(argument))))
}

func (s sharer) setArgument(argument string) {
	GinkgoHelper()
	edit(s.Name, func(svc *v1alpha1.LLMService) { svc.Spec.Runtime.ArgsOverride = []string{argument} })
}

// placedWith waits until one backend that is not stopping has a node and matches.
func (s sharer) placedWith(matcher OmegaMatcher) *corev1.Pod {
	GinkgoHelper()
	var found corev1.Pod
	Eventually(s.placed).WithTimeout(30 * time.Second).Should(ContainElement(matcher, &found))
	return &found
}

func crash(pod *corev1.Pod, log string) {
	GinkgoHelper()
	report(pod, corev1.PodRunning, corev1.ContainerStatus{
		State: waiting("CrashLoopBackOff"), LastTerminationState: exited(2, "Error", log), RestartCount: 2,
	})
}

var _ = Describe("A change of a running service", func() {
	BeforeEach(addSharedRuntime)
	beRolledBack := haveCondition(v1alpha1.ConditionDegraded, metav1.ConditionTrue, v1alpha1.ReasonRolledBack,
		ContainSubstring("unknown flag --typo"))

	It("leaves the old backend serving until the new one is ready, and for good if that fails", func() {
		addNode("2")
		s := addSharer(model).serve(1)
		onlyTheOld := ConsistOf(HaveField("UID", must(s.placed())[0].UID))
		Eventually(s.service).Should(beReady())

		s.setArgument("--typo")
		crash(s.placedWith(withArgument("--typo")), "unknown flag --typo")
		s.finishDrain()
		Eventually(s.service).
			Should(And(beRolledBack, haveCondition(v1alpha1.ConditionReady, "True", v1alpha1.ReasonAvailable)))
		Consistently(pods(label.Backend), 2*time.Second).Should(onlyTheOld)

		By("trying again at a restart")
		Expect(k8s.run("kubectl", "rollout", "restart", "deployment", model, "--namespace", namespace)).Error().
			NotTo(HaveOccurred())
		Eventually(pods(label.Backend)).Should(ContainElement(withArgument("--typo")))
		Expect(s.placed()).To(ContainElement(HaveField("Status.Phase", corev1.PodRunning)))
	})

	It("completes beside the old backend once the spec is right", func() {
		addNode("2")
		s := addSharer(model).serve(1)
		Eventually(s.service).Should(beReady())
		s.setArgument("--right")
		fresh := s.placedWith(withArgument("--right"))
		Consistently(s.stopping).Should(BeEmpty())
		Eventually(s.service).Should(And(HaveField("Status.Devices", int32(2)), HaveField("Status.Nodes", namespace)))
		becomeReady(fresh)
		s.finishDrain()
		Eventually(s.service).Should(And(beHealthy(), HaveField("Status.Devices", int32(1))))
	})

	It("replaces in place if no device is free, takes nobody's, and goes back if the new backend fails", func() {
		addNode("2")
		idle := addSharer("idle").serve(1).rest(time.Hour)
		s := addSharer(model).serve(1)
		Eventually(s.service).Should(beReady())

		s.setArgument("--typo")
		Eventually(s.stopping).Should(HaveLen(1))
		Consistently(idle.stopping, settleTime).Should(BeEmpty())
		s.finishDrain()
		crash(s.placedWith(withArgument("--typo")), "unknown flag --typo")
		s.finishDrain()
		becomeReady(s.placedWith(Not(withArgument("--typo"))))
		Eventually(s.service).Should(beRolledBack)
		Expect(idle.placed()).To(HaveLen(1))

		s.setArgument("--right")
		s.finishDrain()
		becomeReady(s.placedWith(withArgument("--right")))
		Eventually(s.service).Should(And(beReady(), beHealthy()))
	})

	It("comes to one service at a time if it is their runtime's", func() {
		const image = "registry.example/engine:2"
		addNode("4")
		for _, name := range []string{"a", "b"} {
			Eventually(addSharer(name).serve(1).service).Should(beReady())
		}
		asleep := addSharer("asleep")
		edit(namespace, func(rt *v1alpha1.InferenceRuntime) { rt.Spec.Container.Image = image })
		Eventually(object[appsv1.Deployment](asleep.Name)).Should(HaveField("Spec.Template", engineImage(image)))

		var fresh corev1.Pod
		Eventually(pods(label.Backend)).Should(ContainElement(And(beScheduled(), engineImage(image)), &fresh))
		Consistently(pods(label.Backend), 2*time.Second).Should(HaveLen(3))
		becomeReady(&fresh)
		Eventually(pods(label.Backend)).Should(ContainElement(And(engineImage(image), Not(HaveField("Name", fresh.Name)))))
	})

	DescribeTable("gives each of two services its own device back, though one of them drains",
		func(policy corev1.PreemptionPolicy) {
			addNode("2")
			create(&schedulingv1.PriorityClass{ObjectMeta: metav1.ObjectMeta{Name: namespace}, PreemptionPolicy: &policy})
			inClass := func(svc *v1alpha1.LLMService) {
				svc.Spec.PriorityClassName, svc.Spec.Scaling.Yield = namespace, new(false)
			}
			draining, quick := addSharer("draining", inClass).serve(1), addSharer("quick", inClass).serve(1)
			if policy == corev1.PreemptLowerPriority { // with no nomination that lasts, the scheduler cannot be steered later
				quick.rest(0)
			}
			for _, s := range []sharer{draining, quick} {
				Eventually(s.service).Should(beReady())
				time.Sleep(settleTime)
				s.setArgument("--new")
				Eventually(s.stopping).Should(HaveLen(1))
				Eventually(s.service).Should(waitForDevice())
			}
			time.Sleep(settleTime)
			quick.finishDrain()
			Eventually(quick.placed).WithTimeout(14 * time.Second).Should(HaveLen(1))
			Expect(draining.placed()).To(BeEmpty())
			draining.finishDrain()
			Eventually(draining.placed).WithTimeout(14 * time.Second).Should(HaveLen(1))
		},
		Entry("in a class that never preempts", corev1.PreemptNever),
		Entry("in one that does", corev1.PreemptLowerPriority),
	)
})

var _ = Describe("A backend that cannot start", func() {
	BeforeEach(addSharedRuntime)

	It("gives way at once, and its service keeps the cause in whole words", func() {
		addNode("1")
		broken := addSharer("broken").wake(1)
		crash(broken.placedWith(beScheduled()), strings.Repeat("a line of the log\n", 100)+"the last line")
		hasTheCause := haveCondition(v1alpha1.ConditionDegraded, metav1.ConditionTrue, v1alpha1.ReasonCrashLoopBackOff,
			ContainSubstring("code 2: … a line of the log\n"), HaveSuffix("the last line"))
		Eventually(broken.service).Should(hasTheCause)

		healthy := addSharer("healthy").wake(1)
		broken.finishDrain()
		becomeReady(healthy.placedWith(beScheduled()))
		healthy.rest(0)
		Consistently(healthy.stopping, settleTime).Should(BeEmpty(), "it displaces nobody who was just used")

		Eventually(broken.rest(0).replicas).Should(BeZero())
		Consistently(broken.service).Should(hasTheCause)
		Expect(broken.events()).NotTo(ContainElement(HavePrefix("Recovered")))
		broken.setArgument("--mended")
		Eventually(broken.service).Should(beHealthy())
	})
})
