package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/assay-project/assay/reports"
	"github.com/assay-project/assay/reports/view"
)

const (
	storedReport    = "../../../reports/testdata/v1"
	storedReportKey = storedReport + ".pub"
)

// wantExit runs assay, and checks its exit code and that its output or error has each of the texts.
func wantExit(t *testing.T, args []string, code int, texts ...string) {
	t.Helper()
	var out strings.Builder
	root := newRootCommand()
	root.SetArgs(args)
	root.SetOut(&out)
	root.SetErr(&out)
	err := root.ExecuteContext(t.Context())
	if err != nil {
		out.WriteString(err.Error())
	}
	if exitCode(err) != code {
		t.Errorf("assay %q exited %d, want %d:\n%s", args, exitCode(err), code, out.String())
	}
	for _, text := range texts {
		if !strings.Contains(out.String(), text) {
			t.Errorf("assay %q did not print %q:\n%s", args, text, out.String())
		}
	}
}

func orFatal(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// signAgain signs the stored report, after change, into dir with a new key, and returns the path of its public half.
func signAgain(t testing.TB, dir string, change func(*reports.Report)) string {
	keys := t.TempDir()
	orFatal(t, reports.GenerateKeyPair(keys, ""))
	key, err := reports.LoadSigningKey(filepath.Join(keys, reports.PrivateKeyFile))
	orFatal(t, err)
	report, err := reports.ReadUnverified(storedReport)
	orFatal(t, err)
	change(report)
	orFatal(t, view.Finish(dir, report, key))
	return key.PublicPath()
}

func failDrain(r *reports.Report) {
	r.Record(reports.Check{ID: reports.CheckScaleDrain, Status: reports.StatusFailed})
}

func TestVerifyTellsFailedFromNotAuthentic(t *testing.T) {
	wantExit(t, []string{"verify", storedReport, "--key", storedReportKey}, 0, "SIMULATED", "PASSED", "\nAUTHENTIC")
	wantExit(t, []string{"verify", storedReport, "--key", storedReportKey, "--json"}, 0, `"authentic": true`,
		`"passed": true`, `"hardware": false`)

	dir := t.TempDir()
	key := signAgain(t, dir, failDrain)
	wantExit(t, []string{"verify", dir, "--key", key}, 1, "authentic, but its run failed", "scale.drain: failed")
	wantExit(t, []string{"verify", dir, "--key", key, "--json"}, 1, `"authentic": true`, `"passed": false`)
	wantExit(t, []string{"verify", dir, "--key", storedReportKey, "--json"}, 1, `"authentic": false`, `"passed": false`)
	orFatal(t, os.WriteFile(filepath.Join(dir, reports.MarkdownFile), []byte("PASSED"), 0o644))
	wantExit(t, []string{"verify", dir, "--key", key}, 1, "NOT AUTHENTIC", `"report.md" was changed`)

	wantExit(t, []string{"verify", dir}, 2, "--key is required")
	wantExit(t, []string{"verify", filepath.Join(dir, reports.ReportFile), "--key", key}, 2, "expected a report folder")
}

func TestGateCommand(t *testing.T) {
	dir := t.TempDir()
	policy, summary := filepath.Join(dir, "policy.yaml"), filepath.Join(dir, "summary.md")
	key, err := filepath.Abs(storedReportKey)
	orFatal(t, err)
	t.Setenv("GITHUB_STEP_SUMMARY", summary)
	orFatal(t, os.WriteFile(policy,
		[]byte("keys: ['"+key+"']\nallowSimulated: true\ndevices: [{name: ascend-910b3, level: scale-to-zero}]"), 0o644))
	gate := []string{"gate", "--policy", policy, storedReport}

	wantExit(t, append(gate, "--image", "sha256:"+strings.Repeat("a", 64)), 0, "SIMULATED", "ALLOWED")
	wantExit(t, append(gate, "--image", "sha256:"+strings.Repeat("d", 64), "--json"), 1, `"allowed": false`,
		"it did not run")
	wantExit(t, append(gate, "--image", ""), 2, "whole digest")
	wantExit(t, append(gate, filepath.Join(dir, "absent")), 2, "expected a report folder")
	written, err := os.ReadFile(summary)
	if err != nil || !strings.Contains(string(written), "### Assay gate ALLOWED") ||
		!strings.Contains(string(written), "| NOT MET |") {
		t.Errorf("the step summary is %q, %v", written, err)
	}
}

func TestDiffAndMatrixCommands(t *testing.T) {
	dir := t.TempDir()
	key := signAgain(t, dir, failDrain)
	wantExit(t, []string{"diff", storedReport, dir}, 0, "scale.drain", "Neither report was verified")
	wantExit(t, []string{"diff", storedReport, dir, "--key", key, "--key", storedReportKey, "--json"}, 0,
		`"after": "failed"`)
	wantExit(t, []string{"diff", storedReport, dir, "--key", key}, 1, "not authentic")
	wantExit(t, []string{"matrix", storedReport, "--key", storedReportKey, "--markdown", "--simulated"}, 0,
		"| ascend-910b3 | unknown | assay | simulated |")
	wantExit(t, []string{"matrix", storedReport, dir, "--key", storedReportKey}, 1, "1 of 2 reports left out")
}

func TestKeygenCommand(t *testing.T) {
	t.Setenv(reports.PasswordVariable, "")
	dir := filepath.Join(t.TempDir(), "new")
	wantExit(t, []string{"keygen", "--out", dir}, 0, "not encrypted")
	_, err := reports.LoadSigningKey(filepath.Join(dir, reports.PrivateKeyFile))
	orFatal(t, err)
	wantExit(t, []string{"keygen", "--out", dir}, 2, "never replaced")
}
