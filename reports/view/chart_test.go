package view

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/assay-project/assay/reports"
)

func chartOf(seen reports.Observations) *chart { return newChart(&reports.Report{Observations: seen}) }

func TestChartDrawsStepsAndLeavesAGapForUnknownDemand(t *testing.T) {
	at := func(seconds int64) time.Time { return time.Unix(seconds, 0) }
	c := chartOf(reports.Observations{Timeline: []reports.Sample{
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
	if chartOf(reports.Observations{Timeline: []reports.Sample{{Time: at(5)}, {Time: at(5)}}}) != nil {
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
	c := chartOf(reports.Observations{Timeline: timeline, DeviceReadings: readings})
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
	alone := chartOf(reports.Observations{DeviceReadings: readings[:1]})
	if got := alone.DevicePanels[0].Marks[0].Path; !strings.HasPrefix(got, "M40 28m") {
		t.Errorf("a single reading is at %s, want it at the start of the first panel", got)
	}
}

// wokenAgain is a run whose service is at zero from 60 s, and is woken by a check that follows the release.
func wokenAgain() *reports.Report {
	r := &reports.Report{Claim: reports.Claim{Lifecycle: []int{0, 1, 2, 0}}}
	for _, s := range [][2]int{{0, 0}, {12, 1}, {25, 2}, {60, 0}, {91, 1}, {180, 1}} {
		sample := reports.Sample{Time: time.Unix(int64(s[0]), 0), Replicas: s[1]}
		r.Observations.Timeline = append(r.Observations.Timeline, sample)
	}
	start := time.Unix(0, 0)
	for i, id := range []reports.CheckID{"scale.idle", "scale.cold", "scale.out", "scale.release", "extended.late"} {
		took := []reports.Seconds{10, 10, 20, 50, 90}[i]
		r.Record(reports.Check{ID: id, Status: reports.StatusPassed, Started: start, Duration: took})
		start = ended(r.Check(id))
	}
	return r
}

func TestChartEndsAtTheZeroThatTheClaimNames(t *testing.T) {
	c := newChart(wokenAgain())
	if want := "M40 132H160V80H290V28H640V132H940"; c.Replicas != want || !c.EndsEarly {
		t.Errorf("got the replicas %s, want %s and a note that the run went on", c.Replicas, want)
	}
	want := []stage{
		{140, 132, "rests", true}, {240, 80, "wakes", false}, {440, 28, "scales out", false},
		{940, 132, "returns to zero", true},
	}
	if !slices.Equal(c.Lifecycle, want) {
		t.Errorf("got the life cycle %v, want %v", c.Lifecycle, want)
	}
	if len(c.Checks) != 4 || c.Checks[3].X != 440 || c.Checks[3].Width != 500 {
		t.Errorf("want four checks, with scale.release from 440 to 940: %+v", c.Checks)
	}
}

func TestChartDrawsNoZeroThatWasNotSampled(t *testing.T) {
	r := wokenAgain()
	r.Observations.Timeline = slices.Delete(r.Observations.Timeline, 3, 4)
	if c := newChart(r); c.EndsEarly || !strings.HasSuffix(c.Replicas, "V80H940") {
		t.Errorf("got the replicas %s, want all of them", c.Replicas)
	}
}

func TestChartNeverCutsOffAFailure(t *testing.T) {
	r := wokenAgain()
	r.Checks[4].Status = reports.StatusFailed
	c := newChart(r)
	last := c.Checks[len(c.Checks)-1]
	if c.EndsEarly || last.Label != "extended.late failed" || last.X != 490 || last.Width != 450 {
		t.Errorf("the last check on the chart is %+v", last)
	}
	if c.Checks[0].Y == c.Checks[1].Y {
		t.Error("the label of scale.idle runs into that of scale.cold")
	}
}

func TestOneDevicesMarkDoesNotHideAnothers(t *testing.T) {
	var readings []reports.DeviceReading
	for _, device := range []string{"a", "b", "a"} {
		readings = append(readings, reports.DeviceReading{Device: device, MemoryUsedMiB: new(0)})
	}
	var places []string
	for _, mark := range chartOf(reports.Observations{DeviceReadings: readings}).DevicePanels[0].Marks {
		places = append(places, mark.Path)
	}
	if want := []string{"M40 132", "M48 132", "M40 132"}; !slices.Equal(places, want) {
		t.Errorf("the marks are at %v, want %v", places, want)
	}
}
