// Package idle scales a service to zero at the moment when it has had no request for its stabilization time.
//
// KEDA would do the same up to 1.5 s later: it counts from the last poll that saw demand, and demand outlasts a request
// by [wire.Linger] so that a poll does see it. Whenever this package is in doubt, it leaves the step to KEDA.
package idle

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/assay-project/assay/internal/launch/wire"
	"github.com/assay-project/assay/operator/internal/demand"
	"github.com/assay-project/assay/operator/internal/label"
)

// staleRetryAfter lets the cache catch up after a conflict.
const staleRetryAfter = 20 * time.Millisecond

// lull is a time without demand.
type lull struct {
	// announced is its start by a gateway's clock, and serves only to tell one lull from the next.
	announced time.Time
	// heard is when the operator learned of it. Counting from there, no gateway's clock can shorten the wait.
	heard time.Time
}

// follow returns the lull that the gateways announce now, which is l unless there has been demand since.
func (l lull) follow(announced wire.Demand, now time.Time) lull {
	if !l.heard.IsZero() && l.announced.Equal(announced.IdleSince) {
		return l
	}
	return lull{announced: announced.IdleSince, heard: now}
}

// due is when the last request will be as old as the stabilization time.
func (l lull) due(scaled *demand.Scaled) time.Time {
	lastRequest := l.heard.Add(-wire.Linger)
	return lastRequest.Add(scaled.Service.Spec.Scaling.ScaleDownStabilization.Duration)
}

// confirmedByKEDA reports whether KEDA is itself on the way to zero, and has seen no demand during the lull. It would
// have seen some if a gateway had lost the API server, and with it the means to announce.
func (l lull) confirmedByKEDA(scaled *demand.Scaled) bool {
	lastActive := scaled.Scaler.Status.LastActiveTime
	return scaled.Idle() && scaled.Automatic() && lastActive != nil && !lastActive.After(l.heard)
}

// mayRelease reports whether the service has backends that neither a request nor its minimum calls for.
func mayRelease(scaled *demand.Scaled) bool {
	unwanted := scaled.Known && scaled.Demand.Replicas == 0 && scaled.Service.Spec.Scaling.Min == 0
	return unwanted && *scaled.Backend.Spec.Replicas > 0
}

// releaser has one worker, so its map needs no lock.
type releaser struct {
	client client.Client
	lulls  map[client.ObjectKey]lull
}

// Add registers the controller.
func Add(mgr manager.Manager) error {
	r := &releaser{client: mgr.GetClient(), lulls: map[client.ObjectKey]lull{}}
	notNew := predicate.Funcs{CreateFunc: func(event.CreateEvent) bool { return false }}
	announcements := builder.WithPredicates(notNew, predicate.AnnotationChangedPredicate{})
	return builder.ControllerManagedBy(mgr).
		Named("idle").
		Watches(&corev1.Pod{}, handler.EnqueueRequestsFromMapFunc(label.ServiceOf), announcements).
		Complete(r)
}

// Reconcile notes the start of a lull, and comes back when it is due to scale the service to zero.
func (r *releaser) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	key := request.NamespacedName
	scaled, err := demand.Read(ctx, r.client, key)
	if err != nil {
		return reconcile.Result{}, err
	}
	if scaled == nil || !mayRelease(scaled) {
		delete(r.lulls, key)
		return reconcile.Result{}, nil
	}
	current := r.lulls[key].follow(scaled.Demand, time.Now())
	r.lulls[key] = current
	if wait := time.Until(current.due(scaled)); wait > 0 {
		return reconcile.Result{RequeueAfter: wait}, nil
	}
	if !current.confirmedByKEDA(scaled) {
		return reconcile.Result{}, nil
	}
	err = scaled.SetReplicas(ctx, r.client, 0)
	if apierrors.IsConflict(err) {
		return reconcile.Result{RequeueAfter: staleRetryAfter}, nil
	}
	return reconcile.Result{}, client.IgnoreNotFound(err)
}
