package conformance

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/assay-project/assay/conformance/internal/build"
	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/suites/extended"
	"github.com/assay-project/assay/reports"
)

// newReport starts the report: what is known before anything runs.
func (st *stage) newReport() *reports.Report {
	report := reports.New(st.declared.Name, st.level)
	report.Run = reports.Run{
		ID: strings.ToLower(rand.Text()[:8]), AssayVersion: build.Version(), Implementation: st.operator().Name,
		ScalerMode: string(harness.MainManifests(st.declared).Scaling().ScalerMode),
		Started:    time.Now(), Command: st.command(),
	}
	if st.fault.Name != "" {
		report.Run.InjectedFaults = []string{st.fault.Name}
	}
	if st.Extended {
		for _, check := range extended.Suite.Checks {
			report.Record(reports.Check{ID: check.ID, Status: reports.StatusNotRun})
		}
	}
	report.Workarounds = append(report.Workarounds, st.Workarounds...)
	report.Observations.Simulated = st.simulated
	report.Observations.PrewarmEnabled = st.declared.Service.Spec.Cache.Prewarm
	return report
}

func reportDir(out string, report *reports.Report) (string, error) {
	if out == "" {
		out = filepath.Join("assay-reports", fmt.Sprintf("%s-%s-%s", report.Device, report.Run.Started.UTC().Format("20060102-150405"), report.Run.ID))
	}
	if entries, _ := os.ReadDir(out); len(entries) > 0 {
		return "", fmt.Errorf("the folder %s is not empty, and a report never mixes with other files; choose another -out, or remove it", out)
	}
	if err := os.MkdirAll(out, 0o755); err != nil {
		return "", err
	}
	return filepath.Abs(out)
}
