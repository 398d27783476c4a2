//go:build lab

package labtest

import (
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/lab"
	"github.com/assay-project/assay/conformance/internal/lab/simulate"
	"github.com/assay-project/assay/conformance/internal/suites"
	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/reports"
	"github.com/assay-project/assay/stub/simulation"
)

// TestPluginFaults needs a lab for each fault.
func TestPluginFaults(t *testing.T) {
	for _, fault := range suites.Faults() {
		if fault.Plugin != "" {
			t.Run(fault.Name, func(t *testing.T) { wantCaught(t, fault, "--device=ascend") })
		}
	}
}

// TestManifestFaults runs as many faults at once as -parallel allows, in one lab. Each has devices of its own.
func TestManifestFaults(t *testing.T) {
	c := startCluster(t, "ascend", lab.Config{})
	for _, fault := range suites.Faults() {
		if fault.Plugin == "" && fault.First().ID.Core() {
			t.Run(fault.Name, func(t *testing.T) {
				t.Parallel()
				wantCaught(t, fault, "--kubeconfig="+c.kubeconfig, "--device="+c.addDevice(t, fault.Name, ""))
			})
		}
	}
}

// TestExtendedFaults runs each fault with only its own check. Some restart the operator or KEDA, so they take turns.
func TestExtendedFaults(t *testing.T) {
	c := startCluster(t, "ascend", lab.Config{})
	for _, fault := range suites.Faults() {
		if check := fault.First(); !check.ID.Core() {
			t.Run(fault.Name, func(t *testing.T) {
				wantFailed(t, fault, "--kubeconfig="+c.kubeconfig, "--device=ascend", "--only="+string(check.ID))
			})
		}
	}
}

// wantFailed injects a fault, and returns the report of a run in which each of the fault's checks named the cause.
func wantFailed(t *testing.T, fault suites.Fault, args ...string) *reports.Report {
	level := fault.Last().Level
	if slices.Contains(narrowFaults, fault.Name) {
		level = reports.LevelScaleToZero
	}
	run, dir := startRun(t, append(args, "--inject="+fault.Name, "--level="+string(level))...)
	run.exits(1, "Rerun:")
	report := verified(t, dir)
	wantCause(t, report, fault)
	return report
}

// wantCause checks that each of the fault's checks failed, and named the fault's cause.
func wantCause(t *testing.T, report *reports.Report, fault suites.Fault) {
	t.Helper()
	for _, check := range fault.Fails {
		result := report.Check(check.ID)
		if result.Status != reports.StatusFailed || !strings.Contains(result.Message, fault.Cause) {
			t.Errorf("want %s to fail with %q", check.ID, fault.Cause)
		}
	}
	for _, result := range report.Checks {
		if result.WentWrong() {
			t.Logf("%s %s: %s", result.ID, result.Status, result.Message)
		}
	}
}

// narrowFaults leave the service working, so every check but their own passes, at every level.
var narrowFaults = []string{
	"idle-device", "backend-on-cpu", "leaked-memory", "foreign-device", "unhealthy-device", "ignored-maximum",
}

// wantCaught is wantFailed for a whole run, in which the claim falls, every check runs, and lower levels pass.
func wantCaught(t *testing.T, fault suites.Fault, args ...string) {
	report := wantFailed(t, fault, args...)
	level := fault.First().Level
	if report.Claim.Level.Reaches(level) {
		t.Errorf("the claim is still %s", report.Claim.Level)
	}
	for _, check := range report.Checks {
		// Without its device, a container fails lower levels too.
		below := !slices.Contains(level.Checks(), check.ID) && slices.Contains(reports.CoreChecks(level), check.ID)
		// Shares of one device cannot show isolation.
		cannotShow := fault.Plugin == simulation.SharedDevice && check.Status == reports.StatusNotApplicable
		if below && fault.Plugin != simulation.NoAllocation && check.Status != reports.StatusPassed && !cannotShow {
			t.Errorf("%s, of a level that the fault does not touch, is %s", check.ID, check.Status)
		}
		own := slices.ContainsFunc(fault.Fails, func(fails harness.Check) bool { return fails.ID == check.ID })
		if slices.Contains(narrowFaults, fault.Name) && !own && check.Status != reports.StatusPassed {
			t.Errorf("%s, which has nothing to do with the fault, is %s", check.ID, check.Status)
		}
		if check.Status == reports.StatusNotRun {
			t.Errorf("%s did not run", check.ID)
		}
	}
}

// addDevice writes a user's profile for an accelerator of a new name, gives the node two of them, and returns the
// folder. Their device plugin has the given fault, which may be empty.
func (c cluster) addDevice(t *testing.T, name string, fault simulation.Fault) string {
	t.Helper()
	dir := editedProfile(t, "nvidia-a10",
		"nvidia.com/gpu\n", name+".example/gpu\n",
		"nvidia.com/gpu,", name+".example/gpu,",
		"name: nvidia-a10\n", "name: "+name+"\n")
	profile, err := devices.Load(dir)
	must(t, err)
	options := devices.PluginOptions{Image: c.images.Stub, Namespace: metav1.NamespaceSystem, Devices: 2, Fault: fault}
	plugin := simulate.Plugin{Profile: profile, PluginOptions: options}
	must(t, plugin.Install(t.Context(), c.Cluster, "lab", 2*time.Minute))
	return dir
}
