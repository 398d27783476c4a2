package view

import (
	"math"
	"slices"
	"time"

	"github.com/assay-project/assay/reports"
)

// The geometry of the checks' lanes, in SVG units. letterWidth is that of a label's monospaced font.
const lanePitch, letterWidth, labelGap = 26.0, 6.7, 6.0

// samplingLag is how long after a check the timeline may first show what that check saw.
const samplingLag = 2 * time.Second

// checkSpan is the bar of one check, with its label above it.
type checkSpan struct {
	reports.Check
	Label               string
	X, Y, Width, LabelX float64
}

// stage is a dot of the life cycle. At zero its label goes below, clear of the line.
type stage struct {
	X, Y   float64
	Label  string
	AtZero bool
}

func ended(check reports.Check) time.Time {
	return check.Started.Add(time.Duration(float64(check.Duration) * float64(time.Second)))
}

// timedChecks returns the checks that passed or went wrong at a known time, in the order of their starts.
func timedChecks(r *reports.Report) []reports.Check {
	checks := slices.DeleteFunc(slices.Clone(r.Checks), func(check reports.Check) bool {
		return check.Started.IsZero() || check.Status != reports.StatusPassed && !check.WentWrong()
	})
	slices.SortStableFunc(checks, func(a, b reports.Check) int { return a.Started.Compare(b.Started) })
	return checks
}

// untilRelease ends the timeline at the zero that scale.release saw, since later checks wake the service again.
// It returns nil if the timeline has no such zero, or if a check that went wrong would be cut off.
func untilRelease(samples []reports.Sample, checks []reports.Check) []reports.Sample {
	i := slices.IndexFunc(checks, func(check reports.Check) bool { return check.ID == reports.CheckScaleRelease })
	if i < 0 {
		return nil
	}
	end := ended(checks[i])
	wrongLater := func(check reports.Check) bool { return check.WentWrong() && !ended(check).Before(end) }
	if slices.ContainsFunc(checks, wrongLater) {
		return nil
	}
	next := slices.IndexFunc(samples, func(sample reports.Sample) bool { return sample.Time.After(end) })
	switch {
	case next < 1:
		return nil
	case samples[next-1].Replicas == 0:
		last := samples[next-1]
		last.Time = end // a sample holds until the next
		return append(slices.Clone(samples[:next]), last)
	case samples[next].Replicas == 0 && samples[next].Time.Sub(end) < samplingLag:
		return samples[:next+1]
	}
	return nil
}

// addLifecycle marks each count of the claim's life cycle at the end of the check that saw it.
func (c *chart) addLifecycle(r *reports.Report, axis timeAxis, replicaY func(float64) float64) {
	counts := r.Claim.Lifecycle
	if len(counts) < 2 || counts[0] != 0 {
		return
	}
	mark := func(id reports.CheckID, count int, label string) {
		check := r.Check(id)
		if check.Status == reports.StatusPassed && !check.Started.IsZero() {
			x := min(axis.x(ended(check)), plotRight)
			c.Lifecycle = append(c.Lifecycle, stage{x, replicaY(float64(count)), label, count == 0})
		}
	}
	mark(reports.CheckScaleIdle, 0, "rests")
	mark(reports.CheckScaleCold, counts[1], "wakes")
	if peak := slices.Max(counts); peak > counts[1] {
		mark(reports.CheckScaleOut, peak, "scales out")
	}
	mark(reports.CheckScaleRelease, 0, "returns to zero")
}

// addChecks puts each check on the axis into the first lane below top that has room. It returns the last lane's place.
func (c *chart) addChecks(checks []reports.Check, axis timeAxis, top float64) float64 {
	var laneEnds []float64
	for _, check := range checks {
		left, right := max(axis.x(check.Started), plotLeft), min(axis.x(ended(check)), plotRight)
		if right < left || left == plotRight && !check.WentWrong() {
			continue
		}
		span := checkSpan{Check: check, Label: string(check.ID), X: left, Width: max(math.Round(right-left), 2)}
		if check.WentWrong() {
			span.Label = check.Title()
		}
		labelWidth := math.Round(letterWidth * float64(len(span.Label)))
		span.LabelX = max(min(left, plotRight-labelWidth), 0)
		lane := slices.IndexFunc(laneEnds, func(end float64) bool { return end <= span.LabelX })
		if lane < 0 {
			lane = len(laneEnds)
			laneEnds = append(laneEnds, 0)
		}
		laneEnds[lane] = max(right, span.LabelX+labelWidth+labelGap)
		span.Y = top + lanePitch*float64(lane+1)
		c.Checks = append(c.Checks, span)
	}
	return top + lanePitch*float64(len(laneEnds))
}
