package test

import (
	"fmt"
	"regexp"
	"time"

	kedav1 "github.com/kedacore/keda/v2/apis/keda/v1alpha1"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/assay-project/assay/internal/launch/wire"
	"github.com/assay-project/assay/operator/api/v1alpha1"
	"github.com/assay-project/assay/operator/internal/label"
)

// settleTime is longer than the time for which a new pod is never taken for idle.
const settleTime = 4 * time.Second

func waitForDevice(message ...OmegaMatcher) OmegaMatcher {
	return haveCondition(v1alpha1.ConditionWaitingForDevice, metav1.ConditionTrue, v1alpha1.ReasonNoDeviceFree, message...)
}

func onNode(name string) func(*v1alpha1.LLMService) {
	return func(svc *v1alpha1.LLMService) { svc.Spec.NodeSelector = map[string]string{corev1.LabelHostname: name} }
}

var _ = Describe("Services that share devices", func() {
	BeforeEach(addSharedRuntime)

	It("get the device of the longest idle backend that fits, and of no other", func() {
		addNode("3")
		addNamedNode(namespace+"-2", "1")
		here := onNode(namespace)
		elsewhere := addSharer("elsewhere", onNode(namespace+"-2")).serve(1).rest(4 * time.Hour)
		keeps := addSharer("keeps", here, func(svc *v1alpha1.LLMService) { svc.Spec.Scaling.Yield = new(false) })
		keeps.serve(1).rest(3 * time.Hour)
		longest := addSharer("longest", here).serve(1).rest(2 * time.Hour)
		recent := addSharer("recent", here).serve(1).rest(time.Hour)
		waiter := addSharer("waiter", here).wake(1)

		Eventually(longest.replicas).Should(BeZero())
		Eventually(waiter.service).Should(And(
			waitForDevice(ContainSubstring("No device is free"), ContainSubstring("keeps, longest, recent")),
			beWaiting(v1alpha1.PhasePending, v1alpha1.ReasonSchedulingDelayed)))
		Consistently(recent.replicas, settleTime).Should(BeEquivalentTo(1))
		longest.finishDrain()

		Eventually(waiter.placed).Should(HaveLen(1))
		Eventually(waiter.service).ShouldNot(waitForDevice())
		Eventually(waiter.events).Should(ContainElement(HavePrefix("NoDeviceFree: No device is free")))
		Eventually(longest.events).Should(ContainElement(MatchRegexp("^Yielded: .* for the service waiter, .* is idle")))
		for _, other := range []sharer{elsewhere, keeps, recent} {
			Expect(other.placed()).To(HaveLen(1), other.Name)
		}
	})

	It("get none on a node that their volume cannot reach, that is tainted, or whose memory another pod has", func() {
		var passedOver []sharer
		for _, name := range []string{"disk", "taint", "memory"} {
			addNamedNode(namespace+"-"+name, "1")
			passedOver = append(passedOver, addSharer(name, onNode(namespace+"-"+name)).serve(1).rest(2*time.Hour))
		}
		addNode("1")
		fits := addSharer("fits", onNode(namespace)).serve(1).rest(time.Hour)

		edit(namespace+"-taint", func(node *corev1.Node) {
			node.Spec.Taints = append(node.Spec.Taints, corev1.Taint{Key: "reserved", Effect: corev1.TaintEffectNoSchedule})
		})
		create(&corev1.Pod{ObjectMeta: named("other"), Spec: corev1.PodSpec{
			NodeName: namespace + "-memory",
			Containers: []corev1.Container{{Name: "other", Image: "other", Resources: corev1.ResourceRequirements{
				Requests: corev1.ResourceList{"memory": resource.MustParse("1000Gi")},
			}}},
		}})
		waiter := addSharer("waiter", func(svc *v1alpha1.LLMService) {
			svc.Spec.Cache.Strategy, svc.Spec.Resources.Memory = v1alpha1.CacheSharedPVC, new(resource.MustParse("100Gi"))
		})
		bindAnywhere(await[corev1.PersistentVolumeClaim](v1alpha1.CacheName(waiter.Name)))
		edit(namespace, func(volume *corev1.PersistentVolume) {
			volume.Spec.NodeAffinity = &corev1.VolumeNodeAffinity{Required: &corev1.NodeSelector{
				NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchExpressions: []corev1.NodeSelectorRequirement{
					{Key: corev1.LabelHostname, Operator: corev1.NodeSelectorOpNotIn, Values: []string{namespace + "-disk"}},
				}}},
			}}
		})

		waiter.wake(1)
		fits.finishDrain()
		Eventually(waiter.placed).Should(HaveLen(1))
		for _, other := range passedOver {
			Expect(other.placed()).To(HaveLen(1), other.Name)
		}
	})

	It("are served by priority and then by waiting time, and not once their clients have gone", func() {
		addNode("1")
		create(&schedulingv1.PriorityClass{
			ObjectMeta: metav1.ObjectMeta{Name: namespace}, Value: 10, PreemptionPolicy: new(corev1.PreemptNever),
		})
		holder := addSharer("holder").serve(1)
		abandoned, first, second := addSharer("abandoned"), addSharer("z-first"), addSharer("a-second")
		urgent := addSharer("urgent", func(svc *v1alpha1.LLMService) { svc.Spec.PriorityClassName = namespace })
		for _, waiter := range []sharer{abandoned, first, second, urgent} {
			Eventually(waiter.wake(1).service).Should(waitForDevice())
		}
		Eventually(abandoned.rest(0).replicas).Should(BeZero())
		Expect(holder.placed()).To(HaveLen(1))

		for _, next := range []sharer{urgent, first, second} {
			holder.rest(0)
			if holder == urgent {
				Consistently(urgent.stopping, settleTime).Should(BeEmpty(), "its priority protects it while it is idle")
				urgent.setReplicas(0)
			}
			holder.finishDrain()
			Eventually(next.placed).WithTimeout(30*time.Second).Should(HaveLen(1), next.Name)
			holder = next
		}
	})

	It("get one of a busy service's replicas, and then its last when the time slice has ended", func() {
		addNode("2")
		busy := addSharer("busy").serve(2)
		first := addSharer("first").wake(1)
		busy.finishDrain()
		Eventually(first.placed).WithTimeout(30 * time.Second).Should(HaveLen(1))
		Expect(busy.replicas()).To(BeEquivalentTo(2), "the count is the autoscaler's")

		second := addSharer("second").wake(1)
		Eventually(second.service).Should(waitForDevice())
		Consistently(busy.placed).Should(HaveLen(1))
		edit(busy.Name, func(svc *v1alpha1.LLMService) { svc.Spec.Scaling.TimeSlice.Duration = time.Second })
		busy.finishDrain()
		Eventually(second.placed).WithTimeout(30 * time.Second).Should(HaveLen(1))

		first.rest(0).finishDrain()
		Eventually(busy.placed).WithTimeout(30 * time.Second).Should(HaveLen(1))
	})

	It("get none that a minimum, a pause, a disruption budget or another namespace protects", func() {
		addNode("5")
		addSharer("least", func(svc *v1alpha1.LLMService) { svc.Spec.Scaling.Min = 1 }).serve(1).rest(time.Hour)
		paused := addSharer("paused").serve(1).rest(time.Hour)
		edit(paused.Name, func(scaler *kedav1.ScaledObject) {
			metav1.SetMetaDataAnnotation(&scaler.ObjectMeta, kedav1.PausedScaleInAnnotation, "true")
		})
		guarded := addSharer("guarded").serve(2)
		create(&policyv1.PodDisruptionBudget{ObjectMeta: named("mine"), Spec: policyv1.PodDisruptionBudgetSpec{
			Selector: &metav1.LabelSelector{MatchLabels: map[string]string{label.Instance: guarded.Name}},
		}})
		otherNamespace := must(k8s.newNamespace())
		stranger := addSharer("stranger", func(svc *v1alpha1.LLMService) { svc.Namespace = otherNamespace })
		stranger.serve(1).rest(time.Hour)

		waiter := addSharer("waiter").wake(1)
		Eventually(waiter.service).Should(waitForDevice(
			ContainSubstring("guarded, least, paused."), ContainSubstring("Other workloads"),
			Not(ContainSubstring(stranger.Name)), Not(ContainSubstring(otherNamespace))))
		Consistently(pods(label.Backend), settleTime).Should(HaveLen(5))
		Expect(stranger.placed()).To(HaveLen(1))

		// The budget's refusal does not keep the waiting service from what else comes free.
		edit(paused.Name, func(scaler *kedav1.ScaledObject) { delete(scaler.Annotations, kedav1.PausedScaleInAnnotation) })
		paused.finishDrain()
		Eventually(waiter.placed).Should(HaveLen(1))
	})

	It("keep a device between requests for as long as their load makes worthwhile, and have all of it counted", func() {
		addNode("1")
		holder := addSharer("holder").wake(1)
		loadedFor := corev1.ContainerStateRunning{StartedAt: metav1.NewTime(time.Now().Add(-20 * time.Second))}
		pod := holder.placedWith(beScheduled())
		time.Sleep(2 * time.Second) // so that it is seen to load
		report(pod, corev1.PodRunning, corev1.ContainerStatus{Ready: true, State: corev1.ContainerState{Running: &loadedFor}})
		Eventually(holder.service).Should(HaveField("Status.LoadTime.Duration", BeNumerically(">=", 20*time.Second)))
		holder.rest(30 * time.Second)

		waiter := addSharer("waiter").wake(1)
		waiter.announce(wire.Demand{Replicas: 1, Waiting: 7})
		Eventually(k8s.run).WithArguments("kubectl", "get", "llms", "-n", namespace).Should(And(
			MatchRegexp(`holder .* 1 +`+namespace+` +0 `), MatchRegexp(`waiter .* 0 +7 +NoDeviceFree`)))
		Consistently(holder.stopping, settleTime).Should(BeEmpty())
		holder.rest(time.Minute).finishDrain()
		Eventually(waiter.placed).Should(HaveLen(1))

		for _, series := range []string{
			`loads_total{service_name="holder",%s}`, `yields_total{reason="idle",service_name="holder",%s}`,
			`device_seconds_total{service_name="holder",%s,state="idle"}`, `device_wait_seconds_total{service_name="waiter",%s}`,
			`device_seconds_total{service_name="holder",%s,state="loading"}`,
		} {
			name := "assay_llmservice_" + fmt.Sprintf(series, `service_namespace="`+namespace+`"`)
			Eventually(operator.scrape).Should(MatchRegexp(regexp.QuoteMeta(name) + ` [1-9]`))
		}
	})

	It("hear that their cache is why they get no free device of another node", func() {
		addNode("1")
		addSharer("holder").serve(1)
		addNamedNode(namespace+"-2", "2")
		waiter := addSharer("waiter", func(svc *v1alpha1.LLMService) { svc.Spec.Cache.Strategy = v1alpha1.CacheSharedPVC })
		bindAnywhere(await[corev1.PersistentVolumeClaim](v1alpha1.CacheName(waiter.Name)))
		edit(namespace, func(volume *corev1.PersistentVolume) {
			volume.Spec.NodeAffinity = &corev1.VolumeNodeAffinity{Required: &corev1.NodeSelector{
				NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchExpressions: []corev1.NodeSelectorRequirement{
					{Key: corev1.LabelHostname, Operator: corev1.NodeSelectorOpIn, Values: []string{namespace}},
				}}},
			}}
		})
		Eventually(waiter.wake(1).service).Should(haveCondition(v1alpha1.ConditionWaitingForDevice, metav1.ConditionTrue,
			v1alpha1.ReasonCacheOnFullNode, ContainSubstring("Node "+namespace+"-2 has room, but the cache")))
	})

	// No scheduler of that name runs, so the spec plays it: it places two pods, and then finds their queue full.
	It("get the share of one idle backend in a queue that is full", func() {
		addNode("8")
		edit(namespace, func(rt *v1alpha1.InferenceRuntime) {
			rt.Spec.Accelerator.Scheduler = v1alpha1.Scheduler{Name: "volcano", Queue: "research"}
		})
		place := func(name string) sharer {
			s := addSharer(name).wake(1)
			Eventually(s.podsOf).WithArguments(label.Backend).Should(HaveLen(1))
			binding := &corev1.Binding{Target: corev1.ObjectReference{Kind: "Node", Name: namespace}}
			Expect(k8s.SubResource("binding").Create(ctx, &must(s.podsOf(label.Backend))[0], binding)).To(Succeed())
			return s.serve(1)
		}
		longest, other := place("longest").rest(2*time.Hour), place("other").rest(time.Hour)
		waiter := addSharer("waiter").wake(1)
		longest.finishDrain()
		Eventually(waiter.service).Should(waitForDevice(ContainSubstring("in the queue")))
		Consistently(other.stopping, settleTime).Should(BeEmpty())
	})

	It("get none for a pod that could not start anyway", func() {
		addNode("1")
		idle := addSharer("idle").serve(1).rest(time.Hour)
		addSharer("large", func(svc *v1alpha1.LLMService) { svc.Spec.Resources.Accelerators = new(int32(2)) }).wake(1)
		addSharer("unbound", func(svc *v1alpha1.LLMService) { svc.Spec.Model.Source.URI = "pvc://missing" }).wake(1)
		addSharer("pinned", onNode("no-such-node")).wake(1)
		Consistently(idle.placed, settleTime).Should(HaveLen(1))
	})
})

var _ = Describe("A burst", func() {
	It("has its replicas asked for at once, up to the maximum, and the autoscaler has the last word", func() {
		addSharedRuntime()
		s := addSharer(model)
		s.announce(wire.Demand{Replicas: 3})
		Consistently(s.replicas).Should(BeZero(), "waking is KEDA's")
		s.setReplicas(1)
		Eventually(s.replicas).Should(BeEquivalentTo(3))
		s.announce(wire.Demand{Replicas: 9})
		Eventually(s.replicas).Should(BeEquivalentTo(4))

		s.announce(wire.Demand{Replicas: 2})
		Consistently(s.replicas, 2500*time.Millisecond).Should(BeEquivalentTo(4), "scaling in is the autoscaler's")
		s.setReplicas(1)
		Consistently(s.replicas).Should(BeEquivalentTo(1))
	})
})
