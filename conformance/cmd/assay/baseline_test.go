package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/assay-project/assay/reports"
)

// signColdStarts signs a run of the rendering level with made-up cold starts, and returns its public key's path.
func signColdStarts(t *testing.T, dir string, seconds ...float64) string {
	orFatal(t, os.MkdirAll(dir, 0o755))
	return signAgain(t, dir, func(r *reports.Report) {
		run := r.Run
		*r = *reports.New("ascend-910b3", reports.LevelRendering)
		r.Run, r.Run.ID = run, dir
		for _, id := range reports.CoreChecks(reports.LevelRendering) {
			r.Record(reports.Check{ID: id, Status: reports.StatusPassed})
		}
		r.Baseline = []reports.BaselineItem{reports.Known("model", "ID", "hf://qwen", "a test")}
		r.Measurements = []reports.Measurement{reports.NewMeasurement(reports.MetricColdStart, 0, seconds, "made up")}
	})
}

// writeRegressionPolicy returns the path of a policy that allows cold starts to be 20 % slower.
func writeRegressionPolicy(t *testing.T, keys ...string) string {
	path := filepath.Join(t.TempDir(), "policy.yaml")
	policy := "keys: [" + strings.Join(keys, ", ") + "]\n" +
		"measurements: [{name: cold-start, maxRegression: 20%}]\n" +
		"devices: [{name: ascend-910b3, level: rendering}]\n"
	orFatal(t, os.WriteFile(path, []byte(policy), 0o644))
	return path
}

func TestGateOnABaseline(t *testing.T) {
	last, same, slow := t.TempDir(), t.TempDir(), t.TempDir()
	policy := writeRegressionPolicy(t,
		signColdStarts(t, last, 10, 9.8, 10.3, 9.9, 10.1),
		signColdStarts(t, same, 10.4, 9.7, 10.2, 10, 10.6),
		signColdStarts(t, slow, 18.3, 17.9, 18.8, 18.1, 18.5))
	gate := []string{"gate", "--policy", policy}
	wantExit(t, append(gate, "--baseline", last, same), 0, "ALLOWED")
	wantExit(t, append(gate, "--baseline", last, slow, "--markdown"), 1, "from 10.0 s to 18.3 s", "+82.8%")
	wantExit(t, append(gate, "--baseline", slow, slow, "--markdown"), 1, "is this very run")
	wantExit(t, append(gate, same, "--markdown"), 1, "name one with --baseline")
	wantExit(t, append(gate, "--baseline", "", same), 2, "expected a report folder")
	wantExit(t, []string{"diff", last, slow, "--markdown"}, 0, "18.3 s (17.9 s to 18.8 s, n=5)", "+82.8%")
}

func TestAFolderAboveReportsGetsAHint(t *testing.T) {
	parent := t.TempDir()
	dir := filepath.Join(parent, "v1", "ascend")
	key := signColdStarts(t, dir, 1)
	gate := []string{"gate", "--policy", writeRegressionPolicy(t, key)}
	for _, above := range []string{parent, filepath.Dir(dir)} {
		for _, args := range [][]string{
			append(gate, above),
			append(gate, "--baseline", above, dir),
			{"matrix", "--key", key, above},
			{"diff", dir, above},
			{"diff", "--key", key, above, dir},
		} {
			wantExit(t, args, 2, "is no report, but a folder above 1", dir)
		}
	}
}

func TestAFoldersNameCannotSteerTheTerminal(t *testing.T) {
	named := func(end string) string { return filepath.Join(t.TempDir(), "\x1b[2J\u202e"+end) }
	signed, empty, absent := named("signed"), named("empty"), named("absent")
	key := signColdStarts(t, signed, 1)
	orFatal(t, os.Mkdir(empty, 0o755))
	policy := writeRegressionPolicy(t, key)
	for _, dir := range []string{signed, empty, absent} {
		for _, args := range [][]string{
			{"gate", "--policy", policy, dir},
			{"gate", "--policy", policy, "--baseline", dir, signed},
			{"gate", "--policy", dir, signed},
			{"matrix", "--key", storedReportKey, dir},
			{"matrix", "--key", key, "--html", signed, dir},
			{"diff", dir, empty},
			{"diff", "--key", key, dir, empty},
		} {
			var out strings.Builder
			root := newRootCommand()
			root.SetArgs(args)
			root.SetOut(&out)
			if err := root.ExecuteContext(t.Context()); err != nil {
				out.WriteString(err.Error())
			}
			if strings.ContainsAny(out.String(), "\x1b\u202e") || !strings.Contains(out.String(), `\x1b`) {
				t.Errorf("assay %q printed %q", args, out.String())
			}
		}
	}
}
