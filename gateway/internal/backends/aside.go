package backends

import (
	"log/slog"
	"slices"
	"time"
)

// A pod can pass its probes and still fail its requests. But a request can also be one that every engine fails, so a
// pod is judged only beside the others. After a failure it sits out a round, which spreads such requests over all pods
// however they are loaded. It also keeps a pod that fails at once, and so is always the idlest, from drawing them all.
const (
	// mostInARow failures set a pod aside, if no other pod has failed lately.
	mostInARow = 3
	// mostFailures set it aside whenever they came. It may have failureRatio more for each of the best other pod's.
	mostFailures, failureRatio = 8, 3
	// halfLife is after how many requests to the pool each pod's failures count half.
	halfLife = 256

	// A pod is set aside for firstAside, and after each failed trial for twice as long, up to longestAside.
	firstAside   = 5 * time.Second
	longestAside = 2 * time.Minute
	// trialsToPass is how many trials in a row put it back.
	trialsToPass = 3
)

// record is how a pod's latest requests went. The pool's lock guards it.
type record struct {
	failures, inARow int
	lastFailure      time.Time
	// lastGiven is when the pod was last picked. It sits out until the pool has made restUntil picks.
	lastGiven time.Time
	restUntil int

	// period is zero unless the pod is set aside. At nextTrial, it may have one request.
	period    time.Duration
	nextTrial time.Time
	onTrial   bool
	passed    int
}

func (r *record) isAside() bool { return r.period > 0 }

// mayTake reports whether the pod is in service, or due for a trial.
func (r *record) mayTake() bool { return !r.isAside() || !time.Now().Before(r.nextTrial) }

func (pod *Pod) isInService() bool { return pod.usable && !pod.record.isAside() }

func (pod *Pod) isResting() bool { return pod.pool.picks < pod.record.restUntil }

// take notes that the pod has been given a request. It needs the lock held.
func (pod *Pod) take() {
	pool, r := pod.pool, &pod.record
	pod.inFlight++
	r.lastGiven = time.Now()
	if r.isAside() {
		r.nextTrial, r.onTrial = r.lastGiven.Add(r.period), true
	}
	pool.picks++
	if pool.picks%halfLife == 0 {
		for _, each := range pool.pods {
			each.record.failures /= 2
		}
	}
}

// Succeeded records a request that the engine answered in full.
func (pod *Pod) Succeeded() {
	pool, r := pod.pool, &pod.record
	pool.mu.Lock()
	defer pool.mu.Unlock()
	r.inARow = 0
	if !r.onTrial {
		return
	}
	r.passed++
	r.nextTrial, r.onTrial = time.Now(), false
	if r.passed >= trialsToPass {
		slog.Info("a backend that was set aside works again", "pod", pod.Name())
		*r = record{}
		pool.forgetFailures()
	}
	pool.startRelease()
}

// Failed records a request that the engine answered with a server error, or left unfinished. It takes the time at
// which the request was sent.
func (pod *Pod) Failed(began time.Time) {
	pool, r := pod.pool, &pod.record
	pool.mu.Lock()
	defer pool.mu.Unlock()
	r.restUntil = pool.picks + len(pool.pods) - 1
	switch {
	case r.onTrial:
		r.period = min(2*r.period, longestAside)
	case r.isAside() || !pod.countFailure(began) || !pod.isOutlier():
		return
	default:
		r.period = firstAside
		slog.Warn("setting a backend aside", "pod", pod.Name(), "failures", r.failures)
	}
	r.nextTrial, r.onTrial, r.passed = time.Now().Add(r.period), false, 0
	pool.keepOneInService()
}

// countFailure reports whether a failure says anything new. It does not if its request was under way at the last
// one, or if no other pod has had a chance to fail since.
func (pod *Pod) countFailure(began time.Time) bool {
	r := &pod.record
	hadChance := func(other *Pod) bool { return other != pod && !other.record.lastGiven.Before(r.lastFailure) }
	if began.Before(r.lastFailure) || !slices.ContainsFunc(pod.pool.pods, hadChance) {
		return false
	}
	r.failures++
	r.inARow++
	r.lastFailure = time.Now()
	return true
}

// isOutlier reports whether the pod fails far more than others do.
func (pod *Pod) isOutlier() bool {
	var others []int
	for _, other := range pod.pool.pods {
		if other != pod && other.isInService() {
			others = append(others, other.record.failures)
		}
	}
	if len(others) == 0 {
		return false
	}
	failsAlone := pod.record.inARow >= mostInARow && slices.Max(others) == 0
	return failsAlone || pod.record.failures >= mostFailures+failureRatio*slices.Min(others)
}

// forgetFailures starts the comparison anew when a pod comes into service, whose clean record would make all others
// look bad. It needs the lock held.
func (p *Pool) forgetFailures() {
	for _, pod := range p.pods {
		pod.record.failures, pod.record.inARow = 0, 0
	}
}

// keepOneInService forgives every pod if all that are left are set aside. A client is better served by the engine's
// own error than by none. It needs the lock held.
func (p *Pool) keepOneInService() {
	if slices.ContainsFunc(p.pods, (*Pod).isInService) {
		return
	}
	for _, pod := range p.pods {
		pod.record = record{}
	}
}

// SetAside is how many pods are set aside.
func (p *Pool) SetAside() (count int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, pod := range p.pods {
		if pod.usable && pod.record.isAside() {
			count++
		}
	}
	return count
}
