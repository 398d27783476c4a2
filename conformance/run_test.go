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

	"github.com/assay-project/assay/conformance/internal/suites"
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

func TestARenderingFaultFailsOnlyItsOwnCheck(t *testing.T) {
	for _, fault := range suites.Faults() {
		if fault.Last().Level != reports.LevelRendering {
			continue
		}
		for _, profile := range devices.All() {
			report, _ := signed(t, Options{Device: profile.Name, Inject: strings.ToUpper(fault.Name)}, quietly)
			for _, check := range report.Checks {
				failed := check.Status == reports.StatusFailed && strings.Contains(check.Message, fault.Cause)
				if want := check.ID == fault.First().ID; want && !failed || !want && check.Status != reports.StatusPassed {
					t.Errorf("%s on %s: %+v", fault.Name, profile.Name, check)
				}
			}
			if report.Claim.Level != reports.ClaimNone || !slices.Equal(report.Run.InjectedFaults, []string{fault.Name}) {
				t.Errorf("%s on %s: claim %s, faults %q", fault.Name, profile.Name, report.Claim.Level, report.Run.InjectedFaults)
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
	dir := copyProfile(t, "    args:\n", "    env: [{name: HF_TOKEN, value: planted-one}]\n    args:\n"+
		"      - --api-key=planted-two\n      - --hf-token\n      - planted-three\n")
	report, out := signed(t, Options{Device: dir}, quietly)
	if text, _ := os.ReadFile(filepath.Join(out, "evidence/rendered/children.yaml")); !report.Passed() ||
		strings.Count(string(text), "REDACTED-") < 3 {
		t.Fatalf("shortfalls %q; the rendered objects lack the three placeholders:\n%s", report.Shortfalls(), text)
	}
	wantAbsent(t, out, "planted-")
}
