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
		original := strings.Replace(profileText(t, name), "default: true\n", "", 1)
		if !strings.HasSuffix(profileText(t, exported(t, name)), "\n"+original) {
			t.Errorf("%s is not exported as it is", name)
		}
	}
}

func TestAnExportedFolderSaysWhatItIsACopyOf(t *testing.T) {
	eachProfile(t, func(t *testing.T, p *devices.Profile) {
		dir := exported(t, p.Name)
		if strings.Contains(profileText(t, dir), "default:") {
			t.Error("the copy says that it is its vendor's default")
		}
		for _, file := range []string{"profile.yaml", "runtime.yaml", "hardwareprofile.yaml", "service.yaml"} {
			text, err := os.ReadFile(filepath.Join(dir, file))
			wantError(t, err)
			if !strings.HasPrefix(string(text), "# A copy of the profile "+p.Name+".") {
				t.Errorf("%s starts with %.80q", file, text)
			}
		}
	})
}

func TestWhatACopyKeepsOfAnotherVendorIsNamed(t *testing.T) {
	for _, test := range []struct {
		from, to, domain string
		files            []string
	}{
		{"nvidia", "acme", "nvidia.com", []string{"hardwareprofile.yaml", "profile.yaml", "runtime.yaml"}},
		{"ascend", "nvidia", "huawei.com", []string{"hardwareprofile.yaml", "profile.yaml", "runtime.yaml"}},
		{"ascend", "huawei", "", nil},
	} {
		dir := exported(t, test.from)
		runtime := filepath.Join(dir, "runtime.yaml")
		text, err := os.ReadFile(runtime)
		wantError(t, err)
		edited := strings.Replace(string(text), "vendor: "+test.from, "vendor: "+test.to, 1)
		wantError(t, os.WriteFile(runtime, []byte(edited), 0o644))
		got, err := devices.Load(dir)
		wantError(t, err)
		var want []string
		for _, file := range test.files {
			want = append(want, filepath.Join(dir, file)+" still has names under "+test.domain+
				", but the vendor is "+test.to+"; change or remove them")
		}
		if !reflect.DeepEqual(got.Warnings, want) {
			t.Errorf("got %q\nwant %q", got.Warnings, want)
		}
	}
}

func TestExportOverwritesNothing(t *testing.T) {
	dir := exported(t, " Ascend ")
	wantError(t, devices.Export("nvidia-l4", dir), "already holds")
	if profileText(t, dir) != profileText(t, exported(t, "ascend-910b3")) {
		t.Error("the folder does not hold the vendor's default profile")
	}
	wantError(t, devices.Export("tpu", t.TempDir()), `unknown built-in profile "tpu"`, "nvidia-l4")
	wantError(t, devices.Export("amd", filepath.Join(dir, "profile.yaml")), "not a directory")
}
