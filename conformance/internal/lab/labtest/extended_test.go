//go:build lab

package labtest

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/assay-project/assay/reports"
)

func TestExtendedChecks(t *testing.T) {
	run, dir := startRun(t, "--level=scale-to-zero", "--device=ascend-310p-pro", "--extended")
	run.until("")
	_ = run.cmd.Wait()
	report := verified(t, dir)
	wantTopLevel(t, report, 2)
	extended := slices.DeleteFunc(report.Checks, func(c reports.Check) bool { return c.ID.Core() })
	if len(extended) != 16 {
		t.Errorf("%d extended checks, want 16", len(extended))
	}
	for _, check := range extended {
		// How soon the pods go depends on the machine's load. BenchmarkColdStartAndRelease holds that target.
		late := check.ID == "extended.prompt-release" && strings.Contains(check.Message, "the pods were gone")
		if check.Status != reports.StatusPassed && !late {
			t.Errorf("%s: %s: %s", check.ID, check.Status, check.Message)
		}
	}
	// The authentication check's keys are 26 characters of base32.
	key := regexp.MustCompile(`\b[A-Z2-7]{26}\b`)
	must(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if text, _ := os.ReadFile(path); key.Match(text) && entry.Name() != reports.AttestationFile {
			t.Errorf("%s holds a bearer key", path)
		}
		return err
	}))
}
