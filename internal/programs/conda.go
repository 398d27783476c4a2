package programs

import (
	"context"
	"errors"
	"os/exec"
)

// conda is a list of conda-forge package specifications.
type conda []string

func (specs conda) install(ctx context.Context, dir string) error {
	for _, client := range []string{"micromamba", "mamba", "conda"} {
		if _, err := exec.LookPath(client); err != nil {
			continue
		}
		args := append([]string{"create", "--yes", "--quiet", "--prefix", dir, "--override-channels", "--channel", "conda-forge"}, specs...)
		_, err := Output(exec.CommandContext(ctx, client, args...))
		return err
	}
	return errors.New("no conda client (micromamba, mamba or conda) is on PATH; " +
		"install one, for example as https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html describes")
}
