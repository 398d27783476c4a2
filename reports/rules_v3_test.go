package reports_test

import (
	"slices"
	"testing"

	"github.com/assay-project/assay/internal/reporting/sample"
	"github.com/assay-project/assay/reports"
)

func TestHardwareNeedsLoadFromEveryEngine(t *testing.T) {
	wantProofs(t, sample.Hardware, map[string]proofCase{
		"an open file alone":          {lastReplicaBy(reports.MethodOpenFiles, "/dev/davinci3"), ""},
		"a backend on the CPU":        {serving("backend", load(0)), ""},
		"a backend that was not read": {withoutUseOf(reports.CheckIntegratedOnDevice), ""},
	})
}

func TestTheBackendIsAskedForOnlyFromTheIntegratedLevelUp(t *testing.T) {
	r := sample.Hardware()
	r.RequestedLevel = reports.LevelRuntime
	withoutUseOf(reports.CheckIntegratedOnDevice)(&r.Observations)
	if got := describe(reports.ComputeClaim(r)); got != "runtime-tested hardware" {
		t.Errorf("got %q", got)
	}
}

// withoutMemoryCounter is the cluster sample on devices that give only their load.
func withoutMemoryCounter() *reports.Report {
	r := sample.Hardware()
	seen := &r.Observations
	seen.DeviceReadings = slices.Repeat(seen.DeviceReadings, 3)
	for i := range seen.DeviceReadings {
		seen.DeviceReadings[i].MemoryUsedMiB = nil
	}
	serving("qwen-1", load(55))(seen)
	for i := range seen.DeviceUses {
		seen.DeviceUses[i].Method = reports.MethodLoad
	}
	return r
}

func TestADeviceWithNoMemoryCounterIsShownByItsLoad(t *testing.T) {
	loadOnly := func(moment reports.Moment, engine string, percent float64, count int) func(*observations) {
		added := sample.Reading(50, moment, engine, "3", 0, percent)
		added.MemoryUsedMiB = nil
		return with(slices.Repeat([]reading{added}, count)...)
	}
	wantProofs(t, withoutMemoryCounter, map[string]proofCase{
		"load follows each engine":     {func(*observations) {}, reports.MethodLoad},
		"no load":                      {serving("backend", load(0)), ""},
		"load in just over half":       {loadOnly(reports.MomentServing, "qwen-1", 0, 5), reports.MethodLoad},
		"load in half of the readings": {loadOnly(reports.MomentServing, "qwen-1", 0, 6), ""},
		"load while idle":              {loadOnly(reports.MomentIdle, "", 5, 1), ""},
		"no idle reading":              {without(reports.MomentIdle, "3", "4"), ""},
		"the sibling's idle reading":   {without(reports.MomentIdle, "3"), reports.MethodLoad},
		"it has a memory counter":      {serving("qwen-1", memory(59000)), ""},
		"it had one while idle":        {with(sample.Reading(2, reports.MomentIdle, "", "3", 2900, 0)), ""},
		"one of two devices idle":      {func(o *observations) { o.DeviceUses[2].Devices = []string{"3", "5"} }, ""},
		"two replicas on one device": {both(
			serving("qwen-1", func(r *reading) { r.Device = "4" }),
			func(o *observations) { o.DeviceUses[2].Devices = []string{"4"} },
		), ""},
	})
	if got := reports.ComputeClaim(withoutMemoryCounter()).DevicesPerReplica; got != 1 {
		t.Errorf("the claim has %d devices for each replica", got)
	}

	noMemory := func(o *observations) {
		for i := range o.DeviceReadings {
			o.DeviceReadings[i].MemoryUsedMiB = nil
		}
	}
	wantProofs(t, sample.Endpoint, map[string]proofCase{"at an endpoint": {noMemory, reports.MethodLoad}})
	wantProofs(t, inVersion2(sample.Endpoint), map[string]proofCase{"in version 2": {noMemory, ""}})
}

func TestNoRunPassesInWhichAnyCheckWentWrong(t *testing.T) {
	for status, passes := range map[reports.Status]bool{
		reports.StatusFailed: false, reports.StatusError: false,
		reports.StatusPassed: true, reports.StatusSkipped: true, reports.StatusNotApplicable: true,
	} {
		for _, id := range []reports.CheckID{"extended.accuracy", "acme.ecc"} {
			r := sample.Hardware()
			r.Record(reports.Check{ID: id, Status: status})
			if r.Passed() != passes || (len(r.Shortfalls()) == 0) != passes || !reports.ComputeClaim(r).EndToEnd {
				t.Errorf("with %s %s, passed is %t, and the shortfalls are %q", id, status, r.Passed(), r.Shortfalls())
			}
		}
	}
}
