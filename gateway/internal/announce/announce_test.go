package announce

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/assay-project/assay/gateway/internal/demand"
	"github.com/assay-project/assay/internal/launch/wire"
)

func TestRisesAreAnnouncedAtOnceAndNoiseIsNot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var tracker demand.Tracker
		tracker.SetWarm(true)
		written := make(chan wire.Demand, 100)
		refusals := 2
		write := func(_ context.Context, d wire.Demand) error {
			if refusals--; refusals >= 0 {
				return errors.New("forbidden")
			}
			written <- d
			return nil
		}
		go Announcer{Tracker: &tracker, Target: 4, Write: write}.Run(t.Context())
		var last wire.Demand
		expect := func(what string, after time.Duration, want ...int32) {
			t.Helper()
			time.Sleep(after)
			synctest.Wait()
			var got []int32
			for len(written) > 0 {
				last = <-written
				got = append(got, last.Replicas)
			}
			if !slices.Equal(got, want) {
				t.Fatalf("%s: announced %v, want %v", what, got, want)
			}
		}

		expect("at the start, once it is allowed", time.Minute, 0)
		for range 9 {
			tracker.Begin()
		}
		expect("a burst", period, 3)
		for range 10 {
			tracker.End(true)
			expect("a dip", fallDelay/2)
			tracker.Begin()
			expect("the end of a dip", period)
		}
		tracker.End(true)
		expect("a fall that lasts", 2*fallDelay, 2)
		time.Sleep(period / 3) // so that the demand ends between two readings
		for range 8 {
			tracker.End(true)
		}
		ended := time.Now()
		expect("the end", time.Hour, 0)
		if idleAfter := last.IdleSince.Sub(ended); idleAfter != wire.Linger {
			t.Errorf("idle since %s after the last request, want %s", idleAfter, wire.Linger)
		}
	})
}

func TestAWakeThatNobodyWaitsForEndsOnlyAtALastingObstacle(t *testing.T) {
	for obstacle, lasts := range map[wire.Obstacle]bool{
		{}: false, {Failure: "CacheMismatch"}: false, {NoDevice: true}: true, {Failure: "ContainerConfigError"}: true,
	} {
		synctest.Test(t, func(t *testing.T) {
			var tracker demand.Tracker
			asked := make(chan struct{}, 1000)
			go FollowObstacle(t.Context(), &tracker, func(context.Context) (wire.Obstacle, error) {
				asked <- struct{}{}
				return obstacle, nil
			})
			time.Sleep(time.Minute)
			if len(asked) > 0 {
				t.Errorf("an idle gateway asked %d times", len(asked))
			}

			tracker.Begin()
			tracker.Wake(time.Now().Add(time.Hour))
			time.Sleep(time.Minute)
			if tracker.Obstacle() != obstacle {
				t.Errorf("the obstacle is %+v, want %+v", tracker.Obstacle(), obstacle)
			}
			tracker.End(false)
			time.Sleep(demand.RetryAfter + time.Second)
			if tracker.Total().Demand != 1 {
				t.Error("a client that comes back in time has lost its place")
			}
			time.Sleep(time.Minute)
			if ended := tracker.Total().Demand == 0; ended != lasts || tracker.Obstacle().NoDevice {
				t.Errorf("with %+v, the wake has ended = %t", obstacle, ended)
			}
		})
	}
}
