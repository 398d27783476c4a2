package reports_test

import (
	"strings"
	"testing"

	"github.com/assay-project/assay/reports"
)

func TestARunThatCouldNotStartGivesOnlyItsReason(t *testing.T) {
	r := reports.New("device", reports.LevelScaleToZero)
	r.Run.Error = "KEDA is not installed"
	var out strings.Builder
	if err := reports.WriteSummary(&out, r); err != nil || !strings.Contains(out.String(), r.Run.Error) || strings.Contains(out.String(), "not-run") {
		t.Errorf("%v:\n%s", err, &out)
	}
}

func TestASummaryEndsWithTheFirstCause(t *testing.T) {
	r := reports.New("device", reports.LevelRuntime)
	r.Record(reports.Check{ID: reports.CheckRuntimeServes, Status: reports.StatusFailed, Message: "no answer"})
	r.Record(reports.Check{ID: reports.CheckRuntimeStreams, Status: reports.StatusError, Message: "no stream"})
	var out strings.Builder
	if err := reports.WriteSummary(&out, r); err != nil || !strings.Contains(out.String(), "Mend first: runtime.serves: no answer\n") {
		t.Errorf("%v:\n%s", err, &out)
	}
}
