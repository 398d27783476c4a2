package suites_test

import (
	"testing"

	"github.com/assay-project/assay/conformance/internal/suites"
	"github.com/assay-project/assay/reports"
)

func TestEveryBuiltInCheckHasALikelyCause(t *testing.T) {
	for _, check := range suites.All {
		report := reports.Report{Checks: []reports.Check{{ID: check.ID, Status: reports.StatusFailed}}}
		if report.Diagnoses()[0].Cause == "" {
			t.Errorf("%s has no likely cause; add one to reports/internal/cause/usual.go", check.ID)
		}
	}
}
