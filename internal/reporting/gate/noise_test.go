package gate

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/assay-project/assay/internal/reporting/sample"
	"github.com/assay-project/assay/reports"
)

// machine makes up the runs of one stack. A sample is its true figure times a log-normal error.
type machine struct {
	name string
	// starts is the number of cold starts, scale-outs and releases. Each figure of serving has four times as many.
	starts int
	// noise is the error's standard deviation.
	noise float64
	// step, if set, rounds the times of scaling to a probe's period, in seconds.
	step float64
	// stalls is the share of samples that are twice as slow.
	stalls float64
}

// drift is the standard deviation of an error that all samples of one measurement share, so that they cannot show it.
const drift = 0.02

// run makes every figure of the metric slow worse by 30 %.
func (m machine) run(random *rand.Rand, run *reports.Report, slow reports.Metric) {
	run.Measurements = nil
	measure := func(name reports.Metric, concurrency, count int, truth float64) {
		truth *= math.Exp(drift * random.NormFloat64())
		worse, stalled := 1.3, 2.0
		if name.HigherIsBetter() {
			worse, stalled = 0.7, 0.5
		}
		if name == slow {
			truth *= worse
		}
		samples := make([]float64, count)
		for i := range samples {
			samples[i] = truth * math.Exp(m.noise*random.NormFloat64())
			if random.Float64() < m.stalls {
				samples[i] *= stalled
			}
			if concurrency == 0 && m.step > 0 {
				samples[i] = math.Round(samples[i]/m.step) * m.step
			}
		}
		run.Measurements = append(run.Measurements, reports.NewMeasurement(name, concurrency, samples, "simulated"))
	}
	measure(reports.MetricColdStart, 0, m.starts, 10)
	measure(reports.MetricScaleOut, 0, m.starts, 12)
	measure(reports.MetricRelease, 0, m.starts, 14)
	for _, concurrency := range []int{1, 4} {
		measure(reports.MetricTimeToFirstToken, concurrency, 4*m.starts, 0.1)
		measure(reports.MetricTimeBetweenTokens, concurrency, 4*m.starts, 0.02)
		measure(reports.MetricTokensPerSecond, concurrency, 4*m.starts, 50)
	}
}

// refusals returns the share of trials in which a policy of 20 % on all nine figures refuses the candidate.
func (m machine) refusals(t *testing.T, slow reports.Metric) float64 {
	const trials = 1000
	baseline, candidate := measuredRun(0), measuredRun(1)
	var bounds []Bound
	for _, metric := range reports.Metrics() {
		// With a regression, the other bounds are left out, so that their false alarms do not count as catches.
		if slow == "" || slow == metric {
			bounds = append(bounds, Bound{Name: string(metric), MaxRegression: "20%"})
		}
	}
	requirements, err := boundsHold(bounds, baselines{{Report: baseline}})
	sample.Must(t, err)
	random := rand.New(rand.NewPCG(14, 3))
	refused := 0
	for range trials {
		m.run(random, baseline, "")
		m.run(random, candidate, slow)
		for _, requirement := range requirements {
			if met, _ := requirement.test(candidate); !met {
				refused++
				break
			}
		}
	}
	return float64(refused) / trials
}

// The table in docs/validate/gating.md is this test's log.
func TestNoiseDoesNotDecide(t *testing.T) {
	for _, m := range []machine{
		{name: "5 %", starts: 5, noise: 0.05},
		{name: "8 %", starts: 5, noise: 0.08},
		{name: "5 %, in steps of 1 s", starts: 5, noise: 0.05, step: 1},
		{name: "5 %, with stalls", starts: 5, noise: 0.05, stalls: 0.02},
		{name: "12 %", starts: 12, noise: 0.12},
	} {
		equal := m.refusals(t, "")
		start, rate := m.refusals(t, reports.MetricColdStart), m.refusals(t, reports.MetricTokensPerSecond)
		t.Logf("noise of %s, %d starts: refused %.1f %% of equal stacks, %.1f %% of slower starts, %.1f %% of lower rates",
			m.name, m.starts, 100*equal, 100*start, 100*rate)
		if equal >= 0.05 || start < 0.9 || rate < 0.9 {
			t.Errorf("want under 5 %% of equal stacks refused, and 90 %% of regressions")
		}
	}
}

func TestMoreNoiseRefusesMoreAndPassesNoRegression(t *testing.T) {
	for _, m := range []machine{
		{name: "12 %", starts: 5, noise: 0.12},
		{name: "30 %", starts: 5, noise: 0.3},
	} {
		equal := m.refusals(t, "")
		start, rate := m.refusals(t, reports.MetricColdStart), m.refusals(t, reports.MetricTokensPerSecond)
		t.Logf("noise of %s, %d starts: refused %.1f %% of equal stacks, %.1f %% of slower starts, %.1f %% of lower rates",
			m.name, m.starts, 100*equal, 100*start, 100*rate)
		if start < 0.9 || rate < 0.9 {
			t.Errorf("want 90 %% of regressions refused")
		}
	}
}
