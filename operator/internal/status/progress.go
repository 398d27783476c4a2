package status

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/assay-project/assay/operator/api/v1alpha1"
)

// progress says how far the service has come, failures aside.
func (o Observed) progress() (v1alpha1.Phase, *Cause) {
	ready, gateway := countReady(o.BackendPods), Available(o.Gateway)
	switch {
	case ready > 0 && gateway && o.Prewarming:
		return v1alpha1.PhaseReady,
			Because(v1alpha1.ReasonPrewarming, "The running backends serve on until the new weights are in the cache")
	case ready > 0 && gateway && o.AwaitsTurn:
		return v1alpha1.PhaseReady, Because(v1alpha1.ReasonAvailable,
			"Backends ready: %d. They are replaced once another service of the runtime has finished its change", ready)
	case ready > 0 && gateway:
		return v1alpha1.PhaseReady, Because(v1alpha1.ReasonAvailable, "Backends ready: %d", ready)
	case o.Prewarming:
		return v1alpha1.PhasePending, Because(v1alpha1.ReasonPrewarming, "Fetching the weights%s",
			cmp.Or(firstDelay(o.PrewarmPods), "; if this lasts, see the events of the prewarm Job, and its pod's log"))
	case !gateway || o.Backend == nil:
		return v1alpha1.PhasePending, Because(v1alpha1.ReasonGatewayStarting, "Waiting for a ready gateway%s",
			cmp.Or(firstDelay(o.GatewayPods), "; if this lasts, see its pod's events"))
	case *o.Backend.Spec.Replicas > 0:
		return o.starting()
	case slices.ContainsFunc(o.BackendPods, remains):
		return v1alpha1.PhasePending, Because(v1alpha1.ReasonDraining, "The last backends are finishing their requests")
	}
	return v1alpha1.PhaseScaledToZero, Because(v1alpha1.ReasonScaledToZero, "No backend runs; a request starts one")
}

// starting describes the pod that has come furthest.
func (o Observed) starting() (v1alpha1.Phase, *Cause) {
	pods := Active(o.BackendPods)
	for _, pod := range pods {
		if slices.ContainsFunc(pod.Status.ContainerStatuses, func(c corev1.ContainerStatus) bool {
			return c.Name == v1alpha1.ServingContainer && c.State.Running != nil
		}) {
			return v1alpha1.PhaseLoading, Because(v1alpha1.ReasonModelLoading, "Pod %s is loading the model", pod.Name)
		}
	}
	for _, pod := range pods {
		if pod.Spec.NodeName != "" {
			return v1alpha1.PhaseLoading,
				Because(v1alpha1.ReasonStarting, "Pod %s is starting on node %s", pod.Name, pod.Spec.NodeName)
		}
	}
	if o.Shortage != nil {
		return v1alpha1.PhasePending, Because(v1alpha1.ReasonSchedulingDelayed, "%s", o.Shortage.Message)
	}
	if delay := firstDelay(pods); delay != "" {
		return v1alpha1.PhasePending, Because(v1alpha1.ReasonSchedulingDelayed, "No backend has a node%s", delay)
	}
	return v1alpha1.PhaseLoading, Because(v1alpha1.ReasonActivating, "A backend is being created")
}

// firstDelay is the scheduler's word on the first pod that it has not placed, as the tail of a sentence; or "".
func firstDelay(pods []corev1.Pod) string {
	for _, pod := range Active(pods) {
		if verdict, delayed := SchedulingDelay(&pod); delayed {
			return "; pod " + pod.Name + " waits: " + verdict
		}
	}
	return ""
}
