package conformance

import (
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/assay-project/assay/conformance/internal/run/config"
	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/internal/llamatest"
	"github.com/assay-project/assay/reports"
	"github.com/assay-project/assay/stub/engine"
)

// aTool puts an nvidia-smi on PATH that sees one A10, with the given processes on it.
func aTool(t *testing.T, processes string) {
	t.Helper()
	onPath(t, "nvidia-smi", "#!/bin/sh\n[ $1 = --query-compute-apps=pid ] && exec echo "+processes+"\necho 'GPU 0: "+
		"NVIDIA A10 (UUID: GPU-11111111-2222-3333-4444-555555555555)'\n")
}

func onPath(t *testing.T, name, script string) {
	t.Helper()
	tool := write(t, name, script)
	if err := os.Chmod(tool, 0o755); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", filepath.Dir(tool)+":"+os.Getenv("PATH"))
}

func TestARealEngineThatTalksNonsenseEarnsNoRuntimeLevel(t *testing.T) {
	url := llamatest.Start(t)
	aTool(t, "4242")
	t.Setenv(config.EndpointKeyVariable, "planted-bearer-key")
	report, dir := signed(t, Options{Device: "nvidia", Level: "runtime", Endpoint: url}, quietly)
	if check := report.Check(reports.CheckRuntimeInventory); check.Status != reports.StatusPassed ||
		report.Observations.RealEngine == nil {
		t.Errorf("inventory %+v and engine %+v, want both seen", check, report.Observations.RealEngine)
	}
	for _, id := range []reports.CheckID{reports.CheckRuntimeServes, reports.CheckRuntimeStreams} {
		if check := report.Check(id); check.Status != reports.StatusFailed {
			t.Errorf("%+v, want it failed", check)
		}
	}
	if report.Claim.Level != reports.ClaimRendering || report.Claim.Hardware {
		t.Errorf("claim %+v, want rendering only", report.Claim)
	}
	wantAbsent(t, dir, "planted-bearer-key")
}

func TestTheStubBesideARealToolIsNoHardwareEvidence(t *testing.T) {
	aTool(t, "4242")
	known := devices.All()[0].KnownAnswer
	server := httptest.NewServer(engine.New(engine.Config{
		Answers: map[string]string{known.Prompt: known.Answers[0] + " it is."},
	}))
	defer server.Close()
	report, _ := signed(t, Options{Device: "nvidia", Level: "runtime", Endpoint: server.URL}, quietly)
	if report.Claim.Level != reports.ClaimRuntime || report.Claim.Hardware || !report.Observations.Simulated {
		t.Errorf("claim %+v, want the runtime level, simulated; shortfalls %q", report.Claim, report.Shortfalls())
	}
}
