// Package burst asks for a burst's further replicas at once. The HorizontalPodAutoscaler would ask for the same number
// at its next look, which by default can be 15 s away. It neither wakes nor scales in.
package burst

import (
	"context"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/assay-project/assay/operator/api/v1alpha1"
	"github.com/assay-project/assay/operator/internal/demand"
	"github.com/assay-project/assay/operator/internal/label"
)

const (
	// insistFor is how long a raised count is restored. KEDA may write 1 a second time while it wakes a service.
	insistFor = 2 * time.Second
	// mostRest bounds the time for which the autoscaler has the last word, after it has lowered a raised count.
	mostRest = time.Minute
	// staleRetryAfter lets the cache catch up after a conflict.
	staleRetryAfter = 20 * time.Millisecond
)

// raise is a replica count that this controller has set.
type raise struct {
	replicas int32
	at       time.Time
}

// allows reports whether the count may be raised to wanted now. Short spikes that the autoscaler never sees would
// otherwise start a pod each time that it has removed one.
func (last raise) allows(wanted int32, stabilization time.Duration, now time.Time) bool {
	age := now.Sub(last.at)
	return wanted > last.replicas || age < insistFor || age > min(stabilization, mostRest)
}

// scaler has one worker, so its map needs no lock.
type scaler struct {
	client client.Client
	events events.EventRecorder
	raised map[client.ObjectKey]raise
}

// Add registers the controller.
func Add(mgr manager.Manager) error {
	s := &scaler{
		client: mgr.GetClient(), events: mgr.GetEventRecorder(label.Operator), raised: map[client.ObjectKey]raise{},
	}
	notNew := predicate.Funcs{CreateFunc: func(event.CreateEvent) bool { return false }}
	byLabel := handler.EnqueueRequestsFromMapFunc(label.ServiceOf)
	return builder.ControllerManagedBy(mgr).
		Named("burst").
		Watches(&corev1.Pod{}, byLabel, builder.WithPredicates(notNew, predicate.AnnotationChangedPredicate{})).
		Watches(&appsv1.Deployment{}, byLabel, builder.WithPredicates(notNew, predicate.GenerationChangedPredicate{})).
		Complete(s)
}

// Reconcile raises the replica count of a service that KEDA has woken, if its gateways announce that it needs more.
func (s *scaler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	key := request.NamespacedName
	scaled, err := demand.Read(ctx, s.client, key)
	if err != nil {
		return reconcile.Result{}, err
	}
	if scaled == nil || *scaled.Backend.Spec.Replicas == 0 {
		delete(s.raised, key)
		return reconcile.Result{}, nil
	}

	before, wanted, now := *scaled.Backend.Spec.Replicas, scaled.Wanted(), time.Now()
	stabilization := scaled.Service.Spec.Scaling.ScaleDownStabilization.Duration
	// Without a working HorizontalPodAutoscaler, nothing would remove the replicas while requests go on.
	autoscaler := scaled.Scaler.Status.Conditions.GetHPAActiveCondition()
	if wanted <= before || !scaled.Automatic() || autoscaler.IsFalse() ||
		!s.raised[key].allows(wanted, stabilization, now) {
		return reconcile.Result{}, nil
	}
	err = scaled.SetReplicas(ctx, s.client, wanted)
	if apierrors.IsConflict(err) {
		return reconcile.Result{RequeueAfter: staleRetryAfter}, nil
	}
	if err != nil {
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	s.raised[key] = raise{replicas: wanted, at: now}
	s.events.Eventf(scaled.Service, nil, corev1.EventTypeNormal, v1alpha1.ReasonScaledOut, "Scale",
		"The requests call for %d backends, up from %d", wanted, before)
	return reconcile.Result{}, nil
}
