package arbiter

import (
	"cmp"
	"context"
	"time"

	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/operator/internal/demand"
	"github.com/assay-project/assay/operator/internal/rollout"
	"github.com/assay-project/assay/operator/internal/sharing"
	"github.com/assay-project/assay/operator/internal/status"
)

const (
	// newFor is how long a new pod counts as wanted. The demand that it was created for may not have been announced yet.
	newFor = 3 * time.Second
	// brokenFor is how long after a failed start a service displaces nobody who is in use. Its cause, such as a
	// missing Secret, may have been mended unseen.
	brokenFor = 5 * time.Minute
)

// tenant is a service that has backend pods.
type tenant struct {
	*demand.Scaled
	key client.ObjectKey
	// shape is the service as package sharing sees it.
	shape *sharing.Service
	// holding are the pods of shape.Holders, by name.
	holding map[string]backend

	// These are set only if shape.Waiter is.
	waiting backend
	wait    *wait
	// suitable are the nodes that would take the waiting pod if they were empty. Only its cache keeps it off beyondCache.
	suitable, beyondCache []string
}

// describe gathers what a decision is based on.
func (r *round) describe(ctx context.Context, backends []backend) (cluster sharing.Cluster, err error) {
	byService := map[client.ObjectKey][]backend{}
	for _, b := range backends {
		if node := b.Spec.NodeName; node != "" {
			r.placed[node] = append(r.placed[node], b)
			if b.stopping {
				leaving := sharing.Leaving{Pod: b.key(), Node: node, Service: b.service.String(), Uses: b.uses}
				cluster.Leaving = append(cluster.Leaving, leaving)
			}
		}
		if !b.stopping {
			byService[b.service] = append(byService[b.service], b)
		}
	}
	if err := r.listNodes(ctx); err != nil {
		return cluster, err
	}

	waits := map[client.ObjectKey]*wait{}
	for key, pods := range byService {
		scaled, err := demand.Read(ctx, r.client, key)
		if err != nil {
			return cluster, err
		}
		if scaled == nil {
			continue
		}
		t := r.newTenant(key, scaled, pods)
		if err := r.addWaiter(ctx, t, pods); err != nil {
			return cluster, err
		}
		if t.wait != nil {
			waits[key] = t.wait
		}
		r.tenants[t.shape] = t
		cluster.Services = append(cluster.Services, t.shape)
	}
	r.memory.waits = waits

	cluster.Now = r.now
	cluster.Free, err = r.freeRoom(ctx)
	return cluster, err
}

// newTenant takes the service's pods that are not stopping, the oldest first.
func (r *round) newTenant(key client.ObjectKey, scaled *demand.Scaled, pods []backend) *tenant {
	scaling, newest := scaled.Service.Spec.Scaling, pods[len(pods)-1]
	record := rollout.RecordOf(scaled.Backend)
	failure := record.Failure
	optedOut := !ptr.Deref(scaling.Yield, true)
	shape := &sharing.Service{
		Name:      key.String(),
		Group:     r.policy.groupOf(key.Namespace),
		Priority:  ptr.Deref(newest.Spec.Priority, 0),
		Min:       int(scaling.Min),
		Wanted:    max(int(scaled.Wanted()), 1),
		Keeps:     optedOut || !scaled.Known || !scaled.Automatic() || r.memory.protected.has(key, r.now),
		TimeSlice: cmp.Or(scaling.TimeSlice.Duration, r.policy.timeSlice),
		HoldTime:  r.policy.holdTime,
		Broken:    failure != nil && !record.RolledBack() && r.now.Sub(failure.At) < brokenFor,
	}
	if scaling.HoldTime != nil {
		shape.HoldTime = &scaling.HoldTime.Duration
	}
	if scaled.Idle() && r.now.Sub(newest.firstSeen) >= newFor {
		shape.Wanted, shape.IdleSince = 0, scaled.Demand.IdleSince
	}

	t := &tenant{Scaled: scaled, key: key, shape: shape, holding: map[string]backend{}}
	for _, pod := range pods {
		if pod.Spec.NodeName == "" {
			continue
		}
		t.holding[pod.key()] = pod
		shape.Keeps = shape.Keeps || !pod.drains() // a request may arrive just as the pod is released
		shape.Holders = append(shape.Holders, sharing.Holder{
			Pod: pod.key(), Node: pod.Spec.NodeName, Uses: pod.uses.Plus(pod.queueShare()),
			ReadySince: status.ReadySince(pod.Pod), LoadTime: status.LoadTime(scaled.Service.Status, pod.Pod),
			// Only once the cause is on record, since it would otherwise go with the pod.
			Failing: failure != nil && status.StartFailure(*pod.Pod) != nil,
		})
	}
	return t
}
