package controller

import (
	"context"
	"errors"
	"slices"
	"strings"

	kedav1 "github.com/kedacore/keda/v2/apis/keda/v1alpha1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/assay-project/assay/operator/api/v1alpha1"
	"github.com/assay-project/assay/operator/internal/demand"
	"github.com/assay-project/assay/operator/internal/label"
	"github.com/assay-project/assay/operator/internal/rollout"
	"github.com/assay-project/assay/operator/internal/status"
)

// observe reads what status is derived from. It comes before any write, so that a service whose spec cannot be applied
// still reports what runs.
func (p *pass) observe(ctx context.Context) error {
	var pods corev1.PodList
	if err := p.client.List(ctx, &pods, client.InNamespace(p.svc.Namespace),
		client.MatchingFields{label.PodIndex: p.svc.Name}); err != nil {
		return err
	}
	slices.SortFunc(pods.Items, func(a, b corev1.Pod) int { return strings.Compare(a.Name, b.Name) })
	for _, pod := range pods.Items {
		switch pod.Labels[label.Component] {
		case label.Backend:
			p.seen.BackendPods = append(p.seen.BackendPods, pod)
		case label.Gateway:
			p.seen.GatewayPods = append(p.seen.GatewayPods, pod)
		case label.Prewarm:
			p.seen.PrewarmPods = append(p.seen.PrewarmPods, pod)
		}
	}

	p.seen.Shortage = p.shortages.Of(client.ObjectKeyFromObject(p.svc))

	announced, _ := demand.AnnouncedBy(p.seen.GatewayPods)
	p.seen.WaitingRequests = announced.Waiting
	var backendErr, gatewayErr, scalerErr error
	p.seen.Backend, backendErr = cached[appsv1.Deployment](ctx, p.parent, v1alpha1.BackendName(p.svc.Name))
	p.seen.Gateway, gatewayErr = cached[appsv1.Deployment](ctx, p.parent, v1alpha1.GatewayName(p.svc.Name))
	p.seen.FailedStart = rollout.RecordOf(p.seen.Backend).Cause()
	served, scalerErr := p.keda.served()
	if p.seen.KEDAMissing = !served; served {
		p.seen.Scaler, scalerErr = cached[kedav1.ScaledObject](ctx, p.parent, p.svc.Name)
	}
	return errors.Join(backendErr, gatewayErr, scalerErr)
}

// report writes the status if it has changed, and then an event for each new failure, recovery, wait for a device,
// and arrival at Ready or at zero.
func (p *pass) report(ctx context.Context) error {
	before, after := p.svc.Status, status.Next(p.svc, p.seen)
	if equality.Semantic.DeepEqual(before, after) {
		return nil
	}
	p.svc.Status = after
	if err := p.client.Status().Update(ctx, p.svc); err != nil {
		return err
	}

	tell := func(severity, reason, message string) {
		log.FromContext(ctx).Info(message, "reason", reason)
		p.events.Eventf(p.svc, nil, severity, reason, "Reconcile", "%s", message)
	}
	was := meta.FindStatusCondition(before.Conditions, v1alpha1.ConditionDegraded)
	is := meta.FindStatusCondition(after.Conditions, v1alpha1.ConditionDegraded)
	switch {
	case was != nil && was.Reason == is.Reason:
	case is.Status == metav1.ConditionTrue:
		tell(corev1.EventTypeWarning, is.Reason, is.Message)
	case was != nil:
		tell(corev1.EventTypeNormal, "Recovered", was.Reason+" has ended")
	}
	waiting := meta.FindStatusCondition(after.Conditions, v1alpha1.ConditionWaitingForDevice)
	if waiting != nil && !meta.IsStatusConditionTrue(before.Conditions, v1alpha1.ConditionWaitingForDevice) {
		tell(corev1.EventTypeNormal, waiting.Reason, waiting.Message)
	}
	if before.Phase != after.Phase && (after.Phase == v1alpha1.PhaseReady || after.Phase == v1alpha1.PhaseScaledToZero) {
		ready := meta.FindStatusCondition(after.Conditions, v1alpha1.ConditionReady)
		tell(corev1.EventTypeNormal, ready.Reason, ready.Message)
	}
	return nil
}
