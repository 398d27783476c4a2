// Package arbiter hands devices over when services wait for them. It describes the cluster for package sharing, and
// carries out what that decides. It does nothing while every backend pod has a node.
//
// It does not compete with KEDA. An idle service is scaled in early, which KEDA would do later. A busy service keeps
// its replica count and has one pod evicted, whose replacement then waits for its own turn.
package arbiter

import (
	"context"
	"errors"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/assay-project/assay/operator/internal/label"
	"github.com/assay-project/assay/operator/internal/sharing"
)

// period is how often the arbiter looks again while a pod waits. A change of a backend pod makes it look at once.
const period = 250 * time.Millisecond

// arbiter has one worker, so only its shortages need a lock.
type arbiter struct {
	// client reads from the cache; live and core ask the API server.
	client    client.Client
	live      client.Reader
	core      rest.Interface
	events    events.EventRecorder
	policy    Policy
	shortages *Shortages
	memory    memory
}

// Add registers the arbiter, which keeps shortages up to date.
func Add(mgr manager.Manager, policy Policy, shortages *Shortages) error {
	core, err := coreclient.NewForConfigAndClient(mgr.GetConfig(), mgr.GetHTTPClient())
	if err != nil {
		return err
	}
	a := &arbiter{
		client: mgr.GetClient(), live: mgr.GetAPIReader(), events: mgr.GetEventRecorder(label.Operator),
		core: core.RESTClient(), policy: policy, shortages: shortages,
	}
	wholeCluster := func(_ context.Context, pod client.Object) []reconcile.Request {
		if pod.GetLabels()[label.Component] != label.Backend {
			return nil
		}
		return []reconcile.Request{{}}
	}
	return builder.ControllerManagedBy(mgr).
		Named("arbiter").
		Watches(&corev1.Pod{}, handler.EnqueueRequestsFromMapFunc(wholeCluster)).
		Complete(a)
}

// round is one look at the whole cluster.
type round struct {
	*arbiter
	now     time.Time
	tenants map[*sharing.Service]*tenant
	// placed are the backend pods that have a node, by its name. Some may be stopping.
	placed map[string][]backend
	nodes  []corev1.Node
	// capacities holds what capacityOf has worked out.
	capacities map[string]sharing.Resources
}

// Reconcile makes one decision for all services.
func (a *arbiter) Reconcile(ctx context.Context, _ reconcile.Request) (reconcile.Result, error) {
	r := &round{
		arbiter: a, now: time.Now(), tenants: map[*sharing.Service]*tenant{},
		placed: map[string][]backend{}, capacities: map[string]sharing.Resources{},
	}
	backends, err := r.listBackends(ctx)
	if err != nil {
		return reconcile.Result{}, err
	}
	if !anyLacksDevice(backends) {
		a.memory.waits, a.memory.ledger = nil, sharing.Ledger{}
		a.shortages.set(ctx, nil, r.now)
		if slices.ContainsFunc(backends, backend.isQueued) { // time alone will tell
			return reconcile.Result{RequeueAfter: time.Second}, nil
		}
		return reconcile.Result{}, nil
	}

	cluster, err := r.describe(ctx, backends)
	if err != nil {
		return reconcile.Result{}, err
	}
	// What fails for one service must not slow the next round for the others, so no error is returned.
	err = errors.Join(r.follow(ctx, a.memory.ledger.Decide(cluster)), r.withdrawUnwanted(ctx))
	if err != nil && a.memory.complaints.first("", r.now, time.Minute) {
		log.FromContext(ctx).Error(err, "Cannot hand a device over")
	}
	a.shortages.set(ctx, r.describeShortages(ctx), r.now)
	return reconcile.Result{RequeueAfter: period}, nil
}

// unlessStale drops an error that the next round makes good by itself.
func unlessStale(err error) error {
	if apierrors.IsConflict(err) || apierrors.IsNotFound(err) {
		return nil
	}
	return err
}
