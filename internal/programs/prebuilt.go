package programs

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"runtime"
)

// prebuilt is a set of programs that others have compiled: conda-forge's builds where a conda
// client is on PATH, and otherwise the same versions from their makers' release sites.
type prebuilt struct {
	// conda lists conda-forge package specifications.
	conda []string
	// assets is empty if the maker publishes no checksums.
	assets    []asset
	linuxOnly bool
}

const installConda = "install a conda client (micromamba, mamba or conda), " +
	"for example as https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html describes"

func (p prebuilt) install(ctx context.Context, dir string) error {
	if p.linuxOnly && runtime.GOOS != "linux" {
		return fmt.Errorf("these programs exist only for Linux, and this is %s; use a Linux machine, or name a cluster", runtime.GOOS)
	}
	for _, client := range []string{"micromamba", "mamba", "conda"} {
		if _, err := exec.LookPath(client); err != nil {
			continue
		}
		args := append([]string{"create", "--yes", "--quiet", "--prefix", dir, "--override-channels", "--channel", "conda-forge"}, p.conda...)
		_, err := Output(exec.CommandContext(ctx, client, args...))
		return err
	}
	if len(p.assets) == 0 {
		return errors.New("it is taken only from conda-forge; " + installConda)
	}
	for _, a := range p.assets {
		if err := a.forPlatform(runtime.GOOS, runtime.GOARCH).install(ctx, dir); err != nil {
			return fmt.Errorf("%w; try again, or %s", err, installConda)
		}
	}
	return nil
}
