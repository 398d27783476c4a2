package reports_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/assay-project/assay/internal/reporting/sample"
	"github.com/assay-project/assay/reports"
	"github.com/assay-project/assay/reports/view"
)

func TestASignatureDoesNotExcuseAForgedOrMalformedDeviceProof(t *testing.T) {
	key := sample.Key(t)
	for _, c := range []struct {
		forge  func(*observations)
		reason string
	}{
		{serving("engine", load(0)), "its results earn"},
		{func(o *observations) { o.DeviceUses, o.DeviceReadings = nil, nil }, "its results earn"},
		{lastReplicaBy(reports.MethodOpenFiles, "/dev/davinci3"), "its results earn"},
		{lastReplicaBy("trust"), `the method "trust"`},
		{serving("engine", func(r *reading) { r.Moment = "busy" }), `the moment "busy"`},
		{serving("engine", memory(-1)), "-1 MiB"},
		{serving("engine", load(-1)), "expected 0 to 100"},
		{serving("engine", load(100.5)), "expected 0 to 100"},
		{func(o *observations) { o.DeviceUses = slices.Repeat(o.DeviceUses[:1], 1025) }, "1025 device uses"},
		{func(o *observations) { o.DeviceUses[0].Devices = slices.Repeat([]string{"4"}, 1025) }, "1025 devices"},
		{func(o *observations) { o.DeviceReadings = slices.Repeat(o.DeviceReadings, 1819) }, "20009 device readings"},
	} {
		r := sample.Hardware()
		dir := sample.Folder(t, r, key)
		c.forge(&r.Observations)
		sample.Must(t, reports.Seal(dir, r, key))
		t.Run(c.reason, func(t *testing.T) { wantRefused(t, dir, key, c.reason) })
	}
}

func TestAVersion1ReportMayNotHaveTheFieldsOfVersion2(t *testing.T) {
	dir, stored := t.TempDir(), sample.Read(t, hardwareFixture, reports.ReportFile)
	for _, c := range []struct{ object, field string }{
		{`"claim": {`, `"deviceProof": "counters",`},
		{`"claim": {`, `"deviceProof": "",`},
		{`"observations": {`, `"deviceUses": [],`},
		{`"observations": {`, `"deviceReadings": null,`},
		{`"schemaVersion": 1,`, `"measurements": [],`},
	} {
		sample.Write(t, filepath.Join(dir, reports.ReportFile), strings.Replace(stored, c.object, c.object+c.field, 1))
		_, err := reports.ReadUnverified(dir)
		sample.WantError(t, err, "need schemaVersion 2")
	}
}

func TestVersion1HardwareStillVerifiesWithARemark(t *testing.T) {
	key, err := reports.LoadPublicKey(hardwareFixtureKey)
	sample.Must(t, err)
	r, err := reports.Verify(hardwareFixture, key)
	sample.Must(t, err)
	got := describe(r.Claim)
	if got != "scale-to-zero-verified hardware endToEnd multiReplica multiDevice" || r.Claim.DeviceProof != "" {
		t.Errorf("got %+v", r.Claim)
	}
	var summary strings.Builder
	sample.Must(t, view.WriteSummary(&summary, r.Report, ""))
	if !strings.Contains(r.Warning(), "not shown on the device") || !strings.HasPrefix(summary.String(), r.Warning()) {
		t.Errorf("the remark is not first in\n%s", &summary)
	}
}

// Comparing each of these devices with each reading would take minutes.
func TestTheLargestDeviceProofIsJudgedQuickly(t *testing.T) {
	r := sample.Endpoint()
	seen := &r.Observations
	seen.DeviceUses[0].Devices = append(slices.Repeat([]string{"0"}, reports.MaxDevicesInUse-1), "1")
	seen.DeviceUses = slices.Repeat(seen.DeviceUses, reports.MaxDeviceUses)
	seen.DeviceReadings = slices.Repeat(seen.DeviceReadings, reports.MaxDeviceReadings/len(seen.DeviceReadings))
	judged := make(chan reports.Claim, 1)
	go func() { judged <- reports.ComputeClaim(r) }()
	select {
	case claim := <-judged:
		if claim.DeviceProof != reports.MethodLoad {
			t.Errorf("got %+v", claim)
		}
	case <-time.After(20 * time.Second):
		t.Error("no claim after 20 s")
	}
}
