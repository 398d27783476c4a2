package sharing

import (
	"maps"
	"time"
)

// Cluster is what a decision is based on.
type Cluster struct {
	Now time.Time
	// Free is what each node has free at this moment, by the node's name.
	Free map[string]Resources
	// Leaving are the backends that are stopping, and still hold their room.
	Leaving  []Leaving
	Services []*Service
}

// Service is one model, with the pods that hold devices for it and the pod that waits for one.
type Service struct {
	Name string
	// Group names the services that release devices for each other.
	Group string
	// Priority is that of its pods. A higher one is served first.
	Priority int32
	// Min is the number of replicas that it always keeps.
	Min int
	// Wanted is the number of replicas that its requests call for. It is zero while the service is idle.
	Wanted int
	// IdleSince counts only while Wanted is zero.
	IdleSince time.Time
	// Keeps is true if none of its backends may be released.
	Keeps bool
	// Broken is true if its last pod could not start, so that its next one is unlikely to.
	Broken bool
	// HoldTime, if set, replaces the time that follows from its load.
	HoldTime *time.Duration
	// TimeSlice, if set, is how long its last replica may stay busy while another service waits.
	TimeSlice time.Duration

	Holders []Holder
	// Waiter is nil unless a pod of the service waits for a device. If several do, it is the one to place next.
	Waiter *Waiter
}

// Holder is a backend pod that has a node, and is not stopping. Pods' names are unique in the cluster.
type Holder struct {
	Pod, Node string
	Uses      Resources
	// ReadySince is zero while the pod loads its model. LoadTime is how long that took.
	ReadySince time.Time
	LoadTime   time.Duration
	// Failing is true if the pod cannot start.
	Failing bool
}

// Leaving is a backend pod that is stopping.
type Leaving struct {
	Pod, Node, Service string
	Uses               Resources
}

// Waiter is a backend pod that has no node for lack of a device.
type Waiter struct {
	Pod   string
	Needs Resources
	// Device is the resource that it lacks.
	Device string
	// Nodes are those that its selectors, tolerations and volumes allow.
	Nodes []string
	// Since is when its service began to wait.
	Since time.Time
	// Slack is how long it can wait and still be ready before its first request times out.
	Slack time.Duration
	// Promised is the node that the last decision gave it, if any.
	Promised string
	// CanReserve is true if the scheduler keeps a promised node's room for this pod. Without that, a busy backend is
	// not released for it, since the backend's own replacement might take the device back.
	CanReserve bool
}

// Resources are amounts by the resource's name, in any one unit for each.
type Resources map[string]int64

// Covers reports whether r has at least every amount of needs.
func (r Resources) Covers(needs Resources) bool {
	for name, amount := range needs {
		if amount > 0 && r[name] < amount {
			return false
		}
	}
	return true
}

// Plus returns the sum of r and other.
func (r Resources) Plus(other Resources) Resources { return r.add(other, 1) }

// Minus returns what is left of r without other. An amount may be negative.
func (r Resources) Minus(other Resources) Resources { return r.add(other, -1) }

// upTo returns as much of r as limit has, and nothing negative.
func (r Resources) upTo(limit Resources) Resources {
	capped := make(Resources, len(r))
	for name, amount := range r {
		capped[name] = max(0, min(amount, limit[name]))
	}
	return capped
}

func (r Resources) add(other Resources, sign int64) Resources {
	sum := make(Resources, len(r))
	maps.Copy(sum, r)
	for name, amount := range other {
		sum[name] += sign * amount
	}
	return sum
}

// starves reports whether the service has requests and no backend at all.
func (s *Service) starves() bool { return s.Wanted > 0 && len(s.Holders) == 0 }

// belowMin reports whether the service lacks a replica that it should always have.
func (s *Service) belowMin() bool { return len(s.Holders) < s.Min }

func (h Holder) isReady() bool { return !h.ReadySince.IsZero() }
