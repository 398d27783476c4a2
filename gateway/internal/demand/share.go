package demand

import (
	"iter"
	"time"
)

// ShareLifetime is how long a peer's share counts after it was last heard.
const ShareLifetime = 3 * time.Second

// Share is one replica's own part of the demand. Replicas of different versions exchange it during an upgrade.
type Share struct {
	Pending int  `json:"pending"`
	Active  bool `json:"active"`
	// WakeFor is what remains of a wake that a terminating replica hands on.
	WakeFor time.Duration `json:"wakeForNanoseconds,omitempty"`
	// RetryOwed says that a refused client will come back after that wake.
	RetryOwed bool `json:"retryOwed,omitempty"`
	// InFlight is the number of requests on each backend pod, by name.
	InFlight map[string]int `json:"inFlight,omitempty"`
}

type peer struct {
	share   Share
	expires time.Time
}

// Share returns this replica's share, without InFlight.
func (t *Tracker) Share() Share {
	t.mu.Lock()
	defer t.mu.Unlock()
	now := time.Now()
	share := Share{Pending: t.pending, Active: t.active(now)}
	if t.leaving && t.wakeUntil.After(now) {
		share.WakeFor, share.RetryOwed = t.wakeUntil.Sub(now), t.retryOwed
	}
	return share
}

// Leave makes this replica hand its wake on, so that a restart does not cost a loading pod its demand.
func (t *Tracker) Leave() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.leaving = true
}

// SetPeer records another replica's share.
func (t *Tracker) SetPeer(name string, share Share) {
	t.mu.Lock()
	defer t.mu.Unlock()
	now := time.Now()
	if share.Active && t.total(now).Demand == 0 {
		t.announce(now)
	}
	if share.WakeFor > 0 && !t.leaving && !t.warm {
		t.wake(now.Add(share.WakeFor))
		t.retryOwed = t.retryOwed || share.RetryOwed
	}
	if t.peers == nil {
		t.peers = map[string]peer{}
	}
	t.peers[name] = peer{share: share, expires: now.Add(ShareLifetime)}
}

// PeersInFlight returns the number of requests that other replicas have on a backend pod.
func (t *Tracker) PeersInFlight(pod string) int {
	t.mu.Lock()
	defer t.mu.Unlock()
	sum := 0
	for share := range t.shares(time.Now()) {
		sum += share.InFlight[pod]
	}
	return sum
}

// shares yields the peers' live shares and forgets the rest.
func (t *Tracker) shares(now time.Time) iter.Seq[Share] {
	return func(yield func(Share) bool) {
		for name, p := range t.peers {
			if !p.expires.After(now) {
				delete(t.peers, name)
			} else if !yield(p.share) {
				return
			}
		}
	}
}
