package view

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/assay-project/assay/reports"
)

// The geometry of the chart, in SVG units: panels, one below the other, that share the time axis.
const (
	plotLeft, plotRight     = 40.0, 940.0
	firstTop, panelPitch    = 28.0, 148.0
	panelHeight, labelsDrop = 104.0, 20.0
	nameRise, bottomMargin  = 14.0, 10.0
)

// chart holds SVG path data, ready to draw. Replicas is empty if the run has no timeline.
type chart struct {
	Replicas, Ready, Demand    string
	PeakReplicas               int
	PeakDemand                 float64
	DevicePanels               []devicePanel
	DeviceLegend, MomentLegend []mark
	Rules, Times               []tick
	Height                     float64
	// Checks lie in lanes below the time axis. Lifecycle holds the replica counts that the claim names.
	Checks    []checkSpan
	Lifecycle []stage
	// EndsEarly is true if the run went on after the chart's end.
	EndsEarly bool

	panels int
}

type tick struct {
	X, Y  float64
	Label string
}

// timeAxis runs from start for span seconds.
type timeAxis struct {
	start time.Time
	span  float64
}

// axisOver spans the samples, the readings and every check that went wrong.
func axisOver(samples []reports.Sample, readings []reports.DeviceReading, checks []reports.Check) timeAxis {
	var times []time.Time
	for _, check := range checks {
		if check.WentWrong() {
			times = append(times, check.Started, ended(check))
		}
	}
	for _, sample := range samples {
		times = append(times, sample.Time)
	}
	for _, reading := range readings {
		times = append(times, reading.Time)
	}
	start := slices.MinFunc(times, time.Time.Compare)
	end := slices.MaxFunc(times, time.Time.Compare)
	// Readings may all be of one instant.
	return timeAxis{start, cmp.Or(end.Sub(start).Seconds(), 1)}
}

func (a timeAxis) x(t time.Time) float64 { return a.xAfter(t.Sub(a.start).Seconds()) }

func (a timeAxis) xAfter(seconds float64) float64 {
	return math.Round(10*(plotLeft+seconds/a.span*(plotRight-plotLeft))) / 10
}

// newChart returns nil if there are no device readings, and the timeline spans no time.
func newChart(r *reports.Report) *chart {
	c := &chart{}
	checks := timedChecks(r)
	samples, readings := r.Observations.Timeline, r.Observations.DeviceReadings
	if cut := untilRelease(samples, checks); cut != nil {
		end := cut[len(cut)-1].Time
		later := func(reading reports.DeviceReading) bool { return reading.Time.After(end) }
		c.EndsEarly = samples[len(samples)-1].Time.After(end)
		samples, readings = cut, slices.DeleteFunc(slices.Clone(readings), later)
	}
	if len(samples) < 2 || !samples[len(samples)-1].Time.After(samples[0].Time) {
		samples = nil
	}
	if len(samples) == 0 && len(readings) == 0 {
		return nil
	}
	axis := axisOver(samples, readings, checks)
	if len(samples) > 0 {
		replicaY := c.addTimeline(samples, axis)
		c.addLifecycle(r, axis, replicaY)
	}
	if len(readings) > 0 {
		c.addDevicePanels(readings, axis)
	}
	labelsY := c.nextTop() - panelPitch + panelHeight + labelsDrop
	c.Height = c.addChecks(checks, axis, labelsY) + bottomMargin
	step := roundStep(axis.span / 8)
	for i := 0.0; i*step <= axis.span; i++ {
		c.Times = append(c.Times, tick{axis.xAfter(i * step), labelsY, fmt.Sprintf("%.6g s", i*step)})
	}
	return c
}

// addTimeline draws replicas and demand from the first sample to the last, which may be less than the whole axis.
// It returns the scale of the replicas.
func (c *chart) addTimeline(samples []reports.Sample, axis timeAxis) func(float64) float64 {
	for _, s := range samples {
		c.PeakReplicas = max(c.PeakReplicas, s.Replicas, s.Ready)
		if s.Demand != nil {
			c.PeakDemand = max(c.PeakDemand, *s.Demand)
		}
	}
	replicaY := c.addPanel(float64(c.PeakReplicas))
	demandY := c.addPanel(c.PeakDemand)
	left, right := axis.x(samples[0].Time), axis.x(samples[len(samples)-1].Time)

	var replicas, ready, demand steps
	ready.to(left, replicaY(0))
	for _, s := range samples {
		at := axis.x(s.Time)
		replicas.to(at, replicaY(float64(s.Replicas)))
		ready.to(at, replicaY(float64(s.Ready)))
		if s.Demand == nil {
			demand.lift(at)
		} else {
			demand.to(at, demandY(*s.Demand))
		}
	}
	ready.to(right, replicaY(0))
	c.Replicas, c.Ready, c.Demand = replicas.end(right), ready.end(right), demand.end(right)
	return replicaY
}

func (c *chart) nextTop() float64 { return firstTop + panelPitch*float64(c.panels) }

// addPanel draws the rules of the next panel, and returns its scale.
func (c *chart) addPanel(peak float64) func(float64) float64 {
	top := c.nextTop()
	c.panels++
	step := roundStep(max(peak/4, 1))
	rules := max(math.Ceil(peak/step), 1)
	y := func(value float64) float64 { return math.Round(top + panelHeight*(1-value/step/rules)) }
	for i := 0.0; i <= rules; i++ {
		c.Rules = append(c.Rules, tick{plotLeft, y(i * step), fmt.Sprintf("%.6g", i*step)})
	}
	return y
}

// roundStep returns the least of 1, 2 and 5 times a power of ten that is at least rough.
func roundStep(rough float64) float64 {
	unit := math.Pow(10, math.Floor(math.Log10(rough)))
	for _, multiple := range []float64{1, 2, 5} {
		if unit*multiple >= rough {
			return unit * multiple
		}
	}
	return unit * 10
}

// steps draws a value that holds until it changes, with a gap wherever it was unknown.
type steps struct {
	path strings.Builder
	down bool
	y    float64
}

func (s *steps) to(x, y float64) {
	if !s.down {
		fmt.Fprintf(&s.path, "M%g %g", x, y)
	} else if y != s.y {
		fmt.Fprintf(&s.path, "H%gV%g", x, y)
	}
	s.down, s.y = true, y
}

func (s *steps) lift(x float64) {
	if s.down {
		fmt.Fprintf(&s.path, "H%g", x)
	}
	s.down = false
}

func (s *steps) end(x float64) string {
	s.lift(x)
	return s.path.String()
}

// bar is a phase of the waterfall, placed in percent of the whole cold start.
type bar struct {
	reports.Phase
	Left, Width string
}

// endOf is when the last of the phases ended, to the millisecond.
func endOf(phases []reports.Phase) reports.Seconds {
	var end reports.Seconds
	for _, phase := range phases {
		end = max(end, phase.Start+phase.Duration)
	}
	return reports.Seconds(math.Round(1000*float64(end)) / 1000)
}

func newWaterfall(phases []reports.Phase) []bar {
	total := max(endOf(phases), 0.001)
	percent := func(s reports.Seconds) string { return fmt.Sprintf("%.2f%%", float64(100*max(s, 0)/total)) }
	var bars []bar
	for _, phase := range phases {
		bars = append(bars, bar{phase, percent(phase.Start), percent(phase.Duration)})
	}
	return bars
}
