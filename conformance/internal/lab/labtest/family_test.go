//go:build lab

package labtest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/assay-project/assay/conformance/internal/lab"
	"github.com/assay-project/assay/reports"
)

// runtime.serves shows that the engine can be reached, and scale.drain is the quickest check that reads its gauge.
func TestARehearsalPassesOnlyIfTheProfileSuitsItsFamily(t *testing.T) {
	c := startCluster(t, "nvidia-a10", lab.Config{Devices: 3})
	rehearse := func(t *testing.T, device, checks string) (*command, string) {
		return startRun(t, "--kubeconfig="+c.kubeconfig, "--level=scale-to-zero", "--device="+device, "--only="+checks)
	}
	wantCause := func(t *testing.T, dir string, id reports.CheckID, cause string) {
		if check := verified(t, dir).Check(id); !check.WentWrong() || !strings.Contains(check.Message, cause) {
			t.Errorf("%s is %s: %s", id, check.Status, check.Message)
		}
	}

	// This run waits out its time limit, so the others go on beside it.
	hidden, hiddenDir := rehearse(t, sglangWithout(t, "--host=0.0.0.0"), "runtime.serves")

	for device, owner := range map[string]string{
		"nvidia-a10-sglang":                        "assay-stub/sglang",
		"../../../../devices/testdata/mindie-like": "assay-stub/mindie server",
	} {
		t.Run(filepath.Base(device), func(t *testing.T) {
			run, dir := rehearse(t, device, "rendering.,runtime.serves,scale.drain")
			run.exits(0, "scale.drain passed")
			report := verified(t, dir)
			if seen := report.Observations; !seen.Simulated || seen.RealEngine != nil {
				t.Errorf("the stub passed for a real engine: %+v", seen)
			}
			said, err := os.ReadFile(filepath.Join(dir, "evidence/engine/runtime.serves.json"))
			if err != nil || !strings.Contains(string(said), owner) {
				t.Errorf("want the owner %s in %s: %v", owner, said, err)
			}
		})
	}
	t.Run("no --enable-metrics", func(t *testing.T) {
		run, dir := rehearse(t, sglangWithout(t, "--enable-metrics"), "scale.drain")
		run.exits(1)
		wantCause(t, dir, reports.CheckScaleDrain, "answered 404; sglang serves metrics only with --enable-metrics")
	})

	hidden.exits(1)
	wantCause(t, hiddenDir, reports.CheckRuntimeServes, "give it --host=0.0.0.0")
}

// sglangWithout returns a user's copy of the SGLang profile that lacks one argument.
func sglangWithout(t *testing.T, argument string) string {
	t.Helper()
	return editedProfile(t, "nvidia-a10-sglang", "      - "+argument+"\n", "")
}
