package gate

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/assay-project/assay/internal/reporting/figure"
	"github.com/assay-project/assay/reports"
)

// Bound limits one measurement: absolutely, against the baseline, or both.
type Bound struct {
	Name string `json:"name" yaml:"name" jsonschema:"The name of the measurement, such as cold-start."`
	// Concurrency may be zero if only MaxRegression is set. The bound then holds at each concurrency of either run.
	Concurrency int `json:"concurrency,omitempty" yaml:"concurrency" jsonschema:"The requests in flight."`

	Tail bool    `json:"tail,omitempty" yaml:"tail" jsonschema:"Bound the tail, and not the median."`
	Max  string  `json:"max,omitempty" yaml:"max" jsonschema:"The longest time, such as 45s or 250ms."`
	Min  float64 `json:"min,omitempty" yaml:"min" jsonschema:"The least tokens a second."`

	MaxRegression string `json:"maxRegression,omitempty" yaml:"maxRegression" jsonschema:"How much worse than the baseline, such as 20%."`
}

// subject is the figure that a bound is about.
type subject struct {
	metric      reports.Metric
	concurrency int
	statistic   figure.Statistic
}

func (s subject) String() string {
	label := reports.Measurement{Name: s.metric, Concurrency: s.concurrency}.Label()
	if s.statistic == figure.Tail {
		return "tail of " + label
	}
	return label
}

// ofScaling is true for the times of scaling, which have no concurrency.
func (s subject) ofScaling() bool {
	scaling := []reports.Metric{reports.MetricColdStart, reports.MetricScaleOut, reports.MetricRelease}
	return slices.Contains(scaling, s.metric)
}

// requirements turns the bound into one test for each of its limits.
func (b Bound) requirements(against baselines) ([]requirement, error) {
	s, err := b.subject()
	if err != nil {
		return nil, err
	}
	var all []requirement
	if b.Max != "" || b.Min != 0 {
		limit, err := b.limit(s)
		if err != nil {
			return nil, err
		}
		all = append(all, withinLimit(s, limit))
	}
	if b.MaxRegression != "" {
		share, err := parseRegression(b.MaxRegression, s.metric)
		if err != nil {
			return nil, err
		}
		all = append(all, withinRegression(s, share, against))
	}
	if len(all) == 0 {
		return nil, errors.New("it bounds nothing: give max, a min above 0, or maxRegression")
	}
	return all, nil
}

func (b Bound) subject() (subject, error) {
	s := subject{reports.Metric(strings.ToLower(strings.TrimSpace(b.Name))), b.Concurrency, figure.Median}
	if b.Tail {
		s.statistic = figure.Tail
	}
	switch {
	case !slices.Contains(reports.Metrics(), s.metric):
		return s, fmt.Errorf("expected the name to be one of %v", reports.Metrics())
	case s.concurrency < 0:
		return s, fmt.Errorf("concurrency is %d, expected 1 or more", s.concurrency)
	case s.concurrency > 0 && s.ofScaling():
		return s, errors.New("a time of scaling has no concurrency; remove that field")
	}
	return s, nil
}

// limit returns the absolute limit in the measurement's unit.
func (b Bound) limit(s subject) (float64, error) {
	rate := s.metric.HigherIsBetter()
	switch {
	case rate && b.Max != "":
		return 0, errors.New("a higher rate is better, so it takes min and not max")
	case !rate && b.Min != 0:
		return 0, errors.New("a shorter time is better, so it takes max and not min")
	case s.concurrency == 0 && !s.ofScaling():
		return 0, errors.New("max and min need the concurrency at which they hold, such as concurrency: 1")
	case rate && (b.Min < 0 || math.IsNaN(b.Min) || math.IsInf(b.Min, 0)):
		return 0, fmt.Errorf("min is %v, expected a positive number of tokens a second", b.Min)
	case rate:
		return b.Min, nil
	}
	longest, err := time.ParseDuration(compact(b.Max))
	if err != nil || longest <= 0 {
		return 0, fmt.Errorf("max is %q, expected a positive time with its unit, such as 45s or 250ms", b.Max)
	}
	return longest.Seconds(), nil
}

// parseRegression returns 0.2 for "20%". The sign is required, as 0.2 and 20 could each mean two things.
func parseRegression(written string, metric reports.Metric) (float64, error) {
	number, hasSign := strings.CutSuffix(compact(written), "%")
	percent, err := strconv.ParseFloat(number, 64)
	switch {
	case !hasSign || err != nil || percent <= 0 || math.IsNaN(percent) || math.IsInf(percent, 0):
		return 0, fmt.Errorf("maxRegression is %q, expected a percentage above 0, such as 20%% or 7.5%%", written)
	case metric.HigherIsBetter() && percent >= 100:
		return 0, fmt.Errorf("maxRegression is %q, which bounds nothing: a rate cannot fall by more than 100%%", written)
	}
	return percent / 100, nil
}

// compact drops the spaces and the capitals of a quantity as it was typed.
func compact(quantity string) string {
	return strings.ToLower(strings.Join(strings.Fields(quantity), ""))
}
