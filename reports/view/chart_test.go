package view

import (
	"strings"
	"testing"
	"time"

	"github.com/assay-project/assay/reports"
)

func TestChartDrawsStepsAndLeavesAGapForUnknownDemand(t *testing.T) {
	at := func(seconds int64) time.Time { return time.Unix(seconds, 0) }
	c := newChart(reports.Observations{Timeline: []reports.Sample{
		{Time: at(0), Demand: new(0.0)},
		{Time: at(10), Replicas: 2, Ready: 1},
		{Time: at(20), Replicas: 2, Ready: 2, Demand: new(4.0)},
		{Time: at(90), Demand: new(0.0)},
	}})
	if want := "M40 132H140V28H940V132H940"; c.Replicas != want {
		t.Errorf("replicas: got %s, want %s", c.Replicas, want)
	}
	if want := "M40 280H140M240 176H940V280H940"; c.Demand != want {
		t.Errorf("demand: got %s, want %s", c.Demand, want)
	}
	if newChart(reports.Observations{Timeline: []reports.Sample{{Time: at(5)}, {Time: at(5)}}}) != nil {
		t.Error("a timeline of one instant has a chart")
	}
}

func TestChartPutsReadingsOnTheTimelinesAxisAndDrawsOnlyWhatWasRead(t *testing.T) {
	at := func(seconds int64) time.Time { return time.Unix(seconds, 0) }
	readings := []reports.DeviceReading{
		{Time: at(90), Moment: reports.MomentServing, Device: "b", MemoryUsedMiB: new(4096), LoadPercent: new(50.0)},
		{Time: at(0), Moment: reports.MomentIdle, Device: "a", MemoryUsedMiB: new(0)},
	}
	timeline := []reports.Sample{{Time: at(10)}, {Time: at(20)}}
	c := newChart(reports.Observations{Timeline: timeline, DeviceReadings: readings})
	if want := "M140 132H240"; c.Replicas != want || c.Ready != want {
		t.Errorf("got the replicas %s and the ready %s, want %s", c.Replicas, c.Ready, want)
	}
	memory, load := c.DevicePanels[0].Marks, c.DevicePanels[1].Marks
	if len(memory) != 2 || len(load) != 1 || memory[0].Colour == memory[1].Colour {
		t.Fatalf("got %+v", c.DevicePanels)
	}
	for want, got := range map[string]mark{"M940 324m": memory[0], "M40 428m": memory[1], "M940 524m": load[0]} {
		if !strings.HasPrefix(got.Path, want) {
			t.Errorf("%s is at %s, want %s", got.Title, got.Path, want)
		}
	}
	alone := newChart(reports.Observations{DeviceReadings: readings[:1]})
	if got := alone.DevicePanels[0].Marks[0].Path; !strings.HasPrefix(got, "M40 28m") {
		t.Errorf("a single reading is at %s, want it at the start of the first panel", got)
	}
}
