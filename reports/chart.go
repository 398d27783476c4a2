package reports

import (
	"fmt"
	"math"
	"strings"
)

// The geometry of the timeline, in SVG units: two panels that share the time axis.
const (
	plotLeft, plotRight     = 40.0, 940.0
	replicasTop, demandTop  = 28.0, 176.0
	panelHeight, labelsDrop = 104.0, 20.0
)

// chart holds SVG path data, ready to draw.
type chart struct {
	Replicas, Ready, Demand string
	PeakReplicas            int
	PeakDemand              float64
	Rules, Times            []tick
}

type tick struct {
	X, Y  float64
	Label string
}

// newChart returns nil for a timeline that spans no time.
func newChart(samples []Sample) *chart {
	if len(samples) < 2 {
		return nil
	}
	start := samples[0].Time
	span := samples[len(samples)-1].Time.Sub(start).Seconds()
	if span <= 0 {
		return nil
	}
	x := func(seconds float64) float64 { return math.Round(10*(plotLeft+seconds/span*(plotRight-plotLeft))) / 10 }
	c := &chart{}
	for _, s := range samples {
		c.PeakReplicas = max(c.PeakReplicas, s.Replicas, s.Ready)
		if s.Demand != nil {
			c.PeakDemand = max(c.PeakDemand, *s.Demand)
		}
	}
	replicaY, demandY := c.addPanel(replicasTop, float64(c.PeakReplicas)), c.addPanel(demandTop, c.PeakDemand)

	var replicas, ready, demand steps
	ready.to(plotLeft, replicaY(0))
	for _, s := range samples {
		at := x(s.Time.Sub(start).Seconds())
		replicas.to(at, replicaY(float64(s.Replicas)))
		ready.to(at, replicaY(float64(s.Ready)))
		if s.Demand == nil {
			demand.lift(at)
		} else {
			demand.to(at, demandY(*s.Demand))
		}
	}
	ready.to(plotRight, replicaY(0))
	c.Replicas, c.Ready, c.Demand = replicas.end(), ready.end(), demand.end()

	step := roundStep(span / 8)
	for i := 0.0; i*step <= span; i++ {
		c.Times = append(c.Times, tick{x(i * step), demandTop + panelHeight + labelsDrop, fmt.Sprintf("%.6g s", i*step)})
	}
	return c
}

// addPanel draws a panel's rules and returns its scale.
func (c *chart) addPanel(top, peak float64) func(float64) float64 {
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

func (s *steps) end() string {
	s.lift(plotRight)
	return s.path.String()
}

// bar is a phase of the waterfall, placed in percent of the whole cold start.
type bar struct {
	Phase
	Left, Width string
}

func newWaterfall(phases []Phase) []bar {
	total := Seconds(0.001)
	for _, phase := range phases {
		total = max(total, phase.Start+phase.Duration)
	}
	percent := func(s Seconds) string { return fmt.Sprintf("%.2f%%", float64(100*max(s, 0)/total)) }
	var bars []bar
	for _, phase := range phases {
		bars = append(bars, bar{phase, percent(phase.Start), percent(phase.Duration)})
	}
	return bars
}
