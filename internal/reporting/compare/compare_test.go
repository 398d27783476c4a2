package compare

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/assay-project/assay/internal/reporting/sample"
	"github.com/assay-project/assay/reports"
)

func TestDiffShowsExactlyWhatChanged(t *testing.T) {
	before, after := sample.Hardware(), sample.Hardware()
	after.Baseline[0].Value, after.Images[0].Digest, after.Timings[1].Duration = "25.0", sample.Digest("d"), 7.5
	after.Baseline = append(after.Baseline, reports.Known("host", "kernel", "6.8", "node"))
	after.Timings = after.Timings[:2]
	after.Record(reports.Check{ID: reports.CheckScaleDrain, Status: reports.StatusFailed})
	slices.Reverse(after.Baseline)
	before.Claim, after.Claim = reports.ComputeClaim(before), reports.ComputeClaim(after)

	diff := NewDiff(before, after)
	want := &Diff{
		BeforeStack: before.Stack(), AfterStack: after.Stack(),
		Notes: []string{"Both ran with assay v1.2.0."},
		Stack: []Change{
			{"driver/version", "24.10", "25.0"},
			{"digest operator", sample.Digest("a") + " linux/arm64", sample.Digest("d") + " linux/arm64"},
			{"host/kernel", "", "6.8"},
		},
		Results: []Change{
			{"passed", "true", "false"}, {"claim.level", "scale-to-zero-verified", "integrated"},
			{"claim.endToEnd", "true", "false"}, {"scale.drain", "passed", "failed"},
		},
		Timings: []TimingChange{{"cold start", new(reports.Seconds(5)), new(reports.Seconds(7.5))}, {"scale-down", new(reports.Seconds(14)), nil}},
	}
	if !reflect.DeepEqual(diff, want) {
		t.Errorf("got  %+v\nwant %+v", diff, want)
	}
	var out strings.Builder
	sample.Must(t, diff.WriteText(&out))
	sample.Must(t, NewDiff(before, before).WriteText(&out))
	if !strings.Contains(out.String(), "+2.50 s (+50%)") || strings.Count(out.String(), "no change") != 3 {
		t.Error(out.String())
	}
}

func TestDiffKeepsHostileTextAsText(t *testing.T) {
	diff := NewDiff(sample.Simulated(), sample.WithHostileText())
	var terminal, markdown strings.Builder
	sample.Must(t, diff.WriteText(&terminal))
	sample.Must(t, diff.WriteMarkdown(&markdown))
	if !strings.HasPrefix(terminal.String(), "Before: SIMULATED") || strings.Contains(terminal.String(), "\x1b") ||
		strings.Contains(markdown.String(), "a|b") || !strings.Contains(markdown.String(), `a\|b`) {
		t.Error(terminal.String(), markdown.String())
	}
}

func TestMatrixHasOneRowPerAuthenticReport(t *testing.T) {
	key := sample.Key(t)
	simulated, failed, injected := sample.Simulated(), sample.Hardware(), sample.Simulated()
	simulated.Run.Ended = simulated.Run.Ended.Add(time.Hour)
	failed.Device, failed.Run.Interrupted = "nvidia-a10", true
	injected.Run.InjectedFaults = []string{"abort"}
	stranger := sample.Folder(t, sample.Hardware(), sample.Key(t))
	matrix, err := NewMatrix([]string{
		sample.Folder(t, failed, key), sample.Folder(t, simulated, key), stranger,
		sample.Folder(t, injected, key), sample.Folder(t, sample.Hardware(), key),
	}, key.Public())
	sample.Must(t, err)
	if len(matrix.Rows) != 3 || len(matrix.LeftOut) != 2 || matrix.LeftOut[0].Report != stranger {
		t.Fatalf("got %+v", matrix)
	}
	var out strings.Builder
	sample.Must(t, matrix.WriteMarkdown(&out))
	rest := strings.Join(strings.Fields(out.String()), " ")
	for _, want := range []string{
		"SIMULATED",
		"| ascend-910b3 | assay v1.2.0 | hardware | scale-to-zero-verified | yes | yes |",
		"| ascend-910b3 | assay v1.2.0 | simulated | scale-to-zero-verified | yes | no |",
		"| nvidia-a10 | assay v1.2.0 | hardware | integrated (FAILED: the run was interrupted) |",
		"not signed by the key", "faults were injected",
	} {
		var found bool
		if _, rest, found = strings.Cut(rest, want); !found {
			t.Fatalf("%q is missing or out of order in\n%s", want, out.String())
		}
	}
}

const (
	version1Hardware = "../../../reports/testdata/v1-hardware/report"
	version1Key      = "../../../reports/testdata/v1-hardware/assay.pub"
)

func TestMatrixSetsVersion1HardwareApart(t *testing.T) {
	oldKey, err := reports.LoadPublicKey(version1Key)
	sample.Must(t, err)
	key := sample.Key(t)
	matrix, err := NewMatrix([]string{version1Hardware, sample.Folder(t, sample.Hardware(), key)}, oldKey, key.Public())
	sample.Must(t, err)
	if len(matrix.Rows) != 2 || matrix.Rows[1].Report != version1Hardware || !matrix.Rows[1].Claim.Hardware {
		t.Fatalf("want the version-1 report last, as hardware: %+v", matrix)
	}
	for i, row := range matrix.Rows {
		one := &Matrix{Rows: []MatrixRow{row}}
		var terminal, markdown strings.Builder
		sample.Must(t, one.WriteText(&terminal))
		sample.Must(t, one.WriteMarkdown(&markdown))
		data, err := json.Marshal(one)
		sample.Must(t, err)
		for _, output := range []string{terminal.String(), markdown.String(), string(data)} {
			if strings.Contains(output, "not shown on the device") != (i == 1) {
				t.Errorf("only version 1 should have the remark; row %d:\n%s", i, output)
			}
		}
	}
}

func TestDiffShowsTheSchemaVersionAndTheDeviceProof(t *testing.T) {
	before, err := reports.ReadUnverified(version1Hardware)
	sample.Must(t, err)
	after := sample.Hardware()
	after.Claim = reports.ComputeClaim(after)
	diff := NewDiff(before, after)
	for _, want := range []Change{{"schema version", "1", "3"}, {"claim.deviceProof", "", "counters"}} {
		if !slices.Contains(diff.Results, want) {
			t.Errorf("%+v is missing from %+v", want, diff.Results)
		}
	}
}

func TestMatrixNamesAScalerModeOnceAndOnlyIfItWasUsed(t *testing.T) {
	key, used, configured := sample.Key(t), sample.Hardware(), sample.Hardware()
	used.Observations.Integrations = []reports.Integration{{Kind: "scaler", Name: "external-push", Used: true}}
	configured.RequestedLevel = reports.LevelRuntime
	for r, want := range map[*reports.Report]int{used: 1, configured: 0} {
		matrix, err := NewMatrix([]string{sample.Folder(t, r, key)}, key.Public())
		sample.Must(t, err)
		var out strings.Builder
		sample.Must(t, matrix.WriteMarkdown(&out))
		if strings.Count(out.String(), "external-push") != want {
			t.Errorf("want the mode %d times in\n%s", want, out.String())
		}
	}
}

func TestMatrixTellsAnOpenDeviceFileFromVersion1(t *testing.T) {
	first := &reports.Report{SchemaVersion: 1, Claim: reports.Claim{Hardware: true}}
	second := &reports.Report{SchemaVersion: 2, Claim: reports.Claim{Hardware: true, DeviceProof: "open-files"}}
	var matrix Matrix
	for _, r := range []*reports.Report{first, second} {
		matrix.Rows = append(matrix.Rows, newMatrixRow(&reports.Verified{Report: r}))
	}
	var out strings.Builder
	sample.Must(t, matrix.WriteMarkdown(&out))
	for _, want := range []string{"(version 1)", "(no load seen)", first.HardwareRemark(), second.HardwareRemark()} {
		if strings.Count(out.String(), want) != 1 {
			t.Errorf("want %q once in\n%s", want, out.String())
		}
	}
}
