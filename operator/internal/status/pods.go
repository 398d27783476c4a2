package status

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/assay-project/assay/operator/api/v1alpha1"
	"github.com/assay-project/assay/operator/internal/label"
)

// SchedulingDelay is the scheduler's word on a pod that it has not placed.
func SchedulingDelay(pod *corev1.Pod) (verdict string, delayed bool) {
	c, found := conditionOf(pod, corev1.PodScheduled, corev1.ConditionFalse)
	return c.Message, found
}

func conditionOf(pod *corev1.Pod, kind corev1.PodConditionType, is corev1.ConditionStatus) (corev1.PodCondition, bool) {
	for _, c := range pod.Status.Conditions {
		if c.Type == kind && c.Status == is {
			return c, true
		}
	}
	return corev1.PodCondition{}, false
}

// Ended reports whether a pod's containers have stopped for good.
func Ended(pod corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodFailed || pod.Status.Phase == corev1.PodSucceeded
}

// remains is false only for a leftover, such as an evicted pod, which holds no device and which nobody is removing.
func remains(pod corev1.Pod) bool { return !Ended(pod) || pod.DeletionTimestamp != nil }

// Active returns the pods that have not ended, and have not been told to.
func Active(pods []corev1.Pod) []corev1.Pod {
	return slices.DeleteFunc(slices.Clone(pods), func(pod corev1.Pod) bool {
		return Ended(pod) || pod.DeletionTimestamp != nil
	})
}

func countReady(pods []corev1.Pod) (n int32) {
	for _, pod := range Active(pods) {
		if _, ready := conditionOf(&pod, corev1.PodReady, corev1.ConditionTrue); ready {
			n++
		}
	}
	return n
}

// ReadySince is when a pod became ready. It is zero if the pod is not ready.
func ReadySince(pod *corev1.Pod) time.Time {
	c, ready := conditionOf(pod, corev1.PodReady, corev1.ConditionTrue)
	if !ready {
		return time.Time{}
	}
	return cmp.Or(c.LastTransitionTime.Time, pod.CreationTimestamp.Time)
}

// noteLoad records how long a ready pod's engine took from its start, to the second. Pulling the image does not count,
// since the next start will not repeat it. Each start is measured once: an engine that was unready for a moment becomes
// ready again long after it.
func noteLoad(next *v1alpha1.LLMServiceStatus, pod *corev1.Pod) {
	ready := ReadySince(pod)
	for _, c := range pod.Status.ContainerStatuses {
		running := c.State.Running
		if c.Name == v1alpha1.ServingContainer && running != nil && !ready.IsZero() &&
			running.StartedAt.After(next.LoadBegan.Time) {
			next.LoadBegan, next.LoadTime.Duration = running.StartedAt, max(ready.Sub(running.StartedAt.Time), 0)
		}
	}
}

// LoadTime is how long a service's backends take to load, even if its status does not have this pod's load yet.
func LoadTime(known v1alpha1.LLMServiceStatus, pod *corev1.Pod) time.Duration {
	noteLoad(&known, pod)
	return known.LoadTime.Duration
}

// DevicesOf is how many devices a backend pod holds, or waits for.
func DevicesOf(pod *corev1.Pod) int32 {
	devices, _ := strconv.ParseInt(pod.Labels[label.Devices], 10, 32) // zero for a pod of an earlier release
	return int32(devices)
}

// holdings counts the devices of the pods that have a node, stopping ones too, and lists those nodes.
func holdings(pods []corev1.Pod) (devices int32, nodes string) {
	var names []string
	for i := range pods {
		if pod := &pods[i]; pod.Spec.NodeName != "" && !Ended(*pod) {
			devices += DevicesOf(pod)
			names = append(names, pod.Spec.NodeName)
		}
	}
	slices.Sort(names)
	return devices, strings.Join(slices.Compact(names), ",")
}
