// Package sample makes up reports for tests. None of its figures was measured.
package sample

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/assay-project/assay/reports"
	"github.com/assay-project/assay/reports/view"
)

// Hostile is text that would be markup, a table cell, a terminal command or a broken encoding if it were not escaped.
const Hostile = "<script>document.title='owned'</script><img src=x> a|b `c` [l](//x) ]]> \x1b[2J\x00\xff\u202e\r\n" +
	"::error::x\n```"

// Log is the evidence file that every sample has.
const Log = "evidence/logs/backend/qwen-0/engine.log"

// Started is when every sample's run began.
var Started = time.Date(2026, 1, 15, 9, 30, 0, 0, time.UTC)

// Digest returns a well-formed digest of one repeated digit.
func Digest(digit string) string { return "sha256:" + strings.Repeat(digit, 64) }

// Simulated returns a simulated run that passed the top level.
func Simulated() *reports.Report {
	r := reports.New("ascend-910b3", reports.LevelScaleToZero)
	r.Run = reports.Run{
		ID: "sample", AssayVersion: "dev", Implementation: "assay", ScalerMode: "external-push",
		Stack:   &reports.Stack{Name: "assay", Version: "v1.2.0"},
		Started: Started, Ended: Started.Add(95 * time.Second),
		Command: "assay run --level scale-to-zero --device ascend-910b3",
	}
	for i, check := range r.Checks {
		r.Record(reports.Check{
			ID: check.ID, Status: reports.StatusPassed, Message: "a made-up result, for tests of the report format",
			Duration: reports.Seconds(i) / 2, Evidence: []string{Log},
		})
	}
	r.Observations = reports.Observations{
		Simulated: true, PrewarmEnabled: true, Lifecycle: []int{0, 1, 2, 0},
		DeviceUses: deviceUses(), DeviceReadings: deviceReadings(),
		ServingAtOnce: []reports.Replica{
			{Pod: "qwen-0", Devices: []reports.AssignedDevice{{Node: "node-a", ID: "Ascend910-4", Physical: "4"}}},
			{Pod: "qwen-1", Devices: []reports.AssignedDevice{{Node: "node-a", ID: "Ascend910-3", Physical: "3"}}},
		},
		Integrations: []reports.Integration{{Kind: "cache", Name: "pvc", Used: true}, {Kind: "scheduler", Name: "volcano"}},
	}
	for _, s := range [][4]int{{0, 0, 0, 0}, {12, 0, 0, 1}, {13, 1, 0, 1}, {17, 1, 1, 1}, {20, 1, 1, 0}, {26, 1, 1, 9},
		{34, 2, 1, 9}, {39, 2, 2, 7}, {52, 2, 2, 2}, {58, 2, 2, 0}, {72, 0, 0, 0}, {90, 0, 0, 0}} {
		r.Observations.Timeline = append(r.Observations.Timeline, reports.Sample{
			Time: Started.Add(time.Duration(s[0]) * time.Second), Replicas: s[1], Ready: s[2], Demand: new(float64(s[3])),
		})
	}
	r.Baseline = []reports.BaselineItem{
		reports.Known("driver", "version", "24.10", "npu-smi info"),
		reports.Known("cluster", "Kubernetes", "v1.37.2", "GET /version"),
		reports.Unknown("driver", "firmware", "the tool does not print it"),
	}
	r.Images = []reports.Image{
		{
			Role: "operator", Reference: "registry.example/assay/operator:v1", Tag: "v1", Platform: "linux/arm64",
			Digest: Digest("a"), IndexDigest: Digest("a"), PlatformDigest: Digest("b"),
			ImageID: "registry.example/assay/operator@" + Digest("a"),
		},
		{
			Role: "engine", Reference: "registry.example/assay/stub:v1", Tag: "v1", Platform: "linux/arm64",
			Digest: Digest("c"), ImageID: Digest("c"), Notes: []reports.ImageNote{
				{Kind: reports.NoteSideLoaded, Detail: "not pullable"},
			},
		},
	}
	r.Timings = []reports.Timing{
		{Name: "prewarm", Duration: 2.5}, {Name: "cold start", Duration: 5}, {Name: "scale-down", Duration: 14},
	}
	r.ColdStart = []reports.Phase{
		{Name: "schedule", Duration: 0.5}, {Name: "pull", Start: 0.5, Duration: 1}, {Name: "load", Start: 1.5, Duration: 3},
		{Name: "ready", Start: 4.5, Duration: 0.4}, {Name: "first token", Start: 4.9, Duration: 0.1},
	}
	r.Workarounds, r.Untested = []string{"a made-up workaround"}, []string{"node reboot"}
	return r
}

// Hardware returns Simulated as if a real engine had run on physical devices.
func Hardware() *reports.Report {
	r := Simulated()
	r.Observations.Simulated = false
	r.Observations.PhysicalDevice = &reports.Proof{Detail: "a made-up device", Source: "a test"}
	r.Observations.RealEngine = &reports.Proof{Detail: "a made-up engine", Source: "a test"}
	return r
}

// OnFiles moves r to a stack of that name which is described by files, and cannot prewarm. It returns r.
func OnFiles(r *reports.Report, name string) *reports.Report {
	r.Run.Stack = &reports.Stack{Name: name, Version: "0.15.0", Digest: Digest("f")}
	r.Run.Implementation, r.Observations.PrewarmEnabled = "", false
	r.Record(reports.Check{ID: reports.CheckScalePrewarm, Status: reports.StatusNotApplicable, Message: "it has none"})
	return r
}

// WithHostileText returns Simulated with Hostile in every field that a cluster, a model or a user fills.
func WithHostileText() *reports.Report {
	r := Simulated()
	r.Device, r.Run.ID, r.Run.Command, r.Run.Error, r.Run.Implementation = Hostile, Hostile, Hostile, Hostile, Hostile
	r.Run.Stack = &reports.Stack{Name: Hostile, Version: Hostile}
	r.Run.InjectedFaults, r.Workarounds, r.Untested = []string{Hostile}, []string{Hostile}, []string{Hostile}
	r.Record(reports.Check{
		ID: "extended." + Hostile, Status: reports.StatusFailed, Message: Hostile, Evidence: []string{"javascript:x", "../x"},
	})
	r.Baseline = append(r.Baseline, reports.Known(Hostile, Hostile, Hostile, Hostile))
	r.Images[1].Role, r.Images[1].Reference, r.Images[1].ImageID, r.Images[1].Notes[0].Detail = Hostile, Hostile, Hostile,
		Hostile
	r.Baseline = append(r.Baseline, reports.Known("model", "ID", Hostile, Hostile))
	r.Measurements = []reports.Measurement{reports.NewMeasurement(reports.MetricColdStart, 0, []float64{5}, Hostile)}
	r.Timings[0].Name, r.ColdStart[0].Name, r.Observations.ServingAtOnce[0].Pod = Hostile, Hostile, Hostile
	r.Observations.Integrations[0].Name, r.Observations.Integrations[1].Name = Hostile, Hostile
	r.Record(reports.Check{ID: reports.CheckIntegratedIsolation, Status: reports.StatusNotApplicable, Message: Hostile})
	r.Observations.DeviceUses = append(r.Observations.DeviceUses, reports.DeviceUse{
		Check: Hostile, Engine: Hostile, Node: Hostile, Devices: []string{Hostile},
		Method: reports.MethodOpenFiles, OpenFiles: []string{Hostile}, Reason: Hostile,
	})
	reading := Reading(50, reports.MomentServing, Hostile, Hostile, 30000, 20)
	reading.Node, reading.Health = Hostile, Hostile
	r.Observations.DeviceReadings = append(r.Observations.DeviceReadings, reading)
	return r
}

// Key returns a new key, whose PublicPath is set.
func Key(t testing.TB) *reports.SigningKey {
	t.Helper()
	dir := t.TempDir()
	Must(t, reports.GenerateKeyPair(dir, ""))
	key, err := reports.LoadSigningKey(filepath.Join(dir, reports.PrivateKeyFile))
	Must(t, err)
	return key
}

// Folder finishes r in a new folder that holds Log.
func Folder(t testing.TB, r *reports.Report, key *reports.SigningKey) string {
	t.Helper()
	dir := t.TempDir()
	Write(t, filepath.Join(dir, Log), "2026-01-15T09:30:13Z a made-up log\n")
	Must(t, view.Finish(dir, r, key))
	return dir
}

// Write writes a file and the folders above it.
func Write(t testing.TB, path, content string) {
	t.Helper()
	Must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	Must(t, os.WriteFile(path, []byte(content), 0o644))
}

// Read returns the content of the file at the joined path.
func Read(t testing.TB, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	Must(t, err)
	return string(data)
}

// Must ends the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// WantError fails the test unless err mentions want.
func WantError(t testing.TB, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want one with %q", err, want)
	}
}
