package programs

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"time"
)

// prebuilt is a set of programs that others have compiled: conda-forge's builds where a conda client is on PATH and
// has them, and otherwise the same versions from their makers' release sites.
type prebuilt struct {
	// conda lists conda-forge package specifications.
	conda []string
	// assets is empty if the maker publishes no checksums. A host with no conda client then gets micromamba.
	assets    release
	linuxOnly bool
}

// micromamba is a conda client in one file.
var micromamba = Package{
	Name: "micromamba-" + micromambaVersion, Cost: 10 * time.Second, source: release{micromambaAsset},
}

// usingConda is taken by each run of a conda client, since they all write to one cache of packages.
var usingConda = make(turn, 1)

const installConda = "install a conda client (micromamba, mamba or conda), " +
	"for example as https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html describes"

func (p prebuilt) install(ctx context.Context, to destination) error {
	if p.linuxOnly && runtime.GOOS != "linux" {
		return fmt.Errorf("these programs exist only for Linux, and this is %s; use a Linux machine, or name a cluster",
			runtime.GOOS)
	}
	for _, client := range []string{"micromamba", "mamba", "conda"} {
		if _, err := exec.LookPath(client); err == nil {
			return p.createOrDownload(ctx, to, client)
		}
	}
	if len(p.assets) == 0 {
		return p.createWithOwnClient(ctx, to)
	}
	if err := p.assets.install(ctx, to); err != nil {
		return fmt.Errorf("%w; try again, or %s", err, installConda)
	}
	return nil
}

// createOrDownload turns to the makers' sites if the client fails. conda-forge lacks some versions on some platforms,
// such as Kubernetes on Linux arm64.
func (p prebuilt) createOrDownload(ctx context.Context, to destination, client string) error {
	condaErr := p.create(ctx, to, client)
	if condaErr == nil || len(p.assets) == 0 || ctx.Err() != nil {
		return condaErr
	}
	to.step.say("downloading it from its makers, since " + client + " failed: " + oneLine(condaErr))
	if err := os.RemoveAll(to.dir); err != nil {
		return err
	}
	if err := p.assets.install(ctx, to); err != nil {
		return fmt.Errorf("%w; and from its makers: %w", condaErr, err)
	}
	return nil
}

func (p prebuilt) createWithOwnClient(ctx context.Context, to destination) error {
	if err := Install(ctx, to.step.progress, micromamba); err != nil {
		return fmt.Errorf("%w; try again, or %s", err, installConda)
	}
	dir, err := micromamba.Dir()
	if err != nil {
		return err
	}
	// Its cache of packages then lies in Assay's cache too.
	return p.create(ctx, to, filepath.Join(dir, "bin", "micromamba"), "MAMBA_ROOT_PREFIX="+filepath.Join(dir, "root"))
}

func (p prebuilt) create(ctx context.Context, to destination, client string, env ...string) error {
	release, err := usingConda.take(ctx, to.step)
	if err != nil {
		return err
	}
	defer release()
	to.step.expect(to.usualTime)
	args := []string{"create", "--yes", "--quiet", "--prefix", to.dir, "--override-channels", "--channel", "conda-forge"}
	cmd := exec.CommandContext(ctx, client, append(args, p.conda...)...)
	cmd.Env = append(os.Environ(), env...)
	_, err = Output(cmd)
	return err
}
