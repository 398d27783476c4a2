package view_test

import (
	"strings"
	"testing"

	"github.com/assay-project/assay/reports"
	"github.com/assay-project/assay/reports/view"
)

func TestARunThatCouldNotStartGivesOnlyItsReason(t *testing.T) {
	r := reports.New("device", reports.LevelScaleToZero)
	r.Run.Error = "KEDA is not installed"
	var out strings.Builder
	err := view.WriteSummary(&out, r, "")
	if err != nil || !strings.Contains(out.String(), r.Run.Error) || strings.Contains(out.String(), "not-run") {
		t.Errorf("%v:\n%s", err, &out)
	}
}

func TestASummaryEndsWithTheFirstCause(t *testing.T) {
	r := reports.New("device", reports.LevelRuntime)
	r.Record(reports.Check{ID: reports.CheckRuntimeServes, Status: reports.StatusFailed, Message: "no answer"})
	r.Record(reports.Check{ID: reports.CheckRuntimeStreams, Status: reports.StatusError, Message: "no stream"})
	var out strings.Builder
	err := view.WriteSummary(&out, r, "")
	if err != nil || !strings.Contains(out.String(), "Fix first: runtime.serves: no answer\n") {
		t.Errorf("%v:\n%s", err, &out)
	}
}

func TestOnlyARunThatLeftChecksOutAndFailedNoneIsCalledPartial(t *testing.T) {
	for want, change := range map[string]func(*reports.Report){
		"PARTIAL: some checks of runtime were left out": func(*reports.Report) {},
		"FAILED: runtime on device; the claim is none\n" +
			"Because: the run was interrupted; 7 of the core checks did not run": func(r *reports.Report) {
			r.Run.Interrupted = true
		},
		"FAILED: runtime on device; the claim is none\nBecause: runtime.streams: error; 6 of": func(r *reports.Report) {
			r.Record(reports.Check{ID: reports.CheckRuntimeStreams, Status: reports.StatusError})
		},
	} {
		r := reports.New("device", reports.LevelRuntime)
		r.Record(reports.Check{ID: reports.CheckRuntimeServes, Status: reports.StatusPassed})
		change(r)
		r.Claim = reports.ComputeClaim(r)
		var out strings.Builder
		err := view.WriteSummary(&out, r, "")
		if err != nil || !strings.Contains(out.String(), want) || r.Passed() {
			t.Errorf("%v, want %q:\n%s", err, want, &out)
		}
	}
}
