//go:build lab

package labtest

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/assay-project/assay/internal/programs"
	"github.com/assay-project/assay/reports"
)

func TestMainJob(t *testing.T) {
	run, dir := startRun(t, "--level=scale-to-zero", "--device=NVIDIA", "--scaler-mode=metrics-api",
		"--workaround=<b>none</b>",
		"--verbose=false")
	output := run.exits(0, "0 → 1 → 2 → 0", "assay verify "+dir+" --key "+publicKey())
	if first, _, _ := strings.Cut(output, "\n"); !strings.Contains(first, "no hardware evidence") ||
		!strings.Contains(first, "-kubeconfig") {
		t.Errorf("the first line does not say that the run is simulated, and how to use hardware: %q", first)
	}
	if lines := strings.Count(output, "\n"); lines > 50 || strings.Count(output, "scale.drain passed") != 1 {
		t.Errorf("a pass took %d lines, want at most 50 with one for each check", lines)
	}
	report := verified(t, dir)
	wantTopLevel(t, report, 2)
	wantDeviceProof(t, report, 2)
	if !slices.Contains(report.Claim.Integrations, "scaler/metrics-api") ||
		slices.Contains(report.Claim.Integrations, "scaler/external-push") {
		t.Errorf("integrations %q, want only the scaler mode that ran", report.Claim.Integrations)
	}
	for _, role := range []string{"operator", "gateway", "engine", "prewarm", "keda", "keda-adapter", "device-plugin"} {
		if !slices.ContainsFunc(report.Images, func(i reports.Image) bool {
			return i.Role == role && i.Digest != "" && i.PlatformDigest == i.Digest && len(i.Notes) == 0
		}) {
			t.Errorf("no image of the %s that both ran and is in the registry", role)
		}
	}
	for _, pattern := range []string{
		"logs/operator/*/*", "logs/gateway/*/*", "logs/prewarm/*/*", "logs/keda/*/*", "logs/device-plugin/*/*",
		"capacity/before.json", "capacity/peak.json", "capacity/after.json", "manifests/model/service.yaml",
		"cluster/events.txt", "final/llmservices.yaml", "requests/scale.cold.jsonl", "metrics/scale.out-*", "progress.log",
	} {
		if found, _ := filepath.Glob(filepath.Join(dir, "evidence", pattern)); len(found) == 0 {
			t.Errorf("no evidence at %s", pattern)
		}
	}
	for _, item := range report.Baseline {
		if (item.Value == "" || item.Source == "") == (item.Unknown == "") {
			t.Errorf("the baseline item %s has neither a value with its source nor a reason", item.Key())
		}
	}
	wantOrigins(t, report)
	wantNoHomeFolder(t, dir)
	for _, replica := range report.Observations.ServingAtOnce {
		if info, err := os.Stat(filepath.Join(dir, "evidence/logs/backend", replica.Pod, "serving.log")); err != nil ||
			info.Size() == 0 {
			t.Fatalf("the log of %s, which scale-to-zero deleted, was not kept: %v", replica.Pod, err)
		}
	}

	start(t, "verify", dir, "--key", publicKey()).exits(0)
	log := filepath.Join(dir, "evidence/logs/backend", report.Observations.ServingAtOnce[0].Pod, "serving.log")
	text, err := os.ReadFile(log)
	must(t, err)
	text[0] ^= 1
	must(t, os.WriteFile(log, text, 0o644))
	start(t, "verify", dir, "--key", publicKey()).exits(1, "serving.log")
}

// wantOrigins expects the report to say how the containerd and the KEDA in this host's cache were made.
func wantOrigins(t *testing.T, report *reports.Report) {
	t.Helper()
	for name, p := range map[string]programs.Package{"containerd": programs.Containerd, "KEDA": programs.KEDA} {
		origin, err := p.Origin()
		must(t, err)
		if !slices.ContainsFunc(report.Baseline, func(item reports.BaselineItem) bool {
			return item.Name == name+" origin" && item.Value == origin
		}) {
			t.Errorf("the baseline does not say that %s is %q", name, origin)
		}
	}
}

func wantTopLevel(t *testing.T, report *reports.Report, replicas int) {
	t.Helper()
	claim, lifecycle := report.Claim, []int{0, 1, 2, 0}
	if replicas == 1 {
		lifecycle = []int{0, 1, 0}
	}
	if claim.Level != reports.ClaimScaleToZero || claim.Hardware || claim.EndToEnd || claim.MultiDevice ||
		claim.MultiReplica != (replicas > 1) || !slices.Equal(claim.Lifecycle, lifecycle) {
		t.Fatalf("claim %+v, want the top level with %d replicas and no hardware; shortfalls: %q",
			claim, replicas, report.Shortfalls())
	}
	physical := map[reports.AssignedDevice]bool{}
	for _, replica := range report.Observations.ServingAtOnce {
		device := replica.Devices[0]
		if device.Physical != "" {
			physical[reports.AssignedDevice{Node: device.Node, Physical: device.Physical}] = true
		}
	}
	if len(physical) != replicas {
		t.Errorf("the replicas were on %+v, want %d distinct devices", report.Observations.ServingAtOnce, replicas)
	}
}
