//go:build lab

package labtest

import (
	"strings"
	"testing"

	"github.com/assay-project/assay/reports"
)

func TestAModelOnTwoDevices(t *testing.T) {
	report := runLeavingNothing(t, "--device=ascend", "--devices-per-replica=2")
	wantTopLevel(t, report, 2)
	wantDeviceProof(t, report, 2)
	wantDevicesPerReplica(t, report, 2)
}

func TestARealEngineIsGivenTwoDevices(t *testing.T) {
	run, dir := startRun(t, "--level=scale-to-zero", "--device=ascend", "--devices-per-replica=2", "--engine=llama.cpp")
	run.exits(0)
	report := verified(t, dir)
	wantTopLevel(t, report, 2)
	wantDevicesPerReplica(t, report, 2)
}

func TestAReplicaOnOneOfItsTwoDevicesEarnsNothing(t *testing.T) {
	run, dir := startRun(t, "--level=scale-to-zero", "--device=ascend", "--devices-per-replica=2",
		"--inject=one-device", "--only=rendering,runtime,scale.out")
	run.exits(1)
	report := verified(t, dir)
	if claim := report.Claim; claim.Level != reports.ClaimRendering || claim.DevicesPerReplica != 0 {
		t.Errorf("the claim is %+v, want rendering and no count of devices", claim)
	}
	for _, id := range []reports.CheckID{reports.CheckRuntimeOnDevice, reports.CheckScaleOut} {
		check := report.Check(id)
		if check.Status != reports.StatusFailed || !strings.Contains(check.Message, "the engine's parallelism") {
			t.Errorf("%s is %s: %s", id, check.Status, check.Message)
		}
	}
}

func TestADeviceThatIsLeftOutShowsWithoutCounters(t *testing.T) {
	device := editedProfile(t, "nvidia-a10", "{{.MemoryUsedMiB}} MiB, {{.LoadPercent}} %", "[N/A], [N/A]")
	run, _ := startRun(t, "--level=runtime", "--device="+device, "--inject=one-device", "--only=runtime.on-device")
	run.exits(1, "it has other devices open, but not /dev/nvidia")
}

// wantDevicesPerReplica checks the claim, and that each replica had that many devices of its own.
func wantDevicesPerReplica(t *testing.T, report *reports.Report, count int) {
	t.Helper()
	if got := report.Claim.DevicesPerReplica; got != count {
		t.Errorf("the claim has %d devices per replica, want %d", got, count)
	}
	replicas := report.Observations.ServingAtOnce
	physical := map[reports.AssignedDevice]bool{}
	for _, replica := range replicas {
		for _, device := range replica.Devices {
			physical[reports.AssignedDevice{Node: device.Node, Physical: device.Physical}] = true
		}
	}
	if len(physical) != count*len(replicas) {
		t.Errorf("the replicas were on %+v, want %d distinct devices each", replicas, count)
	}
}
