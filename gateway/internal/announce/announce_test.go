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
		for range 8 {
			tracker.End(true)
		}
		ended := time.Now()
		expect("the end", time.Hour, 0)
		if idleAfter := last.IdleSince.Sub(ended); idleAfter < wire.Linger || idleAfter > wire.Linger+period {
			t.Errorf("idle since %s after the last request, want %s", idleAfter, wire.Linger)
		}
	})
}

func TestAWakeThatNobodyWaitsForEndsOnlyWhenNoDeviceIsFree(t *testing.T) {
	for _, noDevice := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			var tracker demand.Tracker
			asked := make(chan struct{}, 1000)
			go FollowObstacle(t.Context(), &tracker, func(context.Context) (wire.Obstacle, error) {
				asked <- struct{}{}
				return wire.Obstacle{NoDevice: noDevice}, nil
			})
			time.Sleep(time.Minute)
			if len(asked) > 0 {
				t.Errorf("an idle gateway asked %d times", len(asked))
			}

			tracker.Begin()
			tracker.Wake(time.Now().Add(time.Hour))
			time.Sleep(time.Minute)
			if tracker.Obstacle().NoDevice != noDevice {
				t.Errorf("NoDevice is %t, want %t", tracker.Obstacle().NoDevice, noDevice)
			}
			tracker.End(false)
			time.Sleep(demand.RetryAfter + time.Second)
			if tracker.Total().Demand != 1 {
				t.Error("a client that comes back in time has lost its place")
			}
			time.Sleep(time.Minute)
			if ended := tracker.Total().Demand == 0; ended != noDevice || tracker.Obstacle().NoDevice {
				t.Errorf("with no device = %t, the wake has ended = %t", noDevice, ended)
			}
		})
	}
}
