package runner

import (
	"context"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/run/config"
	"github.com/assay-project/assay/reports"
)

type span struct{ from, to time.Time }

func (a span) overlaps(b span) bool { return a.from.Before(b.to) && b.from.Before(a.to) }

// schedule runs the checks on a fake clock, each for the time that took gives, and returns when each ran.
func schedule(
	t *testing.T, checks []harness.Check, conflict func(a, b harness.Check) bool, took func() time.Duration,
) map[reports.CheckID]span {
	var mu sync.Mutex // guards spans and took
	spans := map[reports.CheckID]span{}
	synctest.Test(t, func(t *testing.T) {
		s := newScheduler(t.Context(), func(_ context.Context, check harness.Check, _ []reports.Check) reports.Check {
			mu.Lock()
			own := span{time.Now(), time.Now().Add(took())}
			spans[check.ID] = own
			mu.Unlock()
			time.Sleep(time.Until(own.to))
			return reports.Check{ID: check.ID, Status: reports.StatusPassed}
		}, conflict)
		for _, check := range checks {
			s.start(check)
		}
		s.running.Wait()
	})
	return spans
}

func stages(t *testing.T) []config.Stage {
	c, err := config.Parse(config.Options{Level: "scale-to-zero", Extended: true}, nil)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return c.Stages
}

// besides lists, for the checks that may run beside others at all, which those are. It is written from what the
// checks do, and not from their Uses, so that a wrong Uses shows here.
func besides(spareDevices bool) map[reports.CheckID][]reports.CheckID {
	allowed := map[reports.CheckID][]reports.CheckID{
		reports.CheckScaleAdmission: reports.LevelScaleToZero.Checks(),
		"extended.authentication":   {"extended.stray-paths", "extended.cold-stream-error", "extended.gateway-restart"},
	}
	if spareDevices {
		allowed[reports.CheckScaleActivationFailure] = []reports.CheckID{
			reports.CheckScaleIdle, reports.CheckScaleCold, reports.CheckScaleDrain,
		}
	}
	return allowed
}

func TestChecksThatShareAServiceOrADeviceNeverOverlap(t *testing.T) {
	g := NewWithT(t)
	for _, stage := range stages(t) {
		for seed := range uint64(40) {
			random, spareDevices := rand.New(rand.NewPCG(seed, 0)), seed%2 == 0
			took := func() time.Duration { return time.Second << random.IntN(8) }
			spans := schedule(t, stage.Checks, conflicts(false, spareDevices), took)
			g.Expect(spans).To(HaveLen(len(stage.Checks)))

			allowed := besides(spareDevices)
			for i, earlier := range stage.Checks {
				for _, later := range stage.Checks[i+1:] {
					if slices.Contains(allowed[earlier.ID], later.ID) || slices.Contains(allowed[later.ID], earlier.ID) {
						continue
					}
					if spans[later.ID].from.Before(spans[earlier.ID].to) {
						t.Fatalf("seed %d: %s began before %s had ended", seed, later.ID, earlier.ID)
					}
				}
			}
		}
	}
}

func TestIndependentChecksRunSideBySideUnlessTheRunIsSerial(t *testing.T) {
	g := NewWithT(t)
	scale := stages(t)[3].Checks
	aSecond := func() time.Duration { return time.Second }
	for _, serial := range []bool{false, true} {
		spans := schedule(t, scale, conflicts(serial, true), aSecond)
		idle := spans[reports.CheckScaleIdle]
		g.Expect(idle.overlaps(spans[reports.CheckScaleAdmission])).To(Equal(!serial))
		g.Expect(idle.overlaps(spans[reports.CheckScaleActivationFailure])).To(Equal(!serial))
	}
}

func TestACheckWaitsForWhatItComesAfterEvenIfTheyShareNothing(t *testing.T) {
	checks := []harness.Check{{ID: "a.first"}, {ID: "a.second", After: []reports.CheckID{"a.first"}}}
	spans := schedule(t, checks, conflicts(false, true), func() time.Duration { return time.Second })
	NewWithT(t).Expect(spans["a.second"].from).To(Equal(spans["a.first"].to))
}
