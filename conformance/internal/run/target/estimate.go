package target

import (
	"time"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/run/config"
	"github.com/assay-project/assay/conformance/internal/suites/measure"
	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/reports"
)

// pace is how long the slow steps usually take in one place.
type pace struct{ fetch, start, stream, stop time.Duration }

var stubPace = pace{fetch: 5 * time.Second, start: 4 * time.Second, stream: 5 * time.Second, stop: 6 * time.Second}

// hardwarePace puts each wait at a third of the profile's limit.
func hardwarePace(limits devices.Limits) pace {
	return pace{
		fetch: limits.Prewarm.Duration / 3, start: limits.ColdStart.Duration / 3,
		stream: 10 * time.Second, stop: limits.ScaleDown.Duration / 3,
	}
}

// estimate is about how long the chosen checks and any measuring take. Of the checks that follow the first wake, about
// every second one starts a backend, waits for a long stream, and waits for a backend to go.
func (p pace) estimate(c config.Config) time.Duration {
	const ownService = 10 * time.Second
	var total time.Duration
	var uses harness.Uses
	for _, check := range c.Chosen() {
		uses |= check.Uses
		switch {
		case check.Uses.Any(harness.UsesOwnService):
			total += ownService
		case check.Uses.Any(harness.UsesMainService) && check.Level == reports.LevelScaleToZero:
			total += (p.start + p.stream + p.stop) / 2
		}
	}
	if c.Measure {
		uses |= measure.Uses(c.Level)
		total += p.measuring(measure.Plan{Level: c.Level, Samples: c.Samples})
	}
	for _, engine := range []harness.Uses{harness.UsesEngine, harness.UsesMainService} {
		if uses.Any(engine) {
			total += p.fetch + p.start
		}
	}
	return total
}

// measuring puts a round of requests at a third of a long stream. A cycle starts two replicas, one after the other.
func (p pace) measuring(plan measure.Plan) time.Duration {
	const concurrencies = 2
	total := concurrencies * time.Duration(plan.Rounds()+1) * p.stream / 3
	if plan.Scales() {
		total += p.start + p.stop + time.Duration(plan.Samples)*(2*p.start+p.stop)
	}
	return total
}
