package sharing

import (
	"cmp"
	"slices"
)

// Promise gives a node to the waiting pod of a service.
type Promise struct {
	Service *Service
	Node    string
	// Releases are the backends to stop now. There are none if the node has room, or will have once pods that are
	// already stopping have gone.
	Releases []Release
	// Nominate is true if the scheduler should keep the node's room for this pod now.
	//
	// A nomination says which node a pod waits for, but not which device. Two pods that are nominated for one free
	// device block each other, and a pod whose room comes late would take that of one whose room comes early.
	// So on each node, only those are nominated whose room comes first.
	Nominate bool

	when horizon
}

// IsFree reports whether the node has the room at this moment.
func (p Promise) IsFree() bool { return p.when == now }

// horizon is when room is free.
type horizon int

const (
	now horizon = iota
	// soon is once the backends that have no requests have stopped, which takes seconds.
	soon
	// afterDrain is once the others have finished theirs.
	afterDrain
	horizons
)

// outlook is an amount of room at each horizon.
type outlook [horizons]Resources

// add takes room that is there from a horizon on.
func (o *outlook) add(room Resources, from horizon) {
	for when := from; when < horizons; when++ {
		o[when] = o[when].Plus(room)
	}
}

// decision is the cluster as the promises so far have left it.
type decision struct {
	Cluster
	// open is the room on each node that anybody may have. own is that which was freed for a service, by node.
	open map[string]*outlook
	own  map[*Service]map[string]*outlook
	// holdersOn lists each node's backends. Their Reason is not set.
	holdersOn map[string][]Release
	// released names the pods that are given up.
	released map[string]bool
	// starving and holding count the services of each group that wait for a first backend, and the backends.
	starving, holding map[string]int
}

// Decide returns a promise for each waiting service that can have one. It does not change the cluster.
// The caller must report each release that it carries out to [Ledger.Released].
func (l *Ledger) Decide(cluster Cluster) []Promise {
	l.update(cluster)
	waiting := slices.DeleteFunc(slices.Clone(cluster.Services), func(s *Service) bool { return !l.waits(s) })
	slices.SortFunc(waiting, inTurn)
	d := l.newDecision(cluster, waiting)
	// Those for whom room was freed go first, so that a pod which has a part of its room gets the rest.
	slices.SortStableFunc(waiting, func(a, b *Service) int { return trueFirst(len(d.own[a]) > 0, len(d.own[b]) > 0) })

	var promises []Promise
	offer := func(find func(*Service) (Promise, bool)) {
		waiting = slices.DeleteFunc(waiting, func(service *Service) bool {
			promise, found := find(service)
			if found {
				d.keep(promise)
				promises = append(promises, promise)
			}
			return found
		})
	}
	for when := range horizons {
		offer(func(service *Service) (Promise, bool) { return d.findRoom(service, when) })
	}
	offer(d.findReleases)

	first := map[string]horizon{}
	for _, promise := range promises {
		if earlier, seen := first[promise.Node]; !seen || promise.when < earlier {
			first[promise.Node] = promise.when
		}
	}
	for i, promise := range promises {
		promises[i].Nominate = promise.when == first[promise.Node]
	}
	return promises
}

// waits reports whether the service has a waiting pod that its requests, its minimum or a replacement call for.
func (l *Ledger) waits(s *Service) bool {
	return s.Waiter != nil && (len(s.Holders) < max(s.Wanted, s.Min) || l.Replaces(s.Waiter.Pod))
}

// inTurn orders waiting services. Priority comes first, as it does in the scheduler. A service that was promised a
// node stays ahead of its equals, since a backend may already have been released for it.
func inTurn(a, b *Service) int {
	return cmp.Or(
		trueFirst(!a.Broken, !b.Broken),
		cmp.Compare(b.Priority, a.Priority),
		trueFirst(a.belowMin(), b.belowMin()),
		trueFirst(a.starves(), b.starves()),
		trueFirst(a.Waiter.Promised != "", b.Waiter.Promised != ""),
		a.Waiter.Since.Compare(b.Waiter.Since),
		cmp.Compare(a.Name, b.Name),
	)
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

func (l *Ledger) newDecision(cluster Cluster, waiting []*Service) *decision {
	d := &decision{
		Cluster: cluster, open: map[string]*outlook{}, own: map[*Service]map[string]*outlook{},
		holdersOn: map[string][]Release{}, released: map[string]bool{},
		starving: map[string]int{}, holding: map[string]int{},
	}
	for node, free := range cluster.Free {
		d.open[node] = &outlook{free, free, free}
	}
	for _, service := range cluster.Services {
		d.holding[service.Group] += len(service.Holders)
		for _, holder := range service.Holders {
			d.holdersOn[holder.Node] = append(d.holdersOn[holder.Node], Release{Service: service, Holder: holder})
		}
	}
	given := map[string][]*gift{}
	for _, g := range l.gifts {
		if room := d.open[g.Node]; room != nil {
			given[g.to] = append(given[g.to], g)
			if !g.gone && !g.isOverdue(cluster.Now) {
				room.add(g.Uses, g.arrives())
			}
		}
	}
	for _, service := range waiting {
		d.own[service] = map[string]*outlook{}
		if service.starves() {
			d.starving[service.Group]++
		}
	}
	// Room that is still to come is sure to be there. Room that has come may have been taken.
	for _, gone := range []bool{false, true} {
		for _, service := range waiting {
			for _, g := range given[service.Waiter.Pod] {
				if g.gone == gone {
					d.setAside(service, g)
				}
			}
		}
	}
	return d
}

// setAside takes what was freed for a service out of the open room, as far as it is needed.
//
// If another pod has taken that room, the service gets what was on its way for that pod. If there is none, the gift
// is void, so that it gives no claim to room that is freed later.
func (d *decision) setAside(service *Service, g *gift) {
	open, own := d.open[g.Node], cmp.Or(d.own[service][g.Node], &outlook{})
	if g.gone && open[afterDrain][service.Waiter.Device] <= 0 {
		g.to = ""
		return
	}
	for when := g.arrives(); when < horizons; when++ {
		share := g.Uses.upTo(service.Waiter.Needs.Minus(own[when])).upTo(open[when])
		own[when], open[when] = own[when].Plus(share), open[when].Minus(share)
	}
	d.own[service][g.Node] = own
}

// roomFor is what a service may use of a node.
func (d *decision) roomFor(service *Service, node string, when horizon) Resources {
	if own := d.own[service][node]; own != nil {
		return d.open[node][when].Plus(own[when])
	}
	return d.open[node][when]
}

// nodesFor lists the nodes that a pod may use, the promised one first.
func (d *decision) nodesFor(waiter *Waiter) []string {
	nodes := slices.DeleteFunc(slices.Clone(waiter.Nodes), func(node string) bool { return d.open[node] == nil })
	if i := slices.Index(nodes, waiter.Promised); i > 0 {
		nodes[0], nodes[i] = nodes[i], nodes[0]
	}
	return nodes
}

// findRoom looks for room that needs no further release.
func (d *decision) findRoom(service *Service, when horizon) (Promise, bool) {
	for _, node := range d.nodesFor(service.Waiter) {
		if d.roomFor(service, node, when).Covers(service.Waiter.Needs) {
			return Promise{Service: service, Node: node, when: when}, true
		}
	}
	return Promise{}, false
}

// findReleases chooses a node on which releases make room. Nodes are compared by their least preferred release.
func (d *decision) findReleases(service *Service) (best Promise, found bool) {
	for _, node := range d.nodesFor(service.Waiter) {
		releases := d.makeRoom(service, node)
		if releases == nil {
			continue
		}
		if !found || d.byPreference(releases[len(releases)-1], best.Releases[len(best.Releases)-1]) < 0 {
			best, found = Promise{Service: service, Node: node, Releases: releases, when: afterDrain}, true
		}
	}
	if !found {
		return best, false
	}
	room := outlook{soon: d.roomFor(service, best.Node, soon)}
	for _, release := range best.Releases {
		room.add(release.Holder.Uses, release.arrives())
	}
	if room[soon].Covers(service.Waiter.Needs) {
		best.when = soon
	}
	return best, true
}

// keep takes what a promise uses out of the cluster. What else was freed for its service is open again.
func (d *decision) keep(promise Promise) {
	for node, own := range d.own[promise.Service] {
		for when := promise.when; when < horizons; when++ {
			d.open[node][when] = d.open[node][when].Plus(own[when])
		}
	}
	room := d.open[promise.Node]
	for _, release := range promise.Releases {
		room.add(release.Holder.Uses, release.arrives())
		d.released[release.Holder.Pod] = true
	}
	room.add(Resources{}.Minus(promise.Service.Waiter.Needs), promise.when)
}
