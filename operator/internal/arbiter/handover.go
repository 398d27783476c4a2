package arbiter

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/operator/api/v1alpha1"
	"github.com/assay-project/assay/operator/internal/devicetime"
	"github.com/assay-project/assay/operator/internal/sharing"
)

const (
	// releaseTime is how long Kubernetes is given to begin stopping a released pod.
	releaseTime = 10 * time.Second
	// schedulingTime is how long the scheduler is given to use a node that has room. Its longest back-off is 10 s.
	schedulingTime = 15 * time.Second
	// refusalLifetime is how long a refusal stands, whether the scheduler's or a disruption budget's.
	refusalLifetime = time.Minute
)

// follow carries out a decision. A pod is nominated before room is made for it, so that no other can take that room.
func (r *round) follow(ctx context.Context, promises []sharing.Promise) error {
	promised := map[*sharing.Service]sharing.Promise{}
	for _, promise := range promises {
		promised[promise.Service] = promise
	}
	// Nominations are withdrawn first, since that has the scheduler try the other pods of the node again.
	var errs []error
	for _, nominating := range []bool{false, true} {
		for _, t := range r.tenants {
			if promise := promised[t.shape]; t.wait != nil && promise.Nominate == nominating {
				errs = append(errs, r.followOne(ctx, t, promise))
			}
		}
	}
	return errors.Join(errs...)
}

func (r *round) followOne(ctx context.Context, t *tenant, promise sharing.Promise) error {
	if err := r.nominate(ctx, t, promise); err != nil {
		return unlessStale(err)
	}
	r.watchScheduler(t, promise)
	var errs []error
	for _, release := range promise.Releases {
		errs = append(errs, unlessStale(r.release(ctx, release, t)))
	}
	return errors.Join(errs...)
}

// nominate sets the waiting pod's nominated node, as the scheduler does when it preempts, or withdraws the arbiter's
// own nomination. The scheduler clears the field after each attempt that fails, so it may be set many times.
func (r *round) nominate(ctx context.Context, t *tenant, promise sharing.Promise) error {
	pod, earlier := t.waiting, t.wait.promised
	node, nominated := "", pod.Status.NominatedNodeName
	if promise.Nominate {
		node = promise.Node
	}
	if pod.canReserve() && nominated != node && (node != "" || nominated == earlier) {
		changed := pod.DeepCopy()
		changed.Status.NominatedNodeName = node
		ifUnchanged := client.MergeFromWithOptions(pod.Pod, client.MergeFromWithOptimisticLock{})
		if err := r.client.Status().Patch(ctx, changed, ifUnchanged); err != nil {
			return err
		}
	}
	if promise.Node != earlier {
		t.wait.promised, t.wait.roomSince = promise.Node, time.Time{}
	}
	return nil
}

// watchScheduler gives up on a node that has the room and does not get the pod. The scheduler then knows of an
// obstacle that the arbiter does not.
func (r *round) watchScheduler(t *tenant, promise sharing.Promise) {
	switch {
	case promise.Node == "" || !promise.IsFree():
		t.wait.roomSince = time.Time{}
	case t.wait.roomSince.IsZero():
		t.wait.roomSince = r.now
	case r.now.Sub(t.wait.roomSince) > schedulingTime:
		t.wait.refused.mark(promise.Node, r.now, refusalLifetime)
	}
}

// release stops one backend for the taker. The pod finishes its requests first, as it does whenever it stops.
func (r *round) release(ctx context.Context, release sharing.Release, taker *tenant) error {
	giver := r.tenants[release.Service]
	pod := giver.holding[release.Holder.Pod]
	// Scaling in does not choose the pod, unless it takes them all.
	toZero := giver.shape.Wanted == 0 && len(giver.holding) == 1
	var err error
	if toZero {
		err = giver.SetReplicas(ctx, r.client, 0)
	} else {
		err = r.evict(ctx, giver, pod)
	}
	if err != nil {
		return err
	}
	r.memory.released.mark(pod.UID, r.now, releaseTime)
	r.memory.ledger.Released(release, taker.shape, r.now)
	delete(giver.holding, pod.key())
	devicetime.CountYield(giver.key, reasons[release.Reason].label)
	r.events.Eventf(giver.Service, nil, corev1.EventTypeNormal, v1alpha1.ReasonYielded, "Yield",
		"Pod %s gives up its devices for %s, since %s", pod.Name, taker.nameFor(giver), reasons[release.Reason].text)

	// The evicted pod needs a replacement only if the requests call for it.
	needed := int32(max(len(giver.holding), giver.shape.Wanted, giver.shape.Min))
	if *giver.Backend.Spec.Replicas <= needed {
		return nil
	}
	return giver.SetReplicas(ctx, r.client, needed)
}

// reasons says each reason as the label of a metric, and in an event.
var reasons = map[sharing.Reason]struct{ label, text string }{
	sharing.Failing:      {"failing", "it cannot start"},
	sharing.Idle:         {"idle", "this service is idle"},
	sharing.OneOfSeveral: {"one_of_several", "this service has other replicas"},
	sharing.Paused:       {"paused", "this service is between requests, and has had its turn"},
	sharing.TurnEnded:    {"turn_ended", "this service has had its turn"},
}

// nameFor keeps a service's name within its own namespace.
func (t *tenant) nameFor(reader *tenant) string {
	if t.key.Namespace != reader.key.Namespace {
		return "a service of another namespace"
	}
	return "the service " + t.key.Name
}

// evict respects disruption budgets. A service whose eviction is refused is passed over for a while.
func (r *round) evict(ctx context.Context, giver *tenant, pod backend) error {
	eviction := &policyv1.Eviction{
		ObjectMeta:    metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.Name},
		DeleteOptions: &metav1.DeleteOptions{Preconditions: metav1.NewUIDPreconditions(string(pod.UID))},
	}
	// A refusal may come with Retry-After. The usual client would obey it for minutes, while other services wait.
	request := r.core.Post().MaxRetries(0).Namespace(pod.Namespace).Resource("pods").Name(pod.Name)
	err := request.SubResource("eviction").Body(eviction).Do(ctx).Error()
	if unlessStale(err) == nil {
		return err
	}
	r.memory.protected.mark(giver.key, r.now, refusalLifetime)
	return fmt.Errorf("evict the pod %s of %s: %w", pod.Name, giver.key, err)
}

// withdrawUnwanted removes waiting pods that no request waits for any more. KEDA would keep them for the whole
// stabilization time, and they would take the next free device to load a model for nobody.
func (r *round) withdrawUnwanted(ctx context.Context) error {
	var errs []error
	for _, t := range r.tenants {
		if t.wait == nil || r.memory.ledger.Replaces(t.shape.Waiter.Pod) {
			continue
		}
		keep := int32(max(len(t.holding), t.shape.Min))
		if t.shape.Wanted == 0 && t.Automatic() && *t.Backend.Spec.Replicas > keep {
			errs = append(errs, unlessStale(t.SetReplicas(ctx, r.client, keep)))
		}
	}
	return errors.Join(errs...)
}
