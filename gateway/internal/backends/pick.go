package backends

import (
	"slices"

	"github.com/assay-project/assay/gateway/internal/transport"
)

// Pick returns a usable pod, or nil if none has room. That is the preferred one if it is well and not much busier
// than the rest, and otherwise the one with the fewest requests in flight. The caller must call [Pod.Done].
func (p *Pool) Pick(preferred string) *Pod {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.config.MaxInFlight > 0 && p.queue.Len() > 0 {
		return nil // room goes to those who have waited for it
	}
	return p.pick(preferred)
}

// PickOther returns any usable pod but the given ones, however busy, or nil. The caller must call [Pod.Done].
func (p *Pool) PickOther(than []*Pod) *Pod {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, pod := range p.pods {
		if pod.usable && !slices.Contains(than, pod) {
			pod.inFlight++
			return pod
		}
	}
	return nil
}

// AnyHost returns an engine that is in service, or nil. It is for a question that is no load, and that no drain
// need wait for.
func (p *Pool) AnyHost() *transport.Host {
	p.mu.Lock()
	defer p.mu.Unlock()
	if i := slices.IndexFunc(p.pods, (*Pod).isInService); i >= 0 {
		return p.pods[i].Host
	}
	return nil
}

// pick needs the lock held.
func (p *Pool) pick(preferred string) *Pod {
	best := p.idlest()
	if best == nil {
		return nil
	}
	if pod := p.named(preferred); pod != nil && pod.isWorthPreferringTo(best) {
		best = pod
	} else {
		p.turn++
	}
	best.take()
	return best
}

func (p *Pool) idlest() *Pod {
	var best *Pod
	for i := range p.pods {
		pod := p.pods[(p.turn+i)%len(p.pods)]
		if pod.isOpen() && (best == nil || pod.isBetterThan(best)) {
			best = pod
		}
	}
	return best
}

func (pod *Pod) isBetterThan(other *Pod) bool {
	if pod.isResting() != other.isResting() {
		return other.isResting()
	}
	return pod.inFlight < other.inFlight
}

func (p *Pool) named(name string) *Pod {
	for _, pod := range p.pods {
		if pod.Name() == name {
			return pod
		}
	}
	return nil
}

// isOpen reports whether the pod may be given another request.
func (pod *Pod) isOpen() bool {
	limit := pod.pool.config.MaxInFlight
	return pod.usable && (limit == 0 || pod.inFlight < limit) && pod.record.mayTake()
}

// isWorthPreferringTo bounds the imbalance: the pod may have two requests more than the idlest, plus a quarter of
// what that one has. A pod whose last request failed is not preferred, so that a client's retry can go elsewhere.
func (pod *Pod) isWorthPreferringTo(idlest *Pod) bool {
	lead := pod.inFlight - idlest.inFlight
	return pod.isOpen() && pod.record.inARow == 0 && !pod.isResting() && lead <= 2+idlest.inFlight/4
}
