package tenancy

import (
	"context"
	"errors"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/kube"
)

// The Lease exists only while a run holds it.
var leaseKey = client.ObjectKey{Namespace: metav1.NamespaceDefault, Name: "assay-runs"}

const (
	// leaseExpiry is how long a Lease must go unrenewed for its holder to count as dead.
	leaseExpiry = 5 * heartbeatPeriod
	// lockLimit covers another run's removal of the operator and of the simulated devices.
	lockLimit = 3 * removalLimit
)

var errLocked = errors.New("another run is adding or removing what runs share")

// Lock makes runs take turns with what they share. A run holds the lock from its look at the cluster until it has
// claimed its namespace and added what was missing. It holds it again while it decides that it is the last run, and
// removes what is shared. No run can thus lose an operator that it has found.
//
// A user who may not create Leases goes on without the lock.
func Lock(ctx context.Context, cluster *kube.Cluster, progress func(string)) (unlock func(), err error) {
	l := &lock{cluster: cluster}
	err = l.try(ctx)
	if errors.Is(err, errLocked) {
		progress("waiting for a turn: " + err.Error())
	}
	if errors.Is(err, errLocked) || kube.Unanswered(err) {
		err = kube.Await(ctx, "the Lease "+leaseKey.String()+" to be free", lockLimit, l.try)
	}
	if apierrors.IsForbidden(err) {
		return func() {}, nil
	}
	if err != nil {
		return nil, err
	}

	// An installation goes on after an interruption, so the Lease must too.
	ctx = context.WithoutCancel(ctx)
	stopRenewing := every(ctx, heartbeatPeriod, l.renew)
	return func() {
		stopRenewing()
		l.release(ctx)
	}, nil
}

type lock struct {
	cluster *kube.Cluster
	held    *coordinationv1.Lease
	// otherVersion is that of another run's Lease, which has not changed since otherSince. Only this host's clock is
	// used, so the holder's may differ.
	otherVersion string
	otherSince   time.Time
}

// try takes the Lease if there is none, and deletes one that has expired.
func (l *lock) try(ctx context.Context) error {
	lease := &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: leaseKey.Namespace, Name: leaseKey.Name}}
	err := l.cluster.Create(ctx, lease)
	if apierrors.IsForbidden(err) {
		return kube.Final(err)
	}
	if !apierrors.IsAlreadyExists(err) {
		l.held = lease
		return err
	}
	if err := l.cluster.Get(ctx, leaseKey, lease); err != nil {
		return errLocked // it may just have been released
	}
	if lease.ResourceVersion != l.otherVersion {
		l.otherVersion, l.otherSince = lease.ResourceVersion, time.Now()
	}
	if time.Since(l.otherSince) > leaseExpiry {
		_ = l.cluster.Delete(ctx, lease, client.Preconditions{ResourceVersion: &l.otherVersion}) // the next try shows
	}
	return errLocked
}

func (l *lock) renew(ctx context.Context) {
	renewed := &coordinationv1.Lease{}
	err := l.cluster.Get(ctx, leaseKey, renewed)
	if err != nil || renewed.UID != l.held.UID {
		return
	}
	renewed.Spec.RenewTime = new(metav1.NowMicro())
	_ = l.cluster.Update(ctx, renewed) // the next renewal may get through
}

func (l *lock) release(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, heartbeatPeriod)
	defer cancel()
	_ = l.cluster.Delete(ctx, l.held, client.Preconditions{UID: &l.held.UID}) // at worst it expires
}
