package sharing_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	. "github.com/assay-project/assay/operator/internal/sharing"
)

// The simulated cluster moves in steps of tick.
const (
	tick           = time.Second
	devicesPerNode = 4
	timeout        = 5 * time.Minute
	// longestDrain is within the default drain timeout.
	longestDrain = time.Minute
)

// tenant is a simulated service, with its clients.
type tenant struct {
	*Service
	devices int64
	load    time.Duration
	// replicas is what its requests call for while it has any. desired is its Deployment's count.
	replicas, desired int
	// work is the time of serving that its clients still need. The next of them come after rest.
	work, rest time.Duration
	// job and pause bound the random work and rest.
	job, pause time.Duration
	// fails is true if its pods cannot start. neverPreempts is true for a class with preemptionPolicy Never.
	fails, neverPreempts bool

	pods []*pod
	// coldSince is when its requests began to wait. It is zero while none does.
	coldSince           time.Time
	longestWait, served time.Duration
	loads               int
}

type pod struct {
	name, node, nominated string
	owner                 *tenant
	// created is when it began to wait. placed and gone are when it gets its node, and when it will have stopped.
	created, placed, gone time.Time
	promised              string
}

func (p *pod) isStopping() bool { return !p.gone.IsZero() }

// world plays KEDA, the Deployments, the scheduler, kubelet and the clients.
type world struct {
	t       *testing.T
	random  *rand.Rand
	now     time.Time
	nodes   []string
	tenants []*tenant
	ledger  Ledger
	// rollouts is the chance that a service replaces a ready pod in place, in each tick.
	rollouts float64
	created  int
	watch    *invariants
}

func newWorld(t *testing.T, seed uint64, nodes int) *world {
	w := &world{t: t, random: rand.New(rand.NewPCG(seed, 0)), now: noon}
	w.watch = &invariants{world: w, seed: seed, owed: map[*pod]owed{}, fitsSince: map[*pod]time.Time{}}
	for i := range nodes {
		w.nodes = append(w.nodes, fmt.Sprint("node", i))
	}
	return w
}

// add makes a small model with occasional requests, for the caller to change.
func (w *world) add() *tenant {
	n := &tenant{Service: &Service{Name: fmt.Sprint("model", len(w.tenants)), IdleSince: w.now}}
	n.devices, n.replicas, n.load, n.job, n.pause = 1, 1, 10*time.Second, time.Minute, 10*time.Minute
	w.tenants = append(w.tenants, n)
	return n
}

func (w *world) upTo(most time.Duration) time.Duration {
	return tick + time.Duration(w.random.Int64N(int64(most)))
}

func (w *world) run(length time.Duration) {
	for _, n := range w.tenants {
		n.rest, n.desired = w.upTo(n.pause), n.Min
	}
	for end := w.now.Add(length); w.now.Before(end); w.now = w.now.Add(tick) {
		for _, n := range w.tenants {
			n.pods = slices.DeleteFunc(n.pods, func(p *pod) bool { return p.isStopping() && !w.now.Before(p.gone) })
			w.serve(n)
			w.scale(n)
		}
		// The scheduler acts on a pod's end before the arbiter has seen it, and again on each change of a nomination.
		w.schedule()
		w.arbitrate()
		w.schedule()
		w.arbitrate()
		w.watch.endOfTick()
	}
}

func (w *world) isReady(p *pod) bool {
	return p.node != "" && !p.isStopping() && !p.owner.fails && w.now.Sub(p.placed) >= p.owner.load
}

// serve lets one tick pass for a tenant's clients.
func (w *world) serve(n *tenant) {
	switch {
	case n.Wanted == 0:
		if n.rest -= tick; n.rest <= 0 {
			n.Wanted, n.work = n.replicas, w.upTo(n.job)
		}
		return
	case slices.ContainsFunc(n.pods, w.isReady):
		n.work, n.served, n.coldSince = n.work-tick, n.served+tick, time.Time{}
	default:
		n.coldSince = cmp.Or(n.coldSince, w.now)
		n.longestWait = max(n.longestWait, w.now.Sub(n.coldSince))
		if n.fails && n.longestWait > timeout {
			n.work, n.coldSince, n.longestWait = 0, time.Time{}, 0
		}
	}
	if n.work <= 0 {
		n.Wanted, n.IdleSince, n.rest = 0, w.now, w.upTo(n.pause)
	}
}

// scale keeps the tenant's pods at its count, and withdraws those that wait for nobody.
func (w *world) scale(n *tenant) {
	if i := slices.IndexFunc(n.pods, w.isReady); i >= 0 && w.random.Float64() < w.rollouts {
		w.stop(n.pods[i])
	}
	n.desired = max(n.desired, n.Wanted)
	if n.Wanted == 0 && w.now.Sub(n.IdleSince) > timeout { // KEDA's stabilization
		n.desired = n.Min
	}
	var active []*pod
	for _, p := range n.pods {
		if !p.isStopping() {
			active = append(active, p)
		}
	}
	isUnwanted := func(p *pod) bool {
		return p.node == "" && n.Wanted == 0 && !w.ledger.Replaces(p.name) && p.created.Before(w.now)
	}
	if slices.ContainsFunc(active, isUnwanted) {
		n.desired = max(len(n.Holders), n.Min)
	}
	for len(active) < n.desired {
		w.created++
		fresh := &pod{name: fmt.Sprint(n.Name, "-", w.created), owner: n, created: w.now}
		active, n.pods = append(active, fresh), append(n.pods, fresh)
	}
	for _, p := range active[n.desired:] {
		w.stop(p)
	}
}

func (w *world) stop(p *pod) {
	switch {
	case p.node == "":
		p.gone, p.nominated = w.now, ""
	case p.owner.Wanted > 0 && w.isReady(p):
		p.gone = w.now.Add(2*tick + w.upTo(longestDrain))
	default:
		p.gone = w.now.Add(2 * tick)
	}
}

func (w *world) pods(are func(*pod) bool) (pods []*pod) {
	for _, n := range w.tenants {
		for _, p := range n.pods {
			if are(p) {
				pods = append(pods, p)
			}
		}
	}
	return pods
}

func isPending(p *pod) bool { return p.node == "" && !p.isStopping() }

func (w *world) free() map[string]int64 {
	free := map[string]int64{}
	for _, node := range w.nodes {
		free[node] = devicesPerNode
	}
	for _, p := range w.pods(func(p *pod) bool { return p.node != "" }) {
		free[p.node] -= p.owner.devices
	}
	return free
}

// schedule is Kubernetes' scheduler. It tries pods by priority, and otherwise in no order. A pod fits a node only
// beside all pods of the same or a higher priority that are nominated for it. A pod that fits nowhere loses its own
// nomination, unless its class never preempts.
func (w *world) schedule() {
	pending, free := w.pods(isPending), w.free()
	w.random.Shuffle(len(pending), func(i, j int) { pending[i], pending[j] = pending[j], pending[i] })
	slices.SortStableFunc(pending, func(a, b *pod) int { return cmp.Compare(b.owner.Priority, a.owner.Priority) })
	for _, p := range pending {
		fits := func(node string) bool {
			room := free[node]
			for _, other := range pending {
				if other != p && other.nominated == node && other.owner.Priority >= p.owner.Priority {
					room -= other.owner.devices
				}
			}
			return node != "" && room >= p.owner.devices
		}
		candidates := append([]string{p.nominated}, w.nodes...)
		if i := slices.IndexFunc(candidates, fits); i >= 0 {
			w.watch.placing(p, candidates[i], free[candidates[i]])
			p.node, p.nominated, p.placed = candidates[i], "", w.now
			p.owner.loads++
			free[p.node] -= p.owner.devices
		} else if !p.owner.neverPreempts {
			p.nominated = ""
		}
	}
}

// arbitrate does what the arbiter does.
func (w *world) arbitrate() {
	cluster := Cluster{Now: w.now, Free: map[string]Resources{}}
	for node, free := range w.free() {
		cluster.Free[node] = Resources{gpu: free}
	}
	byName := map[string]*pod{}
	for _, n := range w.tenants {
		n.Holders, n.Waiter = nil, nil
		for _, p := range n.pods {
			byName[p.name] = p
			w.describe(p, &cluster)
		}
		cluster.Services = append(cluster.Services, n.Service)
	}

	promises := w.ledger.Decide(cluster)
	for _, p := range w.pods(isPending) {
		p.nominated, p.promised = "", ""
	}
	for _, promise := range promises {
		taker := byName[promise.Service.Waiter.Pod]
		if taker.promised = promise.Node; promise.Nominate {
			taker.nominated = promise.Node
		}
		for _, release := range promise.Releases {
			giver := byName[release.Holder.Pod]
			w.watch.releasing(giver, release.Reason, taker)
			w.ledger.Released(release, promise.Service, w.now)
			w.stop(giver)
			if giver.owner.Wanted == 0 {
				giver.owner.desired = max(giver.owner.desired-1, giver.owner.Min)
			}
		}
	}
}

func (w *world) describe(p *pod, cluster *Cluster) {
	n, uses := p.owner, Resources{gpu: p.owner.devices}
	switch {
	case p.node != "" && p.isStopping():
		cluster.Leaving = append(cluster.Leaving, Leaving{Pod: p.name, Node: p.node, Service: n.Name, Uses: uses})
	case p.node != "":
		holder := Holder{Pod: p.name, Node: p.node, Uses: uses, Failing: n.fails && w.now.Sub(p.placed) > 3*tick}
		if w.isReady(p) {
			holder.ReadySince, holder.LoadTime = p.placed.Add(n.load), n.load
		}
		n.Holders, n.Broken = append(n.Holders, holder), n.Broken || holder.Failing
	case isPending(p) && n.Waiter == nil:
		n.Waiter = &Waiter{
			Pod: p.name, Needs: uses, Device: gpu, Nodes: w.nodes, Since: p.created, Slack: timeout - n.load,
			Promised: p.promised, CanReserve: true,
		}
	}
}
