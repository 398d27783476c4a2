package test

import (
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/operator/api/v1alpha1"
	"github.com/assay-project/assay/operator/internal/label"
)

// addNode registers a node for the spec's runtime. Only pods that tolerate its taint land there.
func addNode(gpus string) {
	GinkgoHelper()
	addNamedNode(namespace, gpus)
}

func addNamedNode(name, gpus string) {
	GinkgoHelper()
	labels := map[string]string{"team": namespace, corev1.LabelHostname: name}
	node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: labels}}
	node.Status.Allocatable = corev1.ResourceList{
		"cpu": resource.MustParse("64"), "memory": resource.MustParse("1Ti"), "pods": resource.MustParse("100"),
		"nvidia.com/gpu": resource.MustParse(gpus),
	}
	create(node)
	node.Spec.Taints = []corev1.Taint{{Key: namespace, Effect: corev1.TaintEffectNoSchedule}}
	Expect(k8s.Update(ctx, node)).To(Succeed())
}

func tolerateNode() []corev1.Toleration {
	return []corev1.Toleration{{Key: namespace, Operator: corev1.TolerationOpExists}}
}

// pods returns a getter for the pods of one component that are neither finished nor terminating.
func pods(component string) func() ([]corev1.Pod, error) {
	return func() ([]corev1.Pod, error) {
		var list corev1.PodList
		err := k8s.List(ctx, &list, client.InNamespace(namespace), client.MatchingLabels{label.Component: component})
		return slices.DeleteFunc(list.Items, func(pod corev1.Pod) bool {
			return pod.DeletionTimestamp != nil || pod.Status.Phase == corev1.PodSucceeded ||
				pod.Status.Phase == corev1.PodFailed
		}), err
	}
}

// onlyPod waits until the component has exactly one pod, and it satisfies the matchers.
func onlyPod(component string, matchers ...OmegaMatcher) *corev1.Pod {
	GinkgoHelper()
	var found []corev1.Pod
	Eventually(func() (_ []corev1.Pod, err error) {
		found, err = pods(component)()
		return found, err
	}).Should(ConsistOf(And(matchers...)))
	return &found[0]
}

func beScheduled() OmegaMatcher { return HaveField("Spec.NodeName", namespace) }

// report writes the status of a pod whose first container is in the given state.
func report(pod *corev1.Pod, phase corev1.PodPhase, container corev1.ContainerStatus) {
	GinkgoHelper()
	container.Name, container.Image = pod.Spec.Containers[0].Name, pod.Spec.Containers[0].Image
	ready := corev1.PodCondition{Type: corev1.PodReady, Status: corev1.ConditionFalse, LastTransitionTime: metav1.Now()}
	if container.Ready {
		ready.Status = corev1.ConditionTrue
	}
	Eventually(func() error {
		if err := k8s.Get(ctx, client.ObjectKeyFromObject(pod), pod); err != nil {
			return err
		}
		pod.Status.Phase, pod.Status.Conditions = phase, []corev1.PodCondition{ready}
		pod.Status.ContainerStatuses = []corev1.ContainerStatus{container}
		return k8s.Status().Update(ctx, pod)
	}).Should(Succeed())
}

var running = corev1.ContainerState{Running: &corev1.ContainerStateRunning{}}

func waiting(reason string) corev1.ContainerState {
	return corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: reason}}
}

func exited(code int32, reason, message string) corev1.ContainerState {
	return corev1.ContainerState{
		Terminated: &corev1.ContainerStateTerminated{ExitCode: code, Reason: reason, Message: message},
	}
}

func becomeReady(pod *corev1.Pod) {
	GinkgoHelper()
	report(pod, corev1.PodRunning, corev1.ContainerStatus{Ready: true, State: running})
}

func succeed(pod *corev1.Pod) {
	GinkgoHelper()
	report(pod, corev1.PodSucceeded, corev1.ContainerStatus{State: exited(0, "Completed", "")})
}

// remove ends a pod's termination, as kubelet does once its containers have stopped.
func remove(pod *corev1.Pod) {
	GinkgoHelper()
	Eventually(object[corev1.Pod](pod.Name)).Should(HaveField("DeletionTimestamp", Not(BeNil())))
	Expect(k8s.Delete(ctx, pod, client.GracePeriodSeconds(0))).To(Succeed())
}

func startGateway() {
	GinkgoHelper()
	becomeReady(onlyPod(label.Gateway))
	Eventually(object[appsv1.Deployment](v1alpha1.GatewayName(model))).Should(HaveField("Status.ReadyReplicas", int32(1)))
}
