package gate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/assay-project/assay/internal/reporting/figure"
	"github.com/assay-project/assay/reports"
)

// A bound is met if the figure is within it, and the samples rule out a figure that is well beyond it. The second
// condition keeps luck from passing a slow stack: noise can only refuse. It leaves a margin, because the five samples
// of a default run seldom prove that an unchanged stack is within the bound itself.
const (
	// regressionMargin makes a bound of 20 % rule out a regression of 30 %.
	regressionMargin = 1.5
	// limitMargin makes a limit of 10 s rule out 11 s, and one of 100 tokens/s rule out 90.
	limitMargin = 0.1
)

// advice is for a row that more samples may settle.
const advice = "; measure again with a higher -samples"

func withinLimit(s subject, limit float64) requirement {
	name := fmt.Sprintf("%s at most %s", s, figure.Format(s.metric, limit))
	if s.metric.HigherIsBetter() {
		name = fmt.Sprintf("%s at least %s", s, figure.Format(s.metric, limit))
	}
	return requirement{name, func(r *reports.Report) (bool, string) {
		measured, err := s.find(r)
		if err != nil {
			return false, "the run " + err.Error()
		}
		got, err := figure.Of(measured, s.statistic)
		if err != nil {
			return false, "the run has " + err.Error() + advice
		}
		reason := fmt.Sprintf("the %s of %d samples is %s (%s to %s)", s.statistic, len(measured.Samples),
			figure.Format(s.metric, got.Value), figure.Format(s.metric, got.Low), figure.Format(s.metric, got.High))
		excess := figure.Estimate{Value: got.Value/limit - 1, Low: got.Low/limit - 1, High: got.High/limit - 1}
		met, remark := s.judge(excess, 0, limitMargin)
		return met, reason + remark
	}}
}

func withinRegression(s subject, share float64, against baselines) requirement {
	name := fmt.Sprintf("%s at most %.4g%% worse", s, share*100)
	return requirement{name, func(r *reports.Report) (bool, string) {
		baseline, err := against.choose(r)
		if err != nil {
			return false, "there is no baseline to compare with"
		}
		allMet := true
		var reasons []string
		for _, one := range s.atEachConcurrency(baseline.Report, r) {
			met, reason := one.compare(baseline.Report, r, share)
			if one != s {
				reason = fmt.Sprintf("at concurrency %d, %s", one.concurrency, reason)
			}
			allMet = allMet && met
			reasons = append(reasons, reason)
		}
		return allMet, strings.Join(reasons, "; ")
	}}
}

// atEachConcurrency returns at least one subject. If s names no concurrency, it returns each that either run has.
func (s subject) atEachConcurrency(baseline, r *reports.Report) []subject {
	var all []subject
	for _, m := range slices.Concat(baseline.Measurements, r.Measurements) {
		one := subject{m.Name, m.Concurrency, s.statistic}
		if m.Name == s.metric && !slices.Contains(all, one) {
			all = append(all, one)
		}
	}
	if s.concurrency != 0 || len(all) == 0 {
		return []subject{s}
	}
	return all
}

func (s subject) compare(baseline, r *reports.Report, share float64) (bool, string) {
	after, err := s.find(r)
	if err != nil {
		return false, "the run " + err.Error()
	}
	before, err := s.find(baseline)
	if err != nil {
		return false, "the baseline " + err.Error()
	}
	if before.Method != after.Method {
		return false, fmt.Sprintf("the runs measured in different ways: the baseline's method is %q, and the run's is %q",
			before.Method, after.Method)
	}
	change, err := figure.Change(before, after, s.statistic)
	if err != nil {
		return false, err.Error() + advice
	}
	// Neither fails: Change has counted the samples.
	from, _ := figure.Of(before, s.statistic)
	to, _ := figure.Of(after, s.statistic)
	reason := fmt.Sprintf("the %s went from %s to %s, and %d and %d samples show a change of %s",
		s.statistic, figure.Format(s.metric, from.Value), figure.Format(s.metric, to.Value),
		len(before.Samples), len(after.Samples), figure.FormatChange(change))
	met, remark := s.judge(change, share, share*regressionMargin)
	return met, reason + remark
}

// judge decides on a relative change. The figure may be worse by allowed, and its interval must end before ruledOut.
func (s subject) judge(change figure.Estimate, allowed, ruledOut float64) (met bool, remark string) {
	worse := change
	if s.metric.HigherIsBetter() {
		worse = figure.Estimate{Value: -change.Value, Low: -change.High, High: -change.Low}
	}
	switch {
	case worse.Value <= allowed+figure.Rounding && worse.High < ruledOut-figure.Rounding:
		return true, ""
	case worse.Low > allowed:
		return false, ", which is beyond the bound"
	case worse.Value > allowed:
		return false, ", which is beyond the bound, though noise may be the cause" + advice
	}
	return false, ", so there are too few samples for their noise to rule out a figure well beyond the bound" + advice
}

// find returns the subject's measurement. An error reads as the rest of a sentence about the report.
func (s subject) find(r *reports.Report) (reports.Measurement, error) {
	var others []string
	for _, m := range r.Measurements {
		if m.Name != s.metric {
			continue
		}
		if m.Concurrency == s.concurrency {
			return m, nil
		}
		others = append(others, m.Label())
	}
	switch {
	case len(r.Measurements) == 0:
		return reports.Measurement{}, fmt.Errorf("has no measurements; run with -measure to get %s", s.metric)
	case len(others) > 0:
		return reports.Measurement{}, fmt.Errorf("measured only %s", strings.Join(others, " and "))
	}
	return reports.Measurement{}, fmt.Errorf("did not measure %s", s.metric)
}
