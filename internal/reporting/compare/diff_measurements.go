package compare

import (
	"fmt"
	"slices"

	"github.com/assay-project/assay/internal/reporting/figure"
	"github.com/assay-project/assay/reports"
)

// MeasurementChange is the median or the tail of one measurement in both reports. A side that lacks it is nil.
type MeasurementChange struct {
	Name        reports.Metric `json:"name"`
	Concurrency int            `json:"concurrency,omitempty"`
	// Tail is true in a second entry, which a measurement has if both sides have enough samples for it.
	Tail   bool    `json:"tail,omitempty"`
	Before *Figure `json:"before"`
	After  *Figure `json:"after"`
	// Change is nil if a side is absent or has too few samples, or if the methods differ.
	Change *RelativeChange `json:"change"`
	// OtherMethod is true if the runs measured in different ways, so that their figures cannot be compared.
	OtherMethod bool `json:"otherMethod,omitempty"`
}

// Figure is a median or a tail, with the spread of the samples behind it.
type Figure struct {
	Value   float64      `json:"value"`
	Unit    reports.Unit `json:"unit"`
	Lowest  float64      `json:"lowest"`
	Highest float64      `json:"highest"`
	Samples int          `json:"samples"`
}

// RelativeChange is the estimate that the gate judges: 0.3 is a rise of 30 %. Each end holds with 90 % confidence.
type RelativeChange struct {
	Value float64 `json:"value"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
}

func measurementChanges(before, after []reports.Measurement) []MeasurementChange {
	from, to := byLabel(before), byLabel(after)
	var changes []MeasurementChange
	for _, label := range from.namesWith(to) {
		changes = append(changes, newMeasurementChange(from.values[label], to.values[label], figure.Median))
		tail := newMeasurementChange(from.values[label], to.values[label], figure.Tail)
		if tail.Change != nil {
			changes = append(changes, tail)
		}
	}
	return changes
}

func byLabel(measurements []reports.Measurement) (s items[reports.Measurement]) {
	for _, m := range measurements {
		s.add(m.Label(), m)
	}
	return s
}

// newMeasurementChange takes each side as a list, which is empty if the report lacks the measurement.
func newMeasurementChange(before, after []reports.Measurement, statistic figure.Statistic) MeasurementChange {
	either := slices.Concat(before, after)[0]
	c := MeasurementChange{Name: either.Name, Concurrency: either.Concurrency, Tail: statistic == figure.Tail}
	if len(before) > 0 {
		c.Before = figureOf(before[0], statistic)
	}
	if len(after) > 0 {
		c.After = figureOf(after[0], statistic)
	}
	if c.Before == nil || c.After == nil {
		return c
	}
	c.OtherMethod = before[0].Method != after[0].Method
	change, err := figure.Change(before[0], after[0], statistic)
	if err == nil && !c.OtherMethod {
		c.Change = new(RelativeChange(change))
	}
	return c
}

// figureOf returns nil for a measurement without samples.
func figureOf(m reports.Measurement, statistic figure.Statistic) *Figure {
	if len(m.Samples) == 0 {
		return nil
	}
	m = reports.NewMeasurement(m.Name, m.Concurrency, m.Samples, m.Method)
	f := &Figure{m.Median, m.Unit, slices.Min(m.Samples), slices.Max(m.Samples), len(m.Samples)}
	if statistic == figure.Tail {
		f.Value = m.Tail
	}
	return f
}

func (c MeasurementChange) cells() []string {
	label := reports.Measurement{Name: c.Name, Concurrency: c.Concurrency}.Label()
	if c.Tail {
		label = "tail of " + label
	}
	return []string{label, c.side(c.Before), c.side(c.After), c.delta()}
}

func (c MeasurementChange) side(f *Figure) string {
	switch {
	case f == nil:
		return absent
	case f.Samples == 1:
		return figure.Format(c.Name, f.Value) + " (n=1)"
	case c.Tail:
		return figure.Format(c.Name, f.Value)
	}
	return fmt.Sprintf("%s (%s to %s, n=%d)",
		figure.Format(c.Name, f.Value), figure.Format(c.Name, f.Lowest), figure.Format(c.Name, f.Highest), f.Samples)
}

func (c MeasurementChange) delta() string {
	switch {
	case c.Before == nil || c.After == nil:
		return ""
	case c.OtherMethod:
		return "measured in different ways"
	case c.Change == nil:
		return "too few samples to tell"
	}
	change := figure.Estimate(*c.Change)
	if change.Spans(0) {
		return figure.FormatChange(change) + ", within the noise"
	}
	if (change.Value > 0) == c.Name.HigherIsBetter() {
		return "better: " + figure.FormatChange(change)
	}
	return "worse: " + figure.FormatChange(change)
}
