//go:build lab

package labtest

import (
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/assay-project/assay/conformance/internal/lab"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/reports"
)

func TestDeviceProofOnAwkwardClusters(t *testing.T) {
	c := startCluster(t, "nvidia-a10", lab.Config{})
	only := func(t *testing.T, device string, check reports.CheckID) (*command, string) {
		return startRun(t, "--kubeconfig="+c.kubeconfig, "--level=scale-to-zero", "--device="+device, "--only="+string(check))
	}

	t.Run("another team's pod takes the freed device", func(t *testing.T) {
		run, dir := only(t, "nvidia-a10", reports.CheckScaleRelease)
		if !run.until("waiting for the backend of model to be at zero") || !run.until("waiting for the devices of model") {
			t.Fatal("the backend never ran")
		}
		running := c.running(c.profile)
		other := workload.IdlePod(workload.Of(running, metav1.NamespaceDefault, "other"), 2, running.Inspection.Idle)
		other.Name = "training"
		must(t, c.Create(t.Context(), other))
		defer func(pod *corev1.Pod) { must(t, c.attempt(t, "other-team", nil).RemovePod(t.Context(), pod)) }(other)

		run.exits(0, "went to another workload's pod")
		untested := verified(t, dir).Untested
		if !slices.ContainsFunc(untested, func(text string) bool { return strings.Contains(text, "memory") }) {
			t.Errorf("the report does not say that the memory was not read: %q", untested)
		}
	})

	t.Run("the image gives every pod a device", func(t *testing.T) {
		// This variable does for the stub what NVIDIA_VISIBLE_DEVICES=all does for a real image.
		const exposing = `  container:
    env: [{name: STUB_TOOL_OUTPUT, value: "GPU 0: NVIDIA A10 (UUID: GPU-00000000-0000-0000-0000-000000000001)"}]
`
		run, _ := only(t, editedProfile(t, "nvidia-a10", "  container:\n", exposing), reports.CheckIntegratedIsolation)
		run.exits(1, "a pod that asked for no device reaches GPU-00000000-0000-0000-0000-000000000001")
	})

	t.Run("a replica holds two devices", func(t *testing.T) {
		profile := editedProfile(t, "nvidia-a10", "accelerators: 1", "accelerators: 2",
			"      - --port=8000\n", "      - --port=8000\n      - --tensor-parallel-size=2\n")
		run, dir := only(t, profile, reports.CheckRuntimeOnDevice)
		run.exits(0)
		report := verified(t, dir)
		if use := report.Observations.DeviceUses[0]; use.Method != reports.MethodCounters || len(use.Devices) != 2 {
			t.Errorf("want both devices shown by their counters, got %+v", use)
		}
		if !slices.Contains(report.Untested, "a model that spans several devices") {
			t.Error("simulated devices dropped the caveat on models that span devices")
		}
	})
}

func TestASharedDeviceShowsNothing(t *testing.T) {
	run, dir := startRun(t, "--level=scale-to-zero", "--device=nvidia", "--inject=shared-device",
		"--only=runtime.serves,runtime.on-device")
	run.exits(0, "runtime.on-device not-applicable")
	use := verified(t, dir).Observations.DeviceUses[0]
	if use.Method != reports.MethodNone || !strings.Contains(use.Reason, "time-slicing") {
		t.Errorf("want no proof from a time-sliced device, got %+v", use)
	}
}

// wantDeviceProof checks that the device's counters show each engine at work, and the memory freed afterwards.
func wantDeviceProof(t *testing.T, report *reports.Report, replicas int) {
	t.Helper()
	seen := report.Observations
	if len(seen.DeviceUses) != 2+replicas {
		t.Errorf("%d uses of a device, want one for each of two levels and %d replicas", len(seen.DeviceUses), replicas)
	}
	for _, use := range seen.DeviceUses {
		_, own := seen.IdleReading(use.Node, use.Devices[0])
		if err := seen.CheckUse(use); err != nil || use.Method != reports.MethodCounters || !own {
			t.Errorf("%+v is not shown by counters over the device's own idle reading: %v", use, err)
		}
	}
	if message := report.Check(reports.CheckScaleRelease).Message; !strings.Contains(message, "memory in use is back") {
		t.Errorf("scale.release did not read the memory: %s", message)
	}
	// With one replica, the lab has one device.
	isolation := report.Check(reports.CheckIntegratedIsolation)
	if (isolation.Status == reports.StatusPassed) != (replicas > 1) {
		t.Errorf("%s is %s: %s", isolation.ID, isolation.Status, isolation.Message)
	}
}
