package demand

import (
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/assay-project/assay/internal/launch/wire"
)

const timeout = 5 * time.Minute

func coldRequest(t *Tracker, wake func(time.Time)) {
	t.Begin()
	wake(time.Now().Add(timeout))
	t.End(false)
}

func warmRequest(t *Tracker) {
	t.SetWarm(true)
	t.Begin()
	t.End(true)
}

func TestHowLongDemandLasts(t *testing.T) {
	for name, c := range map[string]struct {
		history func(*Tracker)
		lasts   time.Duration
	}{
		"a warm request outlasts one poll":  {warmRequest, wire.Linger},
		"an abandoned cold request":         {func(t *Tracker) { coldRequest(t, t.Wake) }, timeout},
		"a refused request with no backend": {func(t *Tracker) { coldRequest(t, t.WakeForRetry) }, timeout},
		"a refusal as the backend turns ready": {
			func(t *Tracker) { t.SetWarm(true); coldRequest(t, t.WakeForRetry) }, retryWindow,
		},
		"a wake as the backend turns ready": {func(t *Tracker) { t.SetWarm(true); coldRequest(t, t.Wake) }, wire.Linger},
		"a wake ends with readiness":        {func(t *Tracker) { coldRequest(t, t.Wake); t.SetWarm(true) }, wire.Linger},
		"a ready backend awaits the retry": {func(t *Tracker) {
			coldRequest(t, t.WakeForRetry)
			time.Sleep(time.Minute)
			t.SetWarm(true)
		}, retryWindow},
		"the retry ends that wait": {func(t *Tracker) { coldRequest(t, t.WakeForRetry); warmRequest(t) }, wire.Linger},
		"a peer's share":           {func(t *Tracker) { t.SetPeer("p", Share{Active: true}) }, ShareLifetime},
		"a wake handed on": {
			func(t *Tracker) { t.SetPeer("p", Share{Active: true, WakeFor: time.Minute}) }, time.Minute,
		},
		"a wake is never handed back": {func(t *Tracker) {
			t.Leave()
			t.SetPeer("p", Share{Active: true, WakeFor: time.Minute})
		}, ShareLifetime},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var tracker Tracker
				warmRequest(&tracker)
				tracker.SetWarm(false)
				time.Sleep(time.Hour)
				rise := tracker.Rise()

				c.history(&tracker)
				select {
				case <-rise:
				default:
					t.Error("the rise was not announced")
				}
				time.Sleep(c.lasts - time.Millisecond)
				if got := tracker.Total(); got != (Total{Demand: 1}) {
					t.Errorf("just before %s: got %+v, want a demand of 1", c.lasts, got)
				}
				time.Sleep(time.Millisecond)
				if got := tracker.Total(); got != (Total{}) {
					t.Errorf("after %s: got %+v, want none", c.lasts, got)
				}
			})
		})
	}
}

func TestRacingRequestsLeaveTheTrueCount(t *testing.T) {
	var (
		tracker Tracker
		all     sync.WaitGroup
	)
	for range 8 {
		all.Go(func() {
			for range 1000 {
				warmRequest(&tracker)
				tracker.Rise()
			}
			tracker.Begin()
		})
	}
	all.Wait()
	if got := tracker.Total(); got != (Total{Pending: 8, Demand: 8}) {
		t.Errorf("got %+v, want 8 pending", got)
	}
}
