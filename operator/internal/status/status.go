// Package status derives a service's status from what exists in the cluster. It is pure.
package status

import (
	"cmp"
	"fmt"
	"strings"

	kedav1 "github.com/kedacore/keda/v2/apis/keda/v1alpha1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/assay-project/assay/operator/api/v1alpha1"
)

// maxMessage keeps a message short enough for an event.
const maxMessage = 1000

// Cause is a condition's reason and message. As an error, it is a fault that the user must hear of.
type Cause struct{ Reason, Message string }

// Because returns a Cause with a formatted message.
func Because(reason, format string, args ...any) *Cause {
	return &Cause{Reason: reason, Message: fmt.Sprintf(format, args...)}
}

func (c *Cause) Error() string { return c.Reason + ": " + c.Message }

func (c *Cause) condition(kind string, holds bool, generation int64) metav1.Condition {
	condition := metav1.Condition{
		Type: kind, Status: metav1.ConditionFalse, ObservedGeneration: generation, Reason: c.Reason,
		Message: firstWords(c.Message),
	}
	if holds {
		condition.Status = metav1.ConditionTrue
	}
	return condition
}

// firstWords cuts a long message after a whole word.
func firstWords(message string) string {
	if len(message) > maxMessage {
		message = message[:maxMessage-len(" …")]
		if lastSpace := strings.LastIndexAny(message, " \n"); lastSpace > 0 {
			message = message[:lastSpace]
		}
		message += " …"
	}
	return strings.ToValidUTF8(message, "")
}

var asExpected = Because(v1alpha1.ReasonAsExpected, "Nothing is failing")

// Observed is what one reconcile found. Objects that do not exist are nil.
type Observed struct {
	// Runtime is the name of the resolved runtime, if there is one.
	Runtime string
	// ServedModels is nil if the service could not be rendered.
	ServedModels []string
	// Fault is what kept the children from matching the spec.
	Fault *Cause
	// Obstacle is what would keep a new backend from starting.
	Obstacle *Cause
	// Prewarming is true while the weights of the present spec are not yet in the cache.
	Prewarming bool
	// KEDAMissing is true if the cluster does not serve ScaledObjects.
	KEDAMissing bool
	// FailedStart is why the last pod of the present spec could not start, even if that pod has gone.
	FailedStart *Cause
	// AwaitsTurn is true while a change of the runtime waits for another service to finish its own.
	AwaitsTurn bool
	// Shortage says why a backend pod gets no device, and who holds them. It is nil otherwise.
	Shortage *Cause
	// WaitingRequests is how many the gateways hold for a backend that is not ready.
	WaitingRequests int32

	Backend, Gateway                      *appsv1.Deployment
	Scaler                                *kedav1.ScaledObject
	BackendPods, GatewayPods, PrewarmPods []corev1.Pod
}

// Next returns the status that svc should have. It equals svc.Status if nothing has changed.
func Next(svc *v1alpha1.LLMService, o Observed) v1alpha1.LLMServiceStatus {
	next := *svc.Status.DeepCopy()
	next.ObservedGeneration = svc.Generation
	next.ResolvedRuntime = o.Runtime
	next.EndpointURL = fmt.Sprintf("http://%s.%s.svc/v1", svc.Name, svc.Namespace)
	next.Replicas = countReady(o.BackendPods)
	next.WaitingRequests = o.WaitingRequests
	next.Devices, next.Nodes = holdings(o.BackendPods)
	for i := range o.BackendPods {
		noteLoad(&next, &o.BackendPods[i])
	}
	if o.ServedModels != nil { // otherwise, what was last applied still runs
		next.ServedModels = o.ServedModels
	}
	set := func(kind string, holds bool, cause *Cause) {
		meta.SetStatusCondition(&next.Conditions, cause.condition(kind, holds, svc.Generation))
	}

	phase, progress := o.progress()
	if o.Fault != nil && o.Fault.Reason == v1alpha1.ReasonAwaitingRemoval {
		phase, progress, o.Fault = v1alpha1.PhasePending, o.Fault, nil // it ends by itself, so it is no failure
	}
	serving, failure := phase == v1alpha1.PhaseReady, o.failure()
	if failure != nil {
		phase = v1alpha1.PhaseDegraded
		if !serving {
			progress = failure
		}
	}
	next.Phase = phase
	set(v1alpha1.ConditionReady, serving, progress)
	set(v1alpha1.ConditionDegraded, failure != nil, cmp.Or(failure, asExpected))
	scaling := o.autoscaling()
	set(v1alpha1.ConditionAutoscalingReady, scaling.Reason == v1alpha1.ReasonScalerReady, scaling)
	if o.Shortage == nil {
		meta.RemoveStatusCondition(&next.Conditions, v1alpha1.ConditionWaitingForDevice)
	} else {
		set(v1alpha1.ConditionWaitingForDevice, true, o.Shortage)
	}
	return next
}

func (o Observed) autoscaling() *Cause {
	if o.KEDAMissing {
		return Because(v1alpha1.ReasonKEDANotInstalled,
			"KEDA is not installed, so nothing can wake or scale the backend; install it and the service recovers")
	}
	// This comes first so that a new service's status is written once, and not again when its ScaledObject is seen.
	if !Available(o.Gateway) {
		return Because(v1alpha1.ReasonScalerPending, "Waiting for the gateway, which tells KEDA the demand")
	}
	if o.Scaler == nil {
		return Because(v1alpha1.ReasonScalerPending, "The ScaledObject does not exist yet")
	}
	ready := o.Scaler.Status.Conditions.GetReadyCondition()
	switch {
	case paused(o.Scaler):
		return Because(v1alpha1.ReasonScalerPending, "The ScaledObject is paused")
	case ready.IsTrue():
		return Because(v1alpha1.ReasonScalerReady, "KEDA is following the gateway's demand")
	case ready.IsFalse():
		return Because(v1alpha1.ReasonScalerFailed, "KEDA reports %s: %s", ready.Reason, ready.Message)
	}
	return Because(v1alpha1.ReasonScalerPending,
		"KEDA has not taken up the ScaledObject yet; if this lasts, check that its operator runs")
}

// paused reports whether a pause is asked for, or KEDA has yet to take up the ScaledObject after its first one.
// The Paused condition alone does not tell: KEDA's scale loop writes back all conditions from a cached copy, which can
// restore that of a pause that has just ended. It then stays true, while KEDA scales as usual.
func paused(scaler *kedav1.ScaledObject) bool {
	if scaler.NeedToBePausedByAnnotation() || scaler.NeedToPauseScaleIn() || scaler.NeedToPauseScaleOut() {
		return true
	}
	recorded := scaler.Status.Conditions.GetPausedCondition()
	takenUp := scaler.Status.HpaName != ""
	return recorded.IsTrue() && !takenUp
}

// Available reports whether the Deployment exists and has a ready pod.
func Available(d *appsv1.Deployment) bool { return d != nil && d.Status.ReadyReplicas > 0 }
