package sharing

import (
	"cmp"
	"slices"
)

// Release is a backend that gives up its devices.
type Release struct {
	Service *Service
	Holder  Holder
	Reason  Reason
}

// Reason says why a backend may be released. A lower one is preferred.
type Reason int

// The reasons.
const (
	// Failing is a pod that cannot start.
	Failing Reason = iota + 1
	// Idle is a backend whose service has had no request for a while.
	Idle
	// OneOfSeveral is a replica of a service that keeps at least one more, which is ready if this one is.
	OneOfSeveral
	// Paused is the last replica of a service that is between requests, and has had its turn.
	Paused
	// TurnEnded is the last replica of a busy service that has had its turn.
	TurnEnded
)

// drains reports whether the backend has requests to finish.
func (r Release) drains() bool { return r.Service.Wanted > 0 && r.Holder.isReady() }

func (r Release) arrives() horizon { return (&gift{drains: r.drains()}).arrives() }

// makeRoom returns backends on the node whose release lets the service's pod fit, the most preferred first.
// None of them could be left out. It returns nil if there are no such backends.
func (d *decision) makeRoom(service *Service, node string) []Release {
	needs, room := service.Waiter.Needs, d.roomFor(service, node, afterDrain)
	var chosen []Release
	for !room.Covers(needs) {
		next, found := d.nextRelease(service, node, chosen)
		if !found {
			return nil
		}
		chosen = append(chosen, next)
		room = room.Plus(next.Holder.Uses)
	}
	// A large backend that was chosen late may make a small one that was chosen early needless.
	for i := len(chosen) - 1; i >= 0; i-- {
		without := room.Minus(chosen[i].Holder.Uses)
		if without.Covers(needs) {
			room = without
			chosen = slices.Delete(chosen, i, i+1)
		}
	}
	return chosen
}

// nextRelease returns the most preferred backend on the node that may be released besides the chosen ones.
func (d *decision) nextRelease(taker *Service, node string, chosen []Release) (best Release, found bool) {
	for _, candidate := range d.holdersOn[node] {
		giver := candidate.Service
		if giver == taker || giver.Group != taker.Group || candidate.Holder.Uses[taker.Waiter.Device] == 0 ||
			d.isGone(candidate.Holder, chosen) {
			continue
		}
		candidate.Reason = d.reason(candidate, d.peersOf(candidate, chosen), taker)
		if candidate.Reason != 0 && (!found || d.byPreference(candidate, best) < 0) {
			best, found = candidate, true
		}
	}
	return best, found
}

// isGone reports whether a backend is given up for an earlier promise, or is among the chosen ones.
func (d *decision) isGone(holder Holder, chosen []Release) bool {
	return d.released[holder.Pod] || slices.ContainsFunc(chosen, func(r Release) bool {
		return r.Holder.Pod == holder.Pod
	})
}

// peersOf counts the replicas that could stand in for a backend. One that loads cannot for one that is ready.
func (d *decision) peersOf(r Release, chosen []Release) (peers int) {
	for _, other := range r.Service.Holders {
		if other.Pod != r.Holder.Pod && !d.isGone(other, chosen) && (other.isReady() || !r.Holder.isReady()) {
			peers++
		}
	}
	return peers
}

// reason says why a backend with so many peers may be released for the taker. It is zero if it may not.
func (d *decision) reason(candidate Release, peers int, taker *Service) Reason {
	giver, swap := candidate.Service, d.swapOf(candidate, taker)
	isBusy := giver.Wanted > 0
	switch {
	case giver.Keeps || peers < giver.Min:
		return 0
	case isBusy && (!taker.Waiter.CanReserve || taker.Priority < giver.Priority):
		return 0 // the scheduler would give the device straight back
	case candidate.Holder.Failing && !taker.Broken:
		return Failing
	case !isBusy && swap.hasLongBeenIdle() && (taker.Priority >= giver.Priority || swap.isUrgent()):
		return Idle
	case !taker.starves() || taker.Broken || taker.Priority < giver.Priority:
		return 0
	case peers > 0:
		return OneOfSeveral
	case !candidate.Holder.isReady():
		return 0
	case !isBusy && swap.pauseMayEnd():
		return Paused
	case swap.turnMayEnd():
		return TurnEnded
	}
	return 0
}

// byPreference is negative if a should be released before b.
func (d *decision) byPreference(a, b Release) int {
	order := cmp.Or(cmp.Compare(a.Reason, b.Reason), cmp.Compare(a.Service.Priority, b.Service.Priority))
	if order != 0 {
		return order
	}
	switch a.Reason {
	case Idle, Paused:
		order = a.Service.IdleSince.Compare(b.Service.IdleSince)
	case OneOfSeveral:
		order = cmp.Or(trueFirst(!a.Holder.isReady(), !b.Holder.isReady()), cmp.Compare(d.peersOf(b, nil), d.peersOf(a, nil)))
	case TurnEnded:
		order = a.turnEnd().Compare(b.turnEnd())
	}
	return cmp.Or(order, trueFirst(!a.Holder.isReady(), !b.Holder.isReady()), cmp.Compare(a.Service.Name, b.Service.Name))
}
