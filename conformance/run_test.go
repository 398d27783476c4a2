package conformance

import (
	"context"
	"io"
	"io/fs"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/assay-project/assay/conformance/internal/faults"
	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/internal/llamatest"
	"github.com/assay-project/assay/reports"
	"github.com/assay-project/assay/stub/engine"
)

// signed performs a run with a new key, and returns its report as a verifier reads it.
func signed(t *testing.T, options Options, perform func(Options) (*Result, error)) (*reports.Report, string) {
	t.Helper()
	keys := t.TempDir()
	if err := reports.GenerateKeyPair(keys, ""); err != nil {
		t.Fatal(err)
	}
	options.Key, options.Out = filepath.Join(keys, "assay.key"), t.TempDir()
	result, err := perform(options)
	if err != nil {
		t.Fatal(err)
	}
	key, err := reports.LoadPublicKey(filepath.Join(keys, "assay.pub"))
	if err != nil {
		t.Fatal(err)
	}
	verified, err := reports.Verify(result.Dir, key)
	if err != nil {
		t.Fatal(err)
	}
	return verified.Report, result.Dir
}

func quietly(options Options) (*Result, error) { return Run(context.Background(), options, io.Discard) }

func TestTheSuitesHaveExactlyTheCoreChecks(t *testing.T) {
	for _, suite := range (settings{level: reports.LevelScaleToZero}).suites() {
		var ids []reports.CheckID
		for _, check := range suite.Checks {
			ids = append(ids, check.ID)
		}
		if want := reports.Level(suite.Name).Checks(); !slices.Equal(slices.Sorted(slices.Values(ids)), slices.Sorted(slices.Values(want))) {
			t.Errorf("%s has %q, want %q", suite.Name, ids, want)
		}
	}
}

func TestEveryCoreCheckHasAFault(t *testing.T) {
	for _, id := range reports.CoreChecks(reports.LevelScaleToZero) {
		if !slices.ContainsFunc(faults.All, func(f faults.Fault) bool { return slices.Contains(f.Fails, id) }) {
			t.Errorf("no fault fails %s", id)
		}
	}
}

func TestARenderingFaultFailsOnlyItsOwnCheck(t *testing.T) {
	for _, fault := range faults.All {
		if fault.LastLevel() != reports.LevelRendering {
			continue
		}
		for _, profile := range devices.All() {
			report, _ := signed(t, Options{Device: profile.Name, Inject: strings.ToUpper(fault.Name)}, quietly)
			for _, check := range report.Checks {
				failed := check.Status == reports.StatusFailed && strings.Contains(check.Message, fault.Cause)
				if want := check.ID == fault.Fails[0]; want && !failed || !want && check.Status != reports.StatusPassed {
					t.Errorf("%s on %s: %+v", fault.Name, profile.Name, check)
				}
			}
			if report.Claim.Level != reports.ClaimNone || !slices.Equal(report.Run.InjectedFaults, []string{fault.Name}) {
				t.Errorf("%s on %s: claim %s, faults %q", fault.Name, profile.Name, report.Claim.Level, report.Run.InjectedFaults)
			}
		}
	}
}

func TestWhatDoesNotRunOrCannotLookLowersTheClaim(t *testing.T) {
	type body = func(context.Context, *harness.Run) (string, error)
	for want, lastCheck := range map[reports.Status][]body{
		reports.StatusNotRun:        {nil},
		reports.StatusSkipped:       {func(context.Context, *harness.Run) (string, error) { return "fine", harness.Skip("no") }},
		reports.StatusNotApplicable: {func(context.Context, *harness.Run) (string, error) { return "", harness.NotApplicable("no") }},
		reports.StatusError: {
			func(context.Context, *harness.Run) (string, error) { return "", nil },
			func(context.Context, *harness.Run) (string, error) { panic("bug") },
		},
	} {
		for _, replacement := range lastCheck {
			report, _ := signed(t, Options{Device: "ascend"}, func(options Options) (*Result, error) {
				s, _ := options.understand()
				st, err := survey(t.Context(), s, io.Discard)
				if err != nil {
					return nil, err
				}
				return st.run(t.Context(), func(suite harness.Suite, perform func(harness.Check) reports.Check) {
					for _, check := range suite.Checks {
						if check.ID == reports.CheckRenderingProbes {
							check.Run = replacement
						}
						if check.Run != nil {
							perform(check)
						}
					}
				})
			})
			if got := report.Check(reports.CheckRenderingProbes).Status; got != want || report.Claim.Level != reports.ClaimNone {
				t.Errorf("status %s and claim %s, want %s and none", got, report.Claim.Level, want)
			}
		}
	}
}

func TestAReportNeverMixesWithOtherFiles(t *testing.T) {
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	mine := write(t, "notes.txt", "mine")
	_, err := quietly(Options{Device: "ascend", Out: filepath.Dir(mine)})
	wantError(t, err, "not empty")
}

// copyProfile returns a user's folder that is nvidia-a10 with some text replaced.
func copyProfile(t *testing.T, oldNew ...string) string {
	t.Helper()
	dir := t.TempDir()
	for _, file := range []string{"profile.yaml", "runtime.yaml", "service.yaml"} {
		text, err := os.ReadFile(filepath.Join("devices/nvidia-a10", file))
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, file), []byte(strings.NewReplacer(oldNew...).Replace(string(text))), 0o644)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func wantAbsent(t *testing.T, dir string, secrets ...string) {
	t.Helper()
	err := filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		text, _ := os.ReadFile(path)
		for _, secret := range secrets {
			if strings.Contains(string(text), secret) {
				t.Errorf("%s holds %s", path, secret)
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestSecretsThatAProfileSpellsOutStayOutOfTheReport(t *testing.T) {
	dir := copyProfile(t, "    args:\n", "    env: [{name: HF_TOKEN, value: planted-one}]\n    args:\n      - --api-key=planted-two\n      - --hf-token\n      - planted-three\n")
	report, out := signed(t, Options{Device: dir}, quietly)
	if text, _ := os.ReadFile(filepath.Join(out, "evidence/rendered/children.yaml")); !report.Passed() || strings.Count(string(text), "REDACTED-") < 3 {
		t.Fatalf("shortfalls %q; the rendered objects lack the three placeholders:\n%s", report.Shortfalls(), text)
	}
	wantAbsent(t, out, "planted-")
}

// aTool puts an nvidia-smi on PATH that sees one A10, with the given processes on it.
func aTool(t *testing.T, processes string) {
	t.Helper()
	tool := write(t, "nvidia-smi", "#!/bin/sh\n[ $1 = --query-compute-apps=pid ] && exec echo "+processes+"\necho 'GPU 0: NVIDIA A10 (UUID: GPU-11111111-2222-3333-4444-555555555555)'\n")
	if err := os.Chmod(tool, 0o755); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", filepath.Dir(tool)+":"+os.Getenv("PATH"))
}

func TestARealEngineThatTalksNonsenseEarnsNoRuntimeLevel(t *testing.T) {
	url := llamatest.Start(t)
	aTool(t, "4242")
	t.Setenv(endpointKeyVariable, "planted-bearer-key")
	report, dir := signed(t, Options{Device: "nvidia", Level: "runtime", Endpoint: url}, quietly)
	if check := report.Check(reports.CheckRuntimeInventory); check.Status != reports.StatusPassed || report.Observations.RealEngine == nil {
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

func TestAnIdleDeviceDoesNotVouchForAnEndpoint(t *testing.T) {
	for processes, want := range map[string]bool{"4242": true, "": false} {
		aTool(t, processes)
		report, _ := signed(t, Options{Device: "nvidia", Level: "runtime", Endpoint: "http://127.0.0.1:1"}, quietly)
		if got := report.Observations.PhysicalDevice != nil; got != want {
			t.Errorf("with the processes %q, a physical device is %t", processes, got)
		}
	}
}

func TestTheStubBesideARealToolIsNoHardwareEvidence(t *testing.T) {
	aTool(t, "4242")
	known := devices.All()[0].KnownAnswer
	server := httptest.NewServer(engine.New(engine.Config{Answers: map[string]string{known.Prompt: known.Answers[0] + " it is."}}))
	defer server.Close()
	report, _ := signed(t, Options{Device: "nvidia", Level: "runtime", Endpoint: server.URL}, quietly)
	if report.Claim.Level != reports.ClaimRuntime || report.Claim.Hardware || !report.Observations.Simulated {
		t.Errorf("claim %+v, want the runtime level, simulated; shortfalls %q", report.Claim, report.Shortfalls())
	}
}
