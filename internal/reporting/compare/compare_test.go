package compare

import (
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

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
		Timings: []TimingChange{
			{"cold start", new(reports.Seconds(5)), new(reports.Seconds(7.5))}, {"scale-down", new(reports.Seconds(14)), nil},
		},
	}
	if !reflect.DeepEqual(diff, want) {
		t.Errorf("got  %+v\nwant %+v", diff, want)
	}
	var out strings.Builder
	sample.Must(t, diff.WriteText(&out))
	sample.Must(t, NewDiff(before, before).WriteText(&out))
	if !strings.Contains(out.String(), "slower: +2.50 s (+50%)") || strings.Count(out.String(), "no change") != 3 {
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

const version1Hardware = "../../../reports/testdata/v1-hardware/report"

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

func TestDiffNamesTheValuesBehindAChangedProfile(t *testing.T) {
	before, after, from, to := sample.Hardware(), sample.Hardware(), t.TempDir(), t.TempDir()
	after.Baseline = append(after.Baseline, reports.Known("accelerator", "profile digest", sample.Digest("e"), "a test"))
	sample.Write(t, filepath.Join(from, profileFiles[0]), "limits: {ready: 5m}\nkey: REDACTED-1a2b3c4d")
	sample.Write(t, filepath.Join(to, profileFiles[0]), "limits: {ready: 9m}\nkey: REDACTED-99999999")
	sample.Write(t, filepath.Join(from, profileFiles[1]), "spec: {args: [a]}")
	sample.Write(t, filepath.Join(to, profileFiles[1]), "spec: {args: [a, b]}")
	sample.Write(t, filepath.Join(from, profileFiles[2]), "[malformed")
	sample.Write(t, filepath.Join(to, profileFiles[2]), "spec: {}\nkind: x")

	diff := NewDiff(before, after)
	diff.ExplainProfile(from, to)
	want := []Change{{"profile.yaml: limits.ready", "5m", "9m"}, {"runtime.yaml: spec.args[1]", "", "b"}}
	if !slices.Equal(diff.Profile, want) {
		t.Errorf("got %v, want %v", diff.Profile, want)
	}
	var out strings.Builder
	sample.Must(t, diff.WriteMarkdown(&out))
	unexplained := NewDiff(before, after)
	unexplained.ExplainProfile(from, t.TempDir())
	sample.Must(t, unexplained.WriteMarkdown(&out))
	wantRows(t, out.String(), "| profile.yaml: limits.ready | 5m | 9m |", "a report's evidence lacks")
}
