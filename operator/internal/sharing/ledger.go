package sharing

import (
	"maps"
	"time"
)

// Handover is the longest that a stopping backend is waited for, and that its room is kept for one pod. It covers the
// default drain timeout. No service can lengthen it, so none can keep a free device from others for longer.
const Handover = 150 * time.Second

// Ledger remembers for which waiting pod each backend was stopped. Its zero value is ready for use.
type Ledger struct {
	// gifts are by the name of the pod that stops.
	gifts map[string]*gift
}

// gift is the room of one backend that has stopped, or is stopping.
type gift struct {
	Leaving
	since time.Time
	// to is the waiting pod that the room is for. It is empty until the backend's own service has one.
	to string
	// yielded is true if the backend was released for another service. Otherwise it stopped for reasons of its own,
	// as in a rollout, and its room is for the pod that replaces it.
	yielded bool
	// drains is true if it had requests to finish, and gone once it has stopped.
	drains, gone bool
}

// Released records that a backend has been told to stop for the taker's waiting pod.
func (l *Ledger) Released(release Release, taker *Service, now time.Time) {
	holder := release.Holder
	l.gifts[holder.Pod] = &gift{
		Leaving: Leaving{Pod: holder.Pod, Node: holder.Node, Service: release.Service.Name, Uses: holder.Uses},
		since:   now, to: taker.Waiter.Pod, yielded: true, drains: release.drains(),
	}
}

// WasGiven reports whether room has been freed for a waiting pod.
func (l *Ledger) WasGiven(pod string) bool {
	return l.has(func(g *gift) bool { return g.to == pod })
}

// Replaces reports whether a waiting pod takes the place of one of its own service's.
func (l *Ledger) Replaces(pod string) bool {
	return l.has(func(g *gift) bool { return g.to == pod && !g.yielded })
}

func (l *Ledger) has(matches func(*gift) bool) bool {
	for _, g := range l.gifts {
		if matches(g) {
			return true
		}
	}
	return false
}

// update takes in the backends that have begun to stop, and forgets what is settled.
func (l *Ledger) update(cluster Cluster) {
	services, waiting := map[string]*Service{}, map[string]bool{}
	for _, service := range cluster.Services {
		services[service.Name] = service
		if service.Waiter != nil {
			waiting[service.Waiter.Pod] = true
		}
	}
	if l.gifts == nil {
		l.gifts = map[string]*gift{}
	}
	for _, g := range l.gifts {
		g.gone = true
	}
	for _, pod := range cluster.Leaving {
		g, owner := l.gifts[pod.Pod], services[pod.Service]
		if g == nil {
			g = &gift{Leaving: pod, since: cluster.Now, drains: owner != nil && owner.Wanted > 0}
			l.gifts[pod.Pod] = g
		}
		g.gone = false
		if !g.yielded && !waiting[g.to] && owner != nil && owner.Waiter != nil {
			g.to = owner.Waiter.Pod
		}
	}
	maps.DeleteFunc(l.gifts, func(_ string, g *gift) bool {
		if !waiting[g.to] || g.isOverdue(cluster.Now) {
			g.to = ""
		}
		return g.gone && g.to == ""
	})
}

func (g *gift) isOverdue(now time.Time) bool { return now.Sub(g.since) > Handover }

// arrives is when the room is free.
func (g *gift) arrives() horizon {
	switch {
	case g.gone:
		return now
	case g.drains:
		return afterDrain
	}
	return soon
}
