package reports_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/assay-project/assay/internal/reporting/sample"
	"github.com/assay-project/assay/reports"
	"github.com/assay-project/assay/reports/view"
)

func TestTheClaimCountsOnlyDevicesThatEveryEngineWorkedOn(t *testing.T) {
	idleOn := func(engine, device string) func(*observations) {
		return serving(engine, func(r *reading) {
			if r.Device == device {
				load(0)(r)
			}
		})
	}
	runtimeOn := func(devices ...string) func(*observations) {
		return func(o *observations) { o.DeviceUses[0].Devices = devices }
	}
	simulated := func(o *observations) { o.Simulated = true }
	for name, c := range map[string]struct {
		change func(*observations)
		want   int
	}{
		"work on both":                     {func(*observations) {}, 2},
		"simulated":                        {simulated, 2},
		"a replica leaves one idle":        {idleOn("qwen-1", "3b"), 0},
		"a simulated one does":             {both(simulated, idleOn("qwen-1", "3b")), 0},
		"the first engine leaves one idle": {idleOn("engine", "4b"), 0},
		"one engine has one device":        {runtimeOn("4"), 1},
		"one device is named twice":        {runtimeOn("4", "4"), 1},
		"a replica hides its idle device":  {func(o *observations) { o.DeviceUses[2].Devices = []string{"3"} }, 0},
		"a replica was not examined":       {func(o *observations) { o.DeviceUses = slices.Delete(o.DeviceUses, 2, 3) }, 0},
		"both files are open":              {lastReplicaBy(reports.MethodOpenFiles, "/dev/a", "/dev/b"), 2},
		"one file is open":                 {lastReplicaBy(reports.MethodOpenFiles, "/dev/a", "/dev/a"), 1},
		"nothing is shown":                 {lastReplicaBy(reports.MethodNone), 0},
		"a CPU engine holds them in a lab": {both(simulated, lastReplicaBy(reports.MethodNone)), 2},
	} {
		r := inVersion2(sample.Spanning)()
		c.change(&r.Observations)
		if got := reports.ComputeClaim(r).DevicesPerReplica; got != c.want {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
		r.SchemaVersion = 3
		if r.Observations.DeviceUses[2].Method == reports.MethodOpenFiles {
			c.want = 0
		}
		if got := reports.ComputeClaim(r).DevicesPerReplica; got != c.want {
			t.Errorf("%s, in version 3: got %d, want %d", name, got, c.want)
		}
	}
}

func TestOtherRunsDoNotClaimSeveralDevices(t *testing.T) {
	failed, released := sample.Spanning(), sample.Spanning()
	failed.Record(reports.Check{ID: reports.CheckRuntimeServes, Status: reports.StatusFailed})
	released.SchemaVersion = 1
	for name, r := range map[string]*reports.Report{
		"failed": failed, "version 1": released, "endpoint": sample.Endpoint(),
	} {
		if got := reports.ComputeClaim(r).DevicesPerReplica; got != 0 {
			t.Errorf("%s: got %d, want none", name, got)
		}
	}
	if got := reports.ComputeClaim(sample.Hardware()).DevicesPerReplica; got != 1 {
		t.Errorf("a run on single devices claims %d", got)
	}
}

func TestTheSummarySaysThatAModelSpansDevices(t *testing.T) {
	r := sample.Spanning()
	r.Claim = reports.ComputeClaim(r)
	var summary strings.Builder
	sample.Must(t, view.WriteSummary(&summary, r, ""))
	if !strings.Contains(summary.String(), "Devices per replica: 2") {
		t.Errorf("the summary does not count the devices:\n%s", &summary)
	}
}
