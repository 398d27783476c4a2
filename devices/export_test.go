package devices_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/internal/programs"
)

func exported(t *testing.T, device string) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "new", "folder")
	wantError(t, devices.Export(device, dir))
	return dir
}

func profileText(t *testing.T, dir string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(dir, "profile.yaml"))
	wantError(t, err)
	return string(text)
}

func TestAnExportedFolderIsWholeAndLoadsTheSame(t *testing.T) {
	kubectl, err := programs.Find("kubectl")
	wantError(t, err)
	folders, err := filepath.Glob("*/profile.yaml")
	if n := len(devices.All()); err != nil || n != len(folders) {
		t.Errorf("%d profiles, want one for each of %q", n, folders)
	}
	eachProfile(t, func(t *testing.T, p *devices.Profile) {
		dir := exported(t, p.Name)
		got, err := devices.Load(dir)
		wantError(t, err)
		p.Default = false
		if !reflect.DeepEqual(got, p) || strings.Contains(profileText(t, dir), "extends") {
			t.Errorf("got %+v\nwant %+v", got, p)
		}
		output, err := exec.Command(kubectl, "kustomize", dir).CombinedOutput()
		for _, kind := range []string{"InferenceRuntime", "LLMService", "HardwareProfile"} {
			if err != nil || strings.Count(string(output), "\nkind: "+kind+"\n") != 1 {
				t.Fatalf("want one %s, got %v:\n%s", kind, err, output)
			}
		}
	})
}

func TestTheFoldersThatUsersCopyStayWhole(t *testing.T) {
	for _, name := range []string{"amd-mi300x", "ascend-310p-duo", "ascend-910b3", "intel-gaudi2", "nvidia-a10"} {
		if profileText(t, exported(t, name)) != profileText(t, name) {
			t.Errorf("%s is not exported as it is", name)
		}
	}
}

func TestExportOverwritesNothing(t *testing.T) {
	dir := exported(t, " Ascend ")
	wantError(t, devices.Export("nvidia-l4", dir), "already holds")
	if profileText(t, dir) != profileText(t, "ascend-910b3") {
		t.Error("the folder does not hold the vendor's default profile")
	}
	wantError(t, devices.Export("tpu", t.TempDir()), `unknown built-in profile "tpu"`, "nvidia-l4")
	wantError(t, devices.Export("amd", filepath.Join(dir, "profile.yaml")), "not a directory")
}
