//go:build lab

package labtest

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/assay-project/assay/reports"
)

// The parts of the remedy that Assay prints for a pod that reaches GPUs without asking for any.
var (
	toolkitFile    = regexp.MustCompile(`/etc/\S+\.toml`)
	toolkitSetting = regexp.MustCompile(`(accept-nvidia-[a-z-]+) ?= ?(true|false)`)
	helmValue      = regexp.MustCompile(`\b[a-z]+[A-Z]\w+=[a-z-]+`)
)

// slicing has the device plugin offer each GPU as two shares.
const (
	slicing = `{"version": "v1", "sharing": {"timeSlicing": {"resources": [{"name": "nvidia.com/gpu", "replicas": 2}]}}}`

	withSlicing = `{"spec": {"template": {"spec": {
		"volumes": [{"name": "slicing", "configMap": {"name": "slicing"}}],
		"containers": [{
			"name": "nvidia-device-plugin-ctr",
			"env": [{"name": "CONFIG_FILE", "value": "/slicing/config"}],
			"volumeMounts": [{"name": "slicing", "mountPath": "/slicing"}]}]}}}}`
)

// The device plugin, its chart and the container runtime are NVIDIA's own. Only the driver beneath them is simulated.
func TestNVIDIAsOwnSoftware(t *testing.T) {
	node := startNVIDIANode(t)
	node.installPlugin(t)
	on := []string{"--kubeconfig=" + node.kubeconfig, "--device=" + writeNVIDIAProfile(t), "--level=scale-to-zero"}
	gpus := []string{"GPU-00000000-0000-0000-0000-000000000000", "GPU-00000000-0000-0000-0000-000000000001"}
	step := func(name string, test func(*testing.T)) {
		if !t.Run(name, test) {
			t.FailNow() // each builds on the one before
		}
	}

	var remedy string
	step("at the defaults, a run stops before any engine starts", func(t *testing.T) {
		began := time.Now()
		run, dir := startRun(t, on...)
		remedy = run.exits(2, "asked for no device reaches "+gpus[0]+" and "+gpus[1])
		t.Logf("it stopped after %s:\n%s", time.Since(began).Round(time.Second), remedy)
		report := verified(t, dir)
		if report.Claim.Level.Reaches(reports.LevelRuntime) || strings.Contains(remedy, "the engine's container") {
			t.Errorf("an engine was started, and the run claims %s", report.Claim.Level)
		}
	})

	step("with the remedy that it printed, a run passes on GPUs known by their UUIDs", func(t *testing.T) {
		configure := "nvidia-ctk config --in-place --config-file=" + toolkitFile.FindString(remedy)
		for _, setting := range toolkitSetting.FindAllStringSubmatch(remedy, -1) {
			configure += " --set=" + setting[1] + "=" + setting[2]
		}
		node.run(t, configure)
		node.installPlugin(t, helmValue.FindAllString(remedy, -1)...)

		run, dir := startRun(t, on...)
		run.exits(0)
		report := verified(t, dir)
		claim := report.Claim
		if claim.Level != reports.ClaimScaleToZero || !claim.MultiReplica || claim.Hardware {
			t.Errorf("the claim is %+v, want the top level with two replicas, and no hardware", claim)
		}
		if !report.Observations.Simulated {
			t.Error("the run is not marked as simulated")
		}
		if ids, physical := assigned(report); !slices.Equal(ids, gpus) ||
			!slices.EqualFunc(physical, gpus, strings.EqualFold) {
			t.Errorf("the replicas have %q, which are %q; want %q", ids, physical, gpus)
		}
		wantDeviceProof(t, report, 2)
	})

	step("time slices never count as distinct devices", func(t *testing.T) {
		node.kubectl(t, "create", "configmap", "slicing", "--from-literal=config="+slicing)
		node.kubectl(t, "patch", "daemonset", nvidiaPlugin, "--patch="+withSlicing)
		node.awaitGPUs(t, 4)

		run, dir := startRun(t, append(on, "--only=scale.out")...)
		run.exits(1)
		report := verified(t, dir)
		check := report.Check(reports.CheckScaleOut)
		t.Log(check.Message)
		if check.Status != reports.StatusFailed || !strings.Contains(check.Message, "time-slicing") {
			t.Errorf("%s is %s: %s", check.ID, check.Status, check.Message)
		}
		ids, _ := assigned(report)
		isWhole := func(id string) bool { return !strings.Contains(id, "::") }
		if len(ids) != 2 || slices.ContainsFunc(ids, isWhole) || report.Claim.MultiReplica {
			t.Errorf("the replicas have %q, and the claim is %+v", ids, report.Claim)
		}
	})
}

// assigned lists the devices of the replicas that served at once, as the plugin names them and as Assay traced them.
func assigned(report *reports.Report) (ids, physical []string) {
	for _, replica := range report.Observations.ServingAtOnce {
		for _, device := range replica.Devices {
			ids, physical = append(ids, device.ID), append(physical, device.Physical)
		}
	}
	slices.Sort(ids)
	slices.Sort(physical)
	return ids, physical
}
