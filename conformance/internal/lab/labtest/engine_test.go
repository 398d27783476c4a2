//go:build lab

package labtest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"

	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/lab"
	"github.com/assay-project/assay/conformance/internal/lab/engines"
	"github.com/assay-project/assay/conformance/internal/release/build"
	"github.com/assay-project/assay/internal/programs"
	"github.com/assay-project/assay/reports"
)

// TestRealEngineJob runs the README's command for a real engine, as it stands there.
func TestRealEngineJob(t *testing.T) {
	ownCache(t)
	keys, dir := t.TempDir(), filepath.Join(t.TempDir(), "report")
	must(t, reports.GenerateKeyPair(keys, ""))
	job := programs.Go(t.Context(), "test", "./conformance", "-level=scale-to-zero", "-device=ascend", "-engine=llama.cpp",
		"-v", "-timeout=1h", "-out="+dir, "-key="+filepath.Join(keys, "assay.key"))
	job.Dir = "../../../.."
	output, err := job.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	key, err := reports.LoadPublicKey(filepath.Join(keys, "assay.pub"))
	must(t, err)
	result, err := reports.Verify(dir, key)
	must(t, err)

	wantTopLevel(t, result.Report, 2)
	wantRealEngine(t, result.Report, dir, "llamacpp", "modelscope://")
	if !strings.Contains(string(output), realParts) {
		t.Errorf("the output does not say which parts were real:\n%s", output)
	}
	wantNoDisks(t)
}

const realParts = "SIMULATED RUN: this is no hardware evidence. The engine and its output were real, and the devices " +
	"were not."

// wantRealEngine checks that the stub had no part in the answers, and that every view of the report says so.
func wantRealEngine(t *testing.T, report *reports.Report, dir, engine, scheme string) {
	t.Helper()
	baseline := map[string]string{
		"model/engine": engine, "model/ID": scheme + engines.Model.ID, "model/revision": engines.Model.Revision,
	}
	for key, want := range baseline {
		if !slices.ContainsFunc(report.Baseline, func(item reports.BaselineItem) bool {
			return item.Key() == key && item.Value == want
		}) {
			t.Errorf("the baseline's %s is not %s", key, want)
		}
	}
	for _, view := range []string{reports.ReportFile, reports.HTMLFile, reports.MarkdownFile, reports.JUnitFile} {
		if !strings.Contains(readFile(t, dir, view), realParts) {
			t.Errorf("%s does not say which parts were real", view)
		}
	}
	wantPassedOnTheCPU(t, report)
	manifest := readFile(t, dir, "evidence/manifests/model/runtime.yaml")
	if strings.Contains(manifest, "Paris") || strings.Contains(manifest, "prewarm") {
		t.Errorf("the runtime holds the answer, or a download command of its own:\n%s", manifest)
	}
	if cache := readFile(t, dir, "evidence/cache/after-prewarm.txt"); !strings.Contains(cache, "\t269060552\t") {
		t.Errorf("the prewarm Job did not fetch the model's weights:\n%s", cache)
	}
}

// wantPassedOnTheCPU wants every check of the run passed, except those that look for load on the device.
// An engine on the CPU puts none there, so a pass of these would not be earned.
func wantPassedOnTheCPU(t *testing.T, report *reports.Report) {
	t.Helper()
	if report.Check(reports.CheckRuntimeOnDevice).Status != reports.StatusNotApplicable {
		t.Errorf("the report does not say that %s is not applicable", reports.CheckRuntimeOnDevice)
	}
	for _, check := range report.Checks {
		want := reports.StatusPassed
		if check.ID == reports.CheckRuntimeOnDevice || check.ID == reports.CheckIntegratedOnDevice {
			want = reports.StatusNotApplicable
		}
		if check.Status != want {
			t.Errorf("%s is %s, want %s: %s", check.ID, check.Status, want, check.Message)
		}
	}
}

func readFile(t *testing.T, dir, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(dir, name))
	must(t, err)
	return string(text)
}

// The image is as a user's own would be: llama.cpp's server, with no Python and no vendor's tool.
func TestAUsersImageServesBehindNVIDIAFromHuggingFace(t *testing.T) {
	quiet := func(string) {}
	system, err := build.SystemLayer(t.Context(), quiet)
	must(t, err)
	llama, err := build.PackageLayer(t.Context(), programs.Llama, "/opt/llama.cpp", quiet)
	must(t, err)
	image, err := build.FromLayers(runtime.GOARCH,
		v1.Config{Entrypoint: []string{"/opt/llama.cpp/bin/llama-server"}, User: "1000"}, system, llama)
	must(t, err)
	folder, err := layout.Write(t.TempDir(), empty.Index)
	must(t, err)
	must(t, folder.AppendImage(image))

	run, dir := startRun(t, "--level=integrated", "--device=nvidia", "--engine=LLAMA.CPP",
		"--engine-image="+string(folder))
	run.exits(0, "nvidia-smi shows 1 x NVIDIA A10, marked as simulated")
	wantRealEngine(t, verified(t, dir), dir, "llamacpp", "hf://")
}

func TestADiskGoesWithItsLabHoweverThatEnds(t *testing.T) {
	ownCache(t)
	// The node is killed outright, so its disk stays.
	dir := filepath.Join(t.TempDir(), "lab")
	t.Cleanup(func() { _, _ = lab.Down(context.Background(), dir) })
	start(t, "lab", "up", "--engine=llama.cpp", "--dir", dir).exits(0, "no hardware evidence", "are real")
	pid, err := strconv.Atoi(readFile(t, dir, "lab.pid"))
	must(t, err)
	processes := append(descendants(pid), fmt.Sprintf("/proc/%d/stat", pid))
	must(t, syscall.Kill(pid, syscall.SIGKILL))
	wantGone(t, processes)
	abandoned := onDisks(t, "*/state")
	if len(abandoned) != 1 {
		t.Fatalf("disks %q, want the killed lab's", abandoned)
	}

	// The next lab empties that disk. Its own caller is then killed, and it empties its own.
	run, _ := startRun(t, "--level=runtime", "--device=ascend", "--engine=llama.cpp")
	if !run.until("waiting for the engine to load") {
		t.Fatal("the engine never ran")
	}
	if inUse := onDisks(t, "*/state/containerd"); len(inUse) != 1 || strings.HasPrefix(inUse[0], abandoned[0]) {
		t.Errorf("images are in %q, want them only on the new lab's disk", inUse)
	}
	must(t, run.cmd.Process.Kill())
	run.exits(-1)
	must(t, kube.Await(t.Context(), "the disks to be empty", time.Minute, func(context.Context) error {
		if left := onDisks(t, "*/*"); len(left) > 0 {
			return errors.New(strings.Join(left, " "))
		}
		return nil
	}))

	start(t, "lab", "up", "--engine=llama.cpp", "--dir", dir).exits(0)
	start(t, "lab", "down", "--dir", dir).exits(0, "is down")
	wantNoDisks(t)
}
