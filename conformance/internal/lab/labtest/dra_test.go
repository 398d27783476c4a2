//go:build lab

package labtest

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	resourcev1 "k8s.io/api/resource/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/assay-project/assay/conformance/internal/lab"
	"github.com/assay-project/assay/conformance/internal/lab/simulate"
	"github.com/assay-project/assay/conformance/internal/suites"
	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/reports"
)

func TestDRAEarnsTheTopLevel(t *testing.T) {
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	host := hostState(t)
	run, dir := startRun(t, "--level=scale-to-zero", "--device=ascend", "--allocation=DRA")
	run.exits(0, "0 → 1 → 2 → 0")
	report := verified(t, dir)
	wantTopLevel(t, report, 2)
	wantDeviceProof(t, report, 2)
	wantDRA(t, report, "npu.huawei.com/lab/npu-", 1)
	published := readFile(t, dir, "evidence/cluster/resourceslices.yaml")
	if !strings.Contains(published, "physicalID") {
		t.Errorf("the evidence lacks the attribute that named the devices:\n%s", published)
	}
	if left, _ := filepath.Glob(filepath.Join(temp, "*")); len(left) > 0 || hostState(t) != host {
		t.Errorf("the run changed the host, or left the files %q", left)
	}
}

func TestDRAOnSeveralNodesWithSeveralDevices(t *testing.T) {
	run, dir := startRun(t, "--level=scale-to-zero", "--device=nvidia-h100", "--allocation=dra",
		"--lab-nodes=3", "--devices-per-replica=2")
	run.exits(0, "0 → 1 → 2 → 0")
	report := verified(t, dir)
	wantTopLevel(t, report, 2)
	wantDRA(t, report, "gpu.nvidia.com/", 2)
}

// wantDRA fails unless the report says that DRA was used, and a claim named each device of each replica.
func wantDRA(t *testing.T, report *reports.Report, idPrefix string, devicesPerReplica int) {
	t.Helper()
	used := report.Claim.Integrations
	if !slices.Contains(used, "allocation/dra") || slices.Contains(used, "allocation/device-plugin") {
		t.Errorf("integrations %q, want DRA and no device plugin", used)
	}
	if !slices.ContainsFunc(report.Baseline, func(i reports.BaselineItem) bool { return i.Value == "dra" }) {
		t.Error("the baseline does not name the allocation")
	}
	if isolation := report.Check(reports.CheckIntegratedIsolation); isolation.Status != reports.StatusPassed {
		t.Errorf("isolation is %s: %s", isolation.Status, isolation.Message)
	}
	for _, replica := range report.Observations.ServingAtOnce {
		claimed := 0
		for _, device := range replica.Devices {
			if strings.HasPrefix(device.ID, idPrefix) && device.Physical != "" {
				claimed++
			}
		}
		if claimed != devicesPerReplica {
			t.Errorf("%s had %+v, want %d devices of %s", replica.Pod, replica.Devices, devicesPerReplica, idPrefix)
		}
	}
}

// TestDRAFaults gives each fault on devices a driver of its own in one lab, and runs the checks that must notice it.
func TestDRAFaults(t *testing.T) {
	c := startCluster(t, "nvidia-a10", lab.Config{})
	for _, fault := range suites.Faults() {
		if fault.Plugin == "" {
			continue
		}
		t.Run(fault.Name, func(t *testing.T) {
			t.Parallel()
			var only []string
			for _, check := range fault.Fails {
				only = append(only, string(check.ID))
			}
			run, dir := startRun(t, "--kubeconfig="+c.kubeconfig, "--device="+c.addDriver(t, fault), "--allocation=dra",
				"--level="+string(fault.Last().Level), "--only="+strings.Join(only, ","))
			run.exits(1)
			for _, check := range fault.Fails {
				result := verified(t, dir).Check(check.ID)
				t.Logf("%s %s: %s", result.ID, result.Status, result.Message)
				if result.Status != reports.StatusFailed || !strings.Contains(result.Message, fault.Cause) {
					t.Errorf("want %s to fail with %q", check.ID, fault.Cause)
				}
			}
		})
	}
}

// addDriver writes a user's profile for a DRA driver of a new name, starts that with a fault, and returns the folder.
func (c cluster) addDriver(t *testing.T, fault suites.Fault) string {
	t.Helper()
	dir := editedProfile(t, "nvidia-a10", "gpu.nvidia.com", fault.Name+".example",
		"name: nvidia-a10\n", "name: "+fault.Name+"\n")
	profile, err := devices.Load(dir)
	must(t, err)
	profile, err = profile.WithAllocation(devices.AllocationDRA)
	must(t, err)
	driver := simulate.Plugin{Profile: profile, PluginOptions: devices.PluginOptions{
		Image: c.images.Stub, Namespace: metav1.NamespaceSystem, Devices: max(2, fault.Devices), Fault: fault.Plugin,
	}}
	must(t, driver.Install(t.Context(), c.Cluster, "lab", 2*time.Minute))
	return dir
}

func TestAFaultIsInjectedIntoTheDRADriver(t *testing.T) {
	fault, err := suites.FindFault("wrong-device")
	must(t, err)
	wantFailed(t, fault, "--device=ascend", "--allocation=dra", "--only="+string(fault.First().ID))
}

// TestDRAOnANamedCluster uses a cluster that has no DRA driver. Its 40 devices take more than one claim.
func TestDRAOnANamedCluster(t *testing.T) {
	c := startCluster(t, "ascend", lab.Config{WithoutOperator: true, WithoutKEDA: true})
	before := c.contents(t)
	on := []string{"--kubeconfig=" + c.kubeconfig, "--device=amd", "--allocation=dra", "--level=runtime"}
	hub := httptest.NewServer(http.NotFoundHandler())
	defer hub.Close()
	start(t, append([]string{"doctor", "--image-mirror=localhost:5000", "--hub-endpoint=" + hub.URL}, on...)...).
		exits(1, "the DeviceClass gpu.amd.com does not exist")

	run, dir := startRun(t, append(on, "--simulate", "--lab-devices=40")...)
	run.exits(0, "runtime-tested")
	idle := 0
	for _, reading := range verified(t, dir).Observations.DeviceReadings {
		if reading.Moment == reports.MomentIdle {
			idle++
		}
	}
	if idle != 40 {
		t.Errorf("%d devices were read while idle, want 40", idle)
	}

	var classes resourcev1.DeviceClassList
	var published resourcev1.ResourceSliceList
	must(t, c.List(t.Context(), &classes))
	must(t, c.List(t.Context(), &published))
	if after := c.contents(t); !slices.Equal(before, after) || len(classes.Items)+len(published.Items) > 0 {
		t.Errorf("the run left %d classes, %d slices and %q", len(classes.Items), len(published.Items),
			slices.DeleteFunc(after, func(item string) bool { return slices.Contains(before, item) }))
	}
}
