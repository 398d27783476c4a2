package controller

import (
	"cmp"
	"context"
	"errors"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/assay-project/assay/operator/api/v1alpha1"
	"github.com/assay-project/assay/operator/internal/resolve"
	"github.com/assay-project/assay/operator/internal/status"
	"github.com/assay-project/assay/operator/render"
)

const (
	// recheckAfter is how soon a fault is looked at again. No watch reports the end of some, such as a name conflict.
	recheckAfter = 5 * time.Second
	// staleRetryAfter lets the cache catch up after a write that was based on an old version.
	staleRetryAfter = 200 * time.Millisecond
)

// pass is one reconcile of one service.
type pass struct {
	*reconciler
	parent *parent
	svc    *v1alpha1.LLMService
	seen   status.Observed
}

// Reconcile writes nothing if the children and the status are as they should be.
func (r *reconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	p := &pass{reconciler: r, svc: &v1alpha1.LLMService{}}
	if err := r.client.Get(ctx, request.NamespacedName, p.svc); err != nil || p.svc.DeletionTimestamp != nil {
		r.settled.forget(request.NamespacedName)
		r.turns.end(request.NamespacedName)
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}

	p.parent = &parent{writer: r.writer, owner: p.svc, kind: "LLMService", isNew: p.svc.Status.Phase == ""}
	err := p.observe(ctx)
	if err == nil {
		err = p.converge(ctx)
	}
	if fault, ok := errors.AsType[*status.Cause](err); ok {
		p.seen.Fault, err = fault, nil
	}
	if err == nil {
		err = p.report(ctx)
	}

	switch {
	case isStale(err):
		return reconcile.Result{RequeueAfter: staleRetryAfter}, nil
	case err != nil:
		return reconcile.Result{}, err
	case p.seen.Fault != nil || p.seen.Obstacle != nil || p.seen.KEDAMissing || p.seen.AwaitsTurn || p.isRolling():
		return reconcile.Result{RequeueAfter: recheckAfter}, nil //nolint:nilerr // a fault is told in the status
	}
	return reconcile.Result{}, nil
}

// isRolling reports whether the backend has pods of an earlier template. What then counts as no room depends on time.
func (p *pass) isRolling() bool {
	backend := p.seen.Backend
	return backend != nil && backend.Status.UpdatedReplicas < backend.Status.Replicas
}

// isStale reports whether a write failed only because the cache was behind.
func isStale(err error) bool {
	return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) || apierrors.IsNotFound(err)
}

// converge stops at the first child that it cannot write, since later ones build on it. A *status.Cause is a fault for
// the user to mend; any other error is retried.
func (p *pass) converge(ctx context.Context) error {
	want, err := p.render(ctx)
	if err != nil {
		return err
	}
	if err := p.findObstacle(ctx, want); err != nil {
		return err
	}
	claim, err := p.syncCache(ctx, want.Cache)
	if err != nil {
		return err
	}
	if err := p.syncPrewarm(ctx, want.Prewarm, claim); err != nil {
		return err
	}
	if err := p.syncGateway(ctx, want); err != nil {
		return err
	}
	if err := p.syncBackend(ctx, want); err != nil {
		return err
	}
	if err := p.syncScaler(ctx, want.ScaledObject); err != nil {
		return err
	}
	return p.syncBudgets(ctx, want)
}

func (p *pass) render(ctx context.Context) (*render.Children, error) {
	rt, err := resolve.Runtime(ctx, p.client, p.svc.Spec.Runtime)
	switch {
	case errors.Is(err, resolve.ErrNotFound):
		return nil, status.Because(v1alpha1.ReasonRuntimeNotFound, "%v", err)
	case errors.Is(err, resolve.ErrAmbiguous):
		return nil, status.Because(v1alpha1.ReasonRuntimeAmbiguous, "%v", err)
	case err != nil:
		return nil, err
	}
	p.seen.Runtime = rt.Name
	want, err := render.Render(p.svc, rt, p.images)
	if err != nil {
		return nil, status.Because(v1alpha1.ReasonInvalidConfiguration, "%v", err)
	}
	p.seen.ServedModels = want.ServedModels
	return want, p.fitToNamespace(ctx, want)
}

// note records a fault that does not keep the other children from being written.
func (p *pass) note(fault *status.Cause) { p.seen.Fault = cmp.Or(p.seen.Fault, fault) }
