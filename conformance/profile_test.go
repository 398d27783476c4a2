package conformance

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/assay-project/assay/reports"
)

// copyProfile returns a user's folder that is nvidia-a10 with some text replaced.
func copyProfile(t *testing.T, oldNew ...string) string {
	t.Helper()
	dir := t.TempDir()
	for _, file := range []string{"profile.yaml", "runtime.yaml", "service.yaml", "hardwareprofile.yaml"} {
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

func TestAReportSaysWhetherItsProfileWasEdited(t *testing.T) {
	for device, want := range map[string]string{
		"nvidia":                            "built-in",
		copyProfile(t, "[Paris]", "[Rome]"): "edited copy of a built-in",
		copyProfile(t, "name: nvidia-a10\n", "name: my-a10\n"): "custom",
	} {
		report, dir := signed(t, Options{Device: device}, quietly)
		if !slices.ContainsFunc(report.Baseline, func(item reports.BaselineItem) bool {
			return item.Key() == "accelerator/profile" && item.Value == want
		}) {
			t.Errorf("the baseline does not call the profile %s: %+v", want, report.Baseline[0])
		}
		if kept := read(t, filepath.Join(dir, "evidence/manifests/profile.yaml")); strings.Contains(kept,
			"Rome") != strings.HasPrefix(want, "edited") {
			t.Errorf("the evidence of a profile that is %s:\n%s", want, kept)
		}
	}
}

func TestAProfilesDigestFollowsItsValuesOnly(t *testing.T) {
	digest := func(options Options) string {
		report, _ := signed(t, options, quietly)
		i := slices.IndexFunc(report.Baseline, func(item reports.BaselineItem) bool { return item.Name == "profile digest" })
		return report.Baseline[i].Value
	}
	original := digest(Options{Device: "nvidia"})
	if original != digest(Options{Device: copyProfile(t, "\n", "\r\n", "kind:", "# mine\nkind:"), MaxReplicas: 3}) {
		t.Error("a comment, a line end or an option changes the digest")
	}
	with := func(name, value string) string {
		variable := "  container:\n    env: [{name: " + name + ", value: " + value + "}]\n"
		return digest(Options{Device: copyProfile(t, "  container:\n", variable)})
	}
	if with("DB_PASS", "hunter") != with("DB_PASS", "correct-horse-7") {
		t.Error("a guess of a password can be tested against the digest")
	}
	if with("TUNING", "fast-and-loose") == with("TUNING", "slow-and-steady") {
		t.Error("an unfamiliar setting leaves the digest as it is")
	}
	for _, edit := range [][]string{{"[Paris]", "[Rome]"}, {"vllm/vllm-openai", "my/fork"},
		{"prewarm: true", "prewarm: false"}} {
		if original == digest(Options{Device: copyProfile(t, edit...)}) {
			t.Errorf("%q leaves the digest as it is", edit)
		}
	}
}
