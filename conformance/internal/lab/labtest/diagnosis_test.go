//go:build lab

package labtest

import (
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/assay-project/assay/reports"
)

// TestAFailedDrainIsExplained also shows that the chart of a real cold start ends at its figure.
func TestAFailedDrainIsExplained(t *testing.T) {
	run, dir := startRun(t, "--device=ascend", "--level=scale-to-zero", "--inject=no-drain",
		"--only=scale.cold,scale.drain")
	run.exits(1, "Likely cause: The engine was told to stop")
	report := verified(t, dir)

	message := report.Check(reports.CheckScaleDrain).Message
	pod := regexp.MustCompile(`termination of (\S+):`).FindStringSubmatch(message)
	if pod == nil {
		t.Fatalf("the message names no pod: %s", message)
	}
	for _, view := range []string{reports.HTMLFile, reports.JUnitFile} {
		content, err := os.ReadFile(filepath.Join(dir, view))
		if err != nil {
			t.Fatal(err)
		}
		// Further down, the page lists all evidence.
		top, _, _ := strings.Cut(string(content), `<section id="claim">`)
		for _, want := range []string{
			"evidence/logs/backend/" + pod[1] + "/serving.log",
			"evidence/pods/scale.drain/" + pod[1] + ".yaml",
			"evidence/manifests/model/runtime.yaml",
		} {
			if !strings.Contains(top, want) {
				t.Errorf("%s does not point to %s", view, want)
			}
		}
	}

	var drawn reports.Seconds
	for _, phase := range report.ColdStart {
		drawn += phase.Duration
	}
	agrees := func(timing reports.Timing) bool {
		return timing.Name == "cold start" && math.Abs(float64(timing.Duration-drawn)) < 1e-6
	}
	if !slices.ContainsFunc(report.Timings, agrees) {
		t.Errorf("the phases add up to %s, and the timings are %v", drawn, report.Timings)
	}
}
