//go:build lab

package labtest

import (
	"context"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"github.com/assay-project/assay/conformance/internal/lab"
	"github.com/assay-project/assay/conformance/internal/release/build"
	"github.com/assay-project/assay/internal/programs"
)

// installAll runs `go install ./...` for Assay's commands, and leaves the test where their source cannot be found.
func installAll(t *testing.T) (bin string) {
	usual := home
	t.Cleanup(func() { home = usual })
	home = t.TempDir()
	bin = filepath.Join(home, "bin")
	install := programs.Go(t.Context(), "install", build.Module+"/conformance/cmd/assay")
	for _, command := range build.Commands {
		install.Args = append(install.Args, build.Module+"/"+string(command))
	}
	install.Env = append(install.Env, "GOBIN="+bin)
	_, err := programs.Output(install)
	must(t, err)
	t.Chdir(t.TempDir())
	return bin
}

func TestGoInstallRunsTheMainJobWithoutItsSource(t *testing.T) {
	installAll(t)
	run, dir := startRun(t, "--level=scale-to-zero", "--device=ascend")
	run.exits(0)
	wantTopLevel(t, verified(t, dir), 2)
}

func TestAPodRunsAnImagePushedToThePrintedRegistry(t *testing.T) {
	bin, dir := installAll(t), filepath.Join(t.TempDir(), "lab")
	t.Cleanup(func() { _, _ = lab.Down(context.Background(), dir) })
	output := start(t, "lab", "up", "--without-operator", "--dir", dir).exits(0)
	addresses := regexp.MustCompile(`push it to (\S+)/NAME:TAG.* pull it as (\S+)/NAME:TAG`).FindStringSubmatch(output)
	if addresses == nil {
		t.Fatal("the output does not say where to push an image")
	}

	own := build.ImageOf(build.Stub, bin)
	own.Arch, own.Args = runtime.GOARCH, []string{"pause"}
	image, err := own.Build()
	must(t, err)
	tag, err := name.NewTag(addresses[1] + "/own:v1")
	must(t, err)
	must(t, remote.Write(tag, image))

	kubectl, err := programs.Find("kubectl")
	must(t, err)
	for _, args := range [][]string{
		{"run", "own", "--image=" + addresses[2] + "/own:v1"},
		{"wait", "pod/own", "--for=condition=Ready", "--timeout=2m"},
	} {
		args = append(args, "--kubeconfig="+filepath.Join(dir, lab.KubeconfigFile), "--cache-dir="+t.TempDir())
		_, err := programs.Output(exec.Command(kubectl, args...))
		must(t, err)
	}
}
