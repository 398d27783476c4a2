// Package figure estimates, from the samples of measurements, a figure and how far noise may have moved it.
//
// Every estimate rests on ranks alone. Times of scaling come in steps of a probe's period and have outliers, so no
// shape of their distribution is assumed.
package figure

import (
	"fmt"
	"math"
	"slices"

	"github.com/assay-project/assay/reports"
)

// risk is the chance that the true figure lies beyond one given end of its interval.
const risk = 0.10

// Statistic is what is estimated from a measurement's samples.
type Statistic string

// The statistics.
const (
	Median Statistic = "median"
	Tail   Statistic = "tail"
)

// MinSamples is the least number of samples from which the statistic is estimated.
func (s Statistic) MinSamples() int {
	if s == Tail {
		return 45 // with fewer, the chance that all lie below the 95th percentile is above risk
	}
	return 5
}

// Estimate is a figure with its interval. Each end holds with 90 % confidence.
type Estimate struct{ Value, Low, High float64 }

// Rounding is the error of floating-point arithmetic in an estimate. It must decide no comparison.
const Rounding = 1e-9

// Spans reports whether value lies within the interval.
func (e Estimate) Spans(value float64) bool {
	return e.Low-Rounding <= value && value <= e.High+Rounding
}

// Of estimates a statistic in the measurement's unit. An error says that there are too few samples.
func Of(m reports.Measurement, statistic Statistic) (Estimate, error) {
	if len(m.Samples) < statistic.MinSamples() {
		return Estimate{}, fmt.Errorf("too few samples: %d, and the %s needs %d",
			len(m.Samples), statistic, statistic.MinSamples())
	}
	m = reports.NewMeasurement(m.Name, m.Concurrency, m.Samples, m.Method)
	value, share := m.Median, 0.5
	if statistic == Tail {
		value, share = m.Tail, 0.95
		if m.Name.HigherIsBetter() {
			share = 0.05
		}
	}
	sorted := slices.Sorted(slices.Values(m.Samples))
	low := sorted[surelyBelow(len(sorted), share)-1]
	high := sorted[len(sorted)-surelyBelow(len(sorted), 1-share)]
	return Estimate{Value: value, Low: min(low, value), High: max(high, value)}, nil
}

// surelyBelow returns how many of n samples lie below the true quantile, except with a chance of at most risk.
// That count has a binomial distribution.
func surelyBelow(n int, share float64) int {
	logChance := float64(n) * math.Log(1-share)
	total := 0.0
	for count := range n {
		total += math.Exp(logChance)
		if total > risk {
			return count
		}
		logChance += math.Log(float64(n-count) / float64(count+1) * share / (1 - share))
	}
	return n
}
