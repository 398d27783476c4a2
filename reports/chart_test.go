package reports

import (
	"testing"
	"time"
)

func TestChartDrawsStepsAndLeavesAGapForUnknownDemand(t *testing.T) {
	at := func(seconds int64) time.Time { return time.Unix(seconds, 0) }
	c := newChart([]Sample{
		{Time: at(0), Demand: new(0.0)},
		{Time: at(10), Replicas: 2, Ready: 1},
		{Time: at(20), Replicas: 2, Ready: 2, Demand: new(4.0)},
		{Time: at(90), Demand: new(0.0)},
	})
	if want := "M40 132H140V28H940V132H940"; c.Replicas != want {
		t.Errorf("replicas: got %s, want %s", c.Replicas, want)
	}
	if want := "M40 280H140M240 176H940V280H940"; c.Demand != want {
		t.Errorf("demand: got %s, want %s", c.Demand, want)
	}
	if newChart([]Sample{{Time: at(5)}, {Time: at(5)}}) != nil {
		t.Error("a timeline of one instant has a chart")
	}
}
