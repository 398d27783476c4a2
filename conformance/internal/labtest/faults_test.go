//go:build lab

package labtest

import (
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/assay-project/assay/conformance/internal/faults"
	"github.com/assay-project/assay/conformance/internal/lab"
	"github.com/assay-project/assay/conformance/internal/simulate"
	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/reports"
	"github.com/assay-project/assay/stub/simulation"
)

// TestPluginFaults needs a lab for each fault.
func TestPluginFaults(t *testing.T) {
	for _, fault := range faults.All {
		if fault.Plugin != "" {
			t.Run(fault.Name, func(t *testing.T) { wantCaught(t, fault, "--device=ascend") })
		}
	}
}

// TestManifestFaults runs as many faults at once as -parallel allows, in one lab. Each has devices of its own.
func TestManifestFaults(t *testing.T) {
	c := startCluster(t, "ascend", lab.Config{})
	for _, fault := range faults.All {
		if fault.Plugin == "" {
			t.Run(fault.Name, func(t *testing.T) {
				t.Parallel()
				wantCaught(t, fault, "--kubeconfig="+c.kubeconfig, "--device="+c.addDevice(t, fault.Name))
			})
		}
	}
}

func wantCaught(t *testing.T, fault faults.Fault, args ...string) {
	run, dir := startRun(t, append(args, "--inject="+fault.Name, "--level="+string(fault.LastLevel()))...)
	run.exits(1)
	report := verified(t, dir)
	for _, id := range fault.Fails {
		check := report.Check(id)
		if check.Status != reports.StatusFailed || !strings.Contains(check.Message, fault.Cause) {
			t.Errorf("want %s to fail with %q", id, fault.Cause)
		}
	}
	if report.Claim.Level.Reaches(fault.FirstLevel()) {
		t.Errorf("the claim is still %s", report.Claim.Level)
	}
	for _, check := range report.Checks {
		// Without its device, a container fails lower levels too.
		below := !slices.Contains(fault.FirstLevel().Checks(), check.ID) && slices.Contains(reports.CoreChecks(fault.FirstLevel()), check.ID)
		if below && fault.Plugin != simulation.NoAllocation && check.Status != reports.StatusPassed {
			t.Errorf("%s, of a level that the fault does not touch, is %s", check.ID, check.Status)
		}
		if check.Status == reports.StatusNotRun {
			t.Errorf("%s did not run", check.ID)
		} else if check.Status != reports.StatusPassed {
			t.Logf("%s %s: %s", check.ID, check.Status, check.Message)
		}
	}
}

// addDevice writes a user's profile for an accelerator of a new name, gives the node two of them, and returns the folder.
func (c cluster) addDevice(t *testing.T, name string) string {
	t.Helper()
	dir := editedProfile(t, "nvidia-a10", "nvidia.com/gpu\n", name+".example/gpu\n", "nvidia.com/gpu,", name+".example/gpu,", "name: nvidia-a10\n", "name: "+name+"\n")
	profile, err := devices.Load(dir)
	must(t, err)
	plugin := simulate.Plugin{Profile: profile, PluginOptions: devices.PluginOptions{Image: c.images.Stub, Namespace: metav1.NamespaceSystem, Devices: 2}}
	must(t, plugin.Install(t.Context(), c.Cluster, "lab", 2*time.Minute))
	return dir
}
