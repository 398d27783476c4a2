package conformance

import (
	"context"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/assay-project/assay/conformance/internal/faults"
	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/reports"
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
