//go:build lab

package labtest

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/assay-project/assay/conformance/internal/lab"
	"github.com/assay-project/assay/conformance/internal/release/build"
	"github.com/assay-project/assay/conformance/internal/suites"
	"github.com/assay-project/assay/internal/programs"
	"github.com/assay-project/assay/reports"
)

// TestEveryCoreCheckCanFail gives each core check the first of its faults, so it fails if any check always passes.
// The runs share one lab, and each has devices of its own and only the checks that must notice its fault.
func TestEveryCoreCheckCanFail(t *testing.T) {
	faults := firstFaults(t)
	assay := buildWithRaceDetector(t)
	c := startCluster(t, "ascend", lab.Config{})
	for _, fault := range faults {
		t.Run(fault.Name, func(t *testing.T) {
			t.Parallel()
			var only []string
			for _, check := range fault.Fails {
				only = append(only, string(check.ID))
			}
			dir := filepath.Join(t.TempDir(), "report")
			device := c.addDevice(t, fault.Name, fault.Plugin)
			args := []string{
				"run", "--out=" + dir, "--kubeconfig=" + c.kubeconfig, "--device=" + device,
				"--level=" + string(fault.Last().Level), "--only=" + strings.Join(only, ","),
			}
			// A fault of the plugin is in the device that was just added.
			if fault.Plugin == "" {
				args = append(args, "--inject="+fault.Name)
			}
			startProgram(t, assay, args...).exits(1)
			wantCause(t, verified(t, dir), fault)
		})
	}
}

// firstFaults returns the first fault of each core check. The Fails of each are the checks of which it is the first.
func firstFaults(t *testing.T) (faults []suites.Fault) {
	t.Helper()
	var covered []reports.CheckID
	for _, fault := range suites.Faults() {
		chosen := suites.Fault{Fault: fault.Fault}
		for _, check := range fault.Fails {
			if check.ID.Core() && check.Faults[0].Name == fault.Name {
				chosen.Fails = append(chosen.Fails, check)
				covered = append(covered, check.ID)
			}
		}
		if len(chosen.Fails) > 0 {
			faults = append(faults, chosen)
		}
	}
	for _, id := range reports.CoreChecks(reports.LevelScaleToZero) {
		if !slices.Contains(covered, id) {
			t.Errorf("%s has no fault, so nothing shows that it can fail", id)
		}
	}
	return faults
}

// buildWithRaceDetector returns the path of an assay that exits with 66 at its first data race.
func buildWithRaceDetector(t *testing.T) string {
	t.Helper()
	t.Setenv("GORACE", "halt_on_error=1")
	path := filepath.Join(t.TempDir(), "assay")
	compile := programs.Go(t.Context(), "build", "-race", "-o", path, build.Module+"/conformance/cmd/assay")
	compile.Env = append(compile.Environ(), "CGO_ENABLED=1")
	_, err := programs.Output(compile)
	must(t, err)
	return path
}
