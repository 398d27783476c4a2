package sharing_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	. "github.com/assay-project/assay/operator/internal/sharing"
)

// owed is room that was released for a waiting pod.
type owed struct {
	node   string
	donors []*pod
	since  time.Time
	// taken is true once another pod has had it. The debt stands, since the pod gets other room in its place.
	taken bool
}

// invariants watches a world from outside. It keeps its own account of what was released for whom.
type invariants struct {
	*world
	seed uint64
	owed map[*pod]owed
	// fitsSince is when each waiting pod was first seen to fit free devices that are owed to nobody.
	fitsSince map[*pod]time.Time
	// kept and lost count the pods that got room which was released for them, and those from which another took it.
	kept, lost int
	reasons    [TurnEnded + 1]int
}

func (v *invariants) fail(format string, args ...any) {
	v.t.Helper()
	v.t.Fatalf("seed %d, after %s: %s", v.seed, v.now.Sub(noon), fmt.Sprintf(format, args...))
}

func (v *invariants) releasing(giver *pod, reason Reason, taker *pod) {
	n := giver.owner
	left := v.pods(func(p *pod) bool { return p.owner == n && p != giver && p.node != "" && !p.isStopping() })
	switch {
	case giver.isStopping():
		v.fail("%s is released twice", giver.name)
	case n.Group != taker.owner.Group || n.Keeps:
		v.fail("%s is released for %s, which has no claim on it", giver.name, taker.name)
	case len(left) < n.Min:
		v.fail("%s falls below its minimum", n.Name)
	case reason == OneOfSeveral && v.isReady(giver) && !slices.ContainsFunc(left, v.isReady):
		v.fail("%s loses its last ready replica as one of several", n.Name)
	}
	v.reasons[reason]++
	debt := v.owed[taker]
	if debt.node != giver.node {
		debt.donors = nil
	}
	v.owed[taker] = owed{node: giver.node, donors: append(debt.donors, giver), since: v.now}
}

// freedFor is how many devices that were released for a pod are free already.
func (v *invariants) freedFor(p *pod, node string) (devices int64) {
	debt := v.owed[p]
	for _, donor := range debt.donors {
		if debt.node == node && isPending(p) && !v.now.Before(donor.gone) && v.now.Sub(debt.since) <= Handover {
			devices += donor.owner.devices
		}
	}
	return min(devices, p.owner.devices)
}

// placing checks that a pod takes no room that was freed for another, which still has the promise of that node.
//
// Three cases are beyond a nomination. It keeps no room from a higher priority. It cannot tell two devices of one node
// apart, so two pods that wait for that node may swap. And the scheduler drops that of a pod which may preempt as soon
// as the first of its several devices is free.
func (v *invariants) placing(p *pod, node string, free int64) {
	if v.freedFor(p, node) > 0 {
		v.kept++
	}
	for other, debt := range v.owed {
		freed := v.freedFor(other, node)
		if other == p || debt.taken || freed == 0 || free-p.owner.devices >= freed {
			continue
		}
		debt.taken = true
		v.owed[other] = debt
		keepsNomination := other.owner.neverPreempts || other.owner.devices == 1
		if other.promised == node && p.owner.Priority <= other.owner.Priority && p.promised != node && keepsNomination {
			v.lost++
			v.t.Logf("seed %d, after %s: %s takes the room that was freed for %s", v.seed, v.now.Sub(noon), p.name, other.name)
		}
	}
}

// endOfTick checks that no device stays free beside a pod that fits it, unless it was freed for another.
func (v *invariants) endOfTick() {
	free, pending := v.free(), v.pods(isPending)
	for _, p := range pending {
		for _, node := range v.nodes {
			free[node] -= v.freedFor(p, node)
		}
		if v.ledger.Replaces(p.name) && p.promised != "" { // its predecessor's room
			free[p.promised] -= p.owner.devices
		}
	}
	for _, p := range pending {
		fits := func(node string) bool { return free[node] >= p.owner.devices }
		since, seen := v.fitsSince[p]
		switch {
		case !slices.ContainsFunc(v.nodes, fits):
			delete(v.fitsSince, p)
		case !seen:
			v.fitsSince[p] = v.now
		case v.now.Sub(since) > 5*tick:
			v.fail("%s has waited for %s beside free devices", p.name, v.now.Sub(since))
		}
	}
}

// mixedWorld has three namespaces with every kind of service.
func mixedWorld(t *testing.T, seed uint64) *world {
	w := newWorld(t, seed, 3)
	w.rollouts = 0.001
	sometimes := func(oneIn int) bool { return w.random.IntN(oneIn) == 0 }
	for i := range 24 {
		n := w.add()
		n.Group, n.load = fmt.Sprint("namespace", i%3), w.upTo(30*time.Second)
		n.Keeps, n.fails, n.neverPreempts = sometimes(12), sometimes(10), sometimes(2)
		if sometimes(5) {
			n.devices = 2
		}
		if sometimes(5) {
			n.replicas, n.job = 3, 10*time.Minute
		}
		if sometimes(10) {
			n.Min = 1
		}
		if sometimes(6) {
			n.Priority, n.neverPreempts = 100, true
		}
		if sometimes(8) {
			n.TimeSlice, n.job = w.upTo(time.Hour), time.Hour
		}
		if sometimes(3) { // a chat
			n.job, n.pause = 5*time.Second, 20*time.Second
		}
	}
	return w
}

func TestTheInvariantsHoldOverManyRounds(t *testing.T) {
	var total invariants
	for seed := range uint64(12) {
		w := mixedWorld(t, seed)
		w.run(time.Hour)
		total.kept, total.lost = total.kept+w.watch.kept, total.lost+w.watch.lost
		for reason, count := range w.watch.reasons {
			total.reasons[reason] += count
		}
	}
	t.Logf("%d pods got the room that was freed for them; the releases by reason were %v", total.kept, total.reasons[1:])
	if total.lost > 0 || total.kept < 100 || slices.Contains(total.reasons[1:], 0) {
		t.Errorf("%d pods lost their room to another namespace; want none, many handovers, and each reason", total.lost)
	}
}

// Twelve services want four devices: two all the time, four as chats, and the rest now and then.
func TestNobodyStarvesAndNothingThrashesWithNoTuning(t *testing.T) {
	const length = 2 * time.Hour
	for seed := range uint64(3) {
		w := newWorld(t, seed, 1)
		for i := range 12 {
			switch n := w.add(); {
			case i < 2:
				n.job, n.pause = 100*length, tick
			case i < 6:
				n.job, n.pause = 5*time.Second, 20*time.Second
			}
		}
		w.run(length)
		var loading time.Duration
		for _, n := range w.tenants {
			loading += time.Duration(n.loads) * n.load
			if n.served == 0 || n.longestWait > timeout {
				t.Errorf("seed %d: %s was served for %s, and waited for up to %s", seed, n.Name, n.served, n.longestWait)
			}
		}
		share := loading.Seconds() / (length.Seconds() * devicesPerNode)
		t.Logf("seed %d: the devices loaded for %.0f %% of the time", seed, 100*share)
		if share > 1.0/3 {
			t.Errorf("seed %d: that is more than a third", seed)
		}
	}
}

// This shows that the simulation can see starvation.
func TestBusyServicesWithEndlessTimeSlicesKeepTheirDevices(t *testing.T) {
	w := newWorld(t, 0, 1)
	for range devicesPerNode + 1 {
		n := w.add()
		n.job, n.pause, n.TimeSlice = 1000*time.Hour, tick, 720*time.Hour
	}
	w.run(time.Hour)
	if !slices.ContainsFunc(w.tenants, func(n *tenant) bool { return n.served == 0 }) {
		t.Error("all were served")
	}
}
