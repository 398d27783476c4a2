package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/assay-project/assay/internal/reporting/sample"
	"github.com/assay-project/assay/reports"
	"github.com/assay-project/assay/reports/view"
)

func TestEveryViewGivesTheSameOutcome(t *testing.T) {
	type R = reports.Report
	set := func(id reports.CheckID, status reports.Status) func(*R) {
		return func(r *R) { r.Record(reports.Check{ID: id, Status: status, Message: "made up"}) }
	}
	const accuracy, drain = "extended.accuracy", reports.CheckScaleDrain
	key := sample.Key(t)
	public, policy := key.PublicPath(), writePolicy(t, key.PublicPath(), "rendering")
	for _, c := range []struct {
		name           string
		change         func(*R)
		outcome, cause string
	}{
		{"passed", set(accuracy, reports.StatusPassed), "PASSED", "scale-to-zero-verified"},
		{"failed core", set(drain, reports.StatusFailed), "FAILED", "scale.drain failed"},
		{"failed extended", set(accuracy, reports.StatusFailed), "FAILED", "extended.accuracy failed"},
		{"errored extended", set(accuracy, reports.StatusError), "FAILED", "extended.accuracy could not observe"},
		{"interrupted", func(r *R) { r.Run.Interrupted = true }, "FAILED", "the run was interrupted"},
		{"clean-up failed", func(r *R) { r.Run.Error = "the clean-up failed" }, "FAILED", "the clean-up failed"},
		{"partial", set(drain, reports.StatusNotRun), "PARTIAL", "were left out"},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := sample.Hardware()
			c.change(r)
			dir := sample.Folder(t, r, key)
			passed, code := c.outcome == "PASSED", 1
			if passed {
				code = 0
			}
			if r.Passed() != passed {
				t.Fatalf("Passed is %t", r.Passed())
			}

			var summary strings.Builder // this is what a run prints
			orFatal(t, view.WriteSummary(&summary, r, dir))
			junit, page := sample.Read(t, dir, reports.JUnitFile), sample.Read(t, dir, reports.HTMLFile)
			markdown := sample.Read(t, dir, reports.MarkdownFile)
			views := map[string]string{"run": summary.String(), "JUnit": junit, "page": page, "Markdown": markdown}
			for name, view := range views {
				for _, word := range []string{"PASSED", "PARTIAL", "FAILED"} {
					if strings.Contains(view, word) != (word == c.outcome) {
						t.Errorf("%s should say %s alone, and is wrong about %s", name, c.outcome, word)
					}
				}
			}
			if !strings.Contains(page, `class="verdict `+strings.ToLower(c.outcome)) {
				t.Error("the page has the wrong colour")
			}
			if green := strings.Contains(junit, `failures="0" errors="0"`); green != passed {
				t.Errorf("JUnit is green: %t", green)
			}

			outcome := `"outcome": "` + c.outcome + `"`
			wantExit(t, []string{"verify", dir, "--key", public}, code, c.outcome+": ")
			wantExit(t, []string{"verify", dir, "--key", public, "--json"}, code, outcome, c.cause)
			wantExit(t, []string{"gate", dir, "--policy", policy, "--json"}, code, outcome, c.cause)
			wantExit(t, []string{"matrix", dir, "--key", public, "--json"}, 0, outcome)
			matrix := outputOf(t, "matrix", dir, "--key", public, "--markdown", "--simulated")
			if !strings.Contains(matrix, c.cause) || !passed && !strings.Contains(matrix, c.outcome) {
				t.Errorf("the matrix should say %s and %q:\n%s", c.outcome, c.cause, matrix)
			}
		})
	}
}

func TestARunOfChosenChecksExitsZeroAndIsPartialEverywhere(t *testing.T) {
	dir, key := filepath.Join(t.TempDir(), "report"), filepath.Join(released, "keys/assay.key")
	public, err := filepath.Abs(filepath.Join(released, "keys/assay.pub"))
	orFatal(t, err)
	wantExit(t, []string{"run", "--device=ascend", "--only=rendering.probes", "--key", key, "--out", dir}, 0, "PARTIAL")
	wantExit(t, []string{"verify", dir, "--key", public}, 1, "authentic, but its run is PARTIAL")
	wantExit(t, []string{"matrix", dir, "--key", public}, 0, "PARTIAL")
	wantExit(t, []string{"gate", dir, "--policy", writePolicy(t, public, "rendering")}, 1, "PARTIAL")
}

// By the rules of version 2 this run passed, although extended.accuracy failed. Its hardware is made up.
func TestAStoredRunThatPassedWithAFailedCheckIsNamedAndRefused(t *testing.T) {
	const stored = "../../../reports/testdata/v2-inaccurate/"
	const excused = "by the rules of version 2, although extended.accuracy failed"
	key, err := filepath.Abs(stored + "assay.pub")
	orFatal(t, err)
	dir := stored + "report"
	wantExit(t, []string{"verify", dir, "--key", key}, 0, "PASSED: ", excused)
	wantExit(t, []string{"verify", dir, "--key", key, "--json"}, 0, excused)
	wantExit(t, []string{"matrix", dir, "--key", key, "--markdown"}, 0, excused)
	wantExit(t, []string{"gate", dir, "--policy", writePolicy(t, key, "runtime")}, 1,
		"(extended.accuracy failed in the run storedv2)")

	newer := t.TempDir()
	policy := writeRegressionPolicy(t, key, signColdStarts(t, newer, 1))
	wantExit(t, []string{"gate", newer, "--policy", policy, "--baseline", dir, "--json"}, 1, "cannot be a baseline")
}
