package programs

import (
	"context"
	"os/exec"
	"path/filepath"
	"time"
)

// Python is a package of programs from conda-forge, among them a Python, into which addLibraries installs more.
func Python(
	name string, cost time.Duration, conda []string, addLibraries func(ctx context.Context, dir string) error,
) Package {
	return Package{Name: name, Cost: cost, source: python{conda, addLibraries}}
}

type python struct {
	conda        []string
	addLibraries func(ctx context.Context, dir string) error
}

func (p python) install(ctx context.Context, to destination) error {
	if err := (prebuilt{conda: p.conda}).install(ctx, to); err != nil {
		return err
	}
	return p.addLibraries(ctx, to.dir)
}

// pip installs wheels from PyPI.
func pip(requirements ...string) func(ctx context.Context, dir string) error {
	return func(ctx context.Context, dir string) error {
		// -I keeps pip from taking a library in the user's own folder for one that is installed here.
		args := append([]string{"-I", "-m", "pip", "install", "--quiet", "--no-cache-dir", "--only-binary=:all:"},
			requirements...)
		_, err := Output(exec.CommandContext(ctx, filepath.Join(dir, "bin", "python3"), args...))
		return err
	}
}
