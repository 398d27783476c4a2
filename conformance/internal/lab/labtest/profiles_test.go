//go:build lab

package labtest

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/assay-project/assay/devices"
)

func TestEveryProfileReachesTheTopLevel(t *testing.T) {
	for _, profile := range devices.All() {
		t.Run(profile.Name, func(t *testing.T) {
			run, dir := startRun(t, "--level=scale-to-zero", "--device="+profile.Name)
			run.exits(0)
			report := verified(t, dir)
			wantTopLevel(t, report, 2)
			wantDeviceProof(t, report, 2)
			t.Log(report.Timings)
		})
	}
}

func TestOneDeviceReachesTheTopLevelWithOneReplica(t *testing.T) {
	run, dir := startRun(t, "--level=scale-to-zero", "--device=nvidia-h100", "--lab-devices=1")
	run.exits(0, "free devices for 1 of 2 replicas")
	report := verified(t, dir)
	wantTopLevel(t, report, 1)
	wantDeviceProof(t, report, 1)
}

func TestANewVendorsProfileRunsWithoutTheVendorsStack(t *testing.T) {
	dir := editedProfile(t, "amd-mi300x", "name: amd-mi300x", "name: other", "[amd-smi,", "[other-smi,",
		"effect: PreferNoSchedule", "effect: NoSchedule",
		"  accelerator:\n", "  accelerator:\n    runtimeClassName: other\n    scheduler: {name: volcano}\n"+
			"    hostMounts: [/usr/bin/other-smi]\n")
	run, out := startRun(t, "--level=integrated", "--device="+dir)
	run.exits(0, "device other (custom)", "1 read-only driver paths")
	if used := verified(t, out).Claim.Integrations; slices.Contains(used, "scheduler/volcano") {
		t.Errorf("integrations %q, but the lab has no Volcano", used)
	}
}

// editedProfile returns a user's folder that is a built-in profile with some text replaced.
func editedProfile(t *testing.T, builtIn string, oldNew ...string) string {
	t.Helper()
	dir := t.TempDir()
	for _, file := range []string{"profile.yaml", "runtime.yaml", "service.yaml"} {
		text, err := os.ReadFile(filepath.Join("../../../../devices", builtIn, file))
		must(t, err)
		must(t, os.WriteFile(filepath.Join(dir, file), []byte(strings.NewReplacer(oldNew...).Replace(string(text))), 0o644))
	}
	return dir
}
