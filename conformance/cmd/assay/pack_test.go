package main

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/assay-project/assay/reports"
)

// outputOf runs assay, which must succeed, and returns its standard output.
func outputOf(t *testing.T, args ...string) string {
	t.Helper()
	var out strings.Builder
	root := newRootCommand()
	root.SetArgs(args)
	root.SetOut(&out)
	root.SetErr(t.Output())
	if err := root.ExecuteContext(t.Context()); err != nil {
		t.Fatalf("assay %q: %v\n%s", args, err, out.String())
	}
	return strings.TrimSpace(out.String())
}

// changeByte flips one bit in the middle of a file.
func changeByte(t *testing.T, path string) (undo func()) {
	t.Helper()
	flip := func() {
		data, err := os.ReadFile(path)
		orFatal(t, err)
		data[len(data)/2] ^= 1
		orFatal(t, os.WriteFile(path, data, 0o644))
	}
	flip()
	return flip
}

// writePolicy requires a level of the stored report's device. Each of more is a further line.
func writePolicy(t *testing.T, key, level string, more ...string) string {
	path := filepath.Join(t.TempDir(), "policy.yaml")
	lines := append([]string{
		fmt.Sprintf("keys: [%q]", key), "allowSimulated: true", "devices: [{name: ascend-910b3, level: " + level + "}]",
	}, more...)
	orFatal(t, os.WriteFile(path, []byte(strings.Join(lines, "\n")), 0o644))
	return path
}

func TestPackCommand(t *testing.T) {
	archive := filepath.Join(t.TempDir(), "report.tar.gz")
	printed := outputOf(t, "pack", storedReport, "--out", archive)
	data, err := os.ReadFile(archive)
	orFatal(t, err)
	if want := fmt.Sprintf("sha256:%x", sha256.Sum256(data)); printed != want {
		t.Errorf("pack printed %s, want %s", printed, want)
	}
	wantExit(t, []string{"pack", archive, "--out", archive + ".again", "--key", storedReportKey}, 0, printed)
	wantExit(t, []string{"verify", archive, "--key", storedReportKey}, 0, "\nAUTHENTIC")
	wantExit(t, []string{"pack", storedReport}, 2, "--out is required")
	wantExit(t, []string{"pack", storedReport, "--out", archive, "--key", released + "/keys/assay.pub"}, 1,
		"not authentic")

	dir := t.TempDir()
	orFatal(t, os.CopyFS(dir, os.DirFS(storedReport)))
	for _, name := range []string{reports.ReportFile, "evidence/logs/backend/qwen-0/engine.log"} {
		undo := changeByte(t, filepath.Join(dir, name))
		wantExit(t, []string{"pack", dir, "--out", archive + ".changed"}, 1, "not authentic", name)
		undo()
	}
}
