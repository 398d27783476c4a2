package build

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/assay-project/assay/internal/programs"
)

// Compile builds commands from the module at source into dir, the same on every host. env may choose another platform.
func Compile(ctx context.Context, source, dir, version string, env []string, commands ...Command) error {
	build := programs.GoBuild{
		Dir: source, Into: dir, Packages: packagesOf(commands),
		Flags: []string{"-trimpath", linkerFlags(version)}, Env: append([]string{"CGO_ENABLED=0"}, env...),
	}
	step := programs.BeginStep(ctx, source, func(string) {})
	defer step.End()
	return build.Run(ctx, step)
}

// compileForLab builds all Commands as static binaries. It keeps the user's build settings where it can: the commands
// share most of their packages with the suite, and with -trimpath or another CGO_ENABLED, Go would compile those again.
func compileForLab(ctx context.Context, source, dir string, progress func(string)) error {
	build := programs.GoBuild{Dir: source, Into: dir, Packages: packagesOf(Commands)}
	ldflags := linkerFlags(Version())
	if linksCgoStatically(ctx) {
		ldflags += " -linkmode=external -extldflags=-static"
	} else {
		build.Env = []string{"CGO_ENABLED=0"}
	}
	build.Flags = []string{ldflags}
	step := programs.BeginStep(ctx, "the operator, the gateway and the stub", progress)
	defer step.End()
	return build.Run(ctx, step)
}

// linksCgoStatically reports whether Go uses a C compiler here, and that has a static C library.
func linksCgoStatically(ctx context.Context) bool {
	out, err := programs.Output(programs.Go(ctx, "env", "CGO_ENABLED", "CC"))
	settings := strings.Fields(string(out))
	if err != nil || len(settings) < 2 || settings[0] != "1" {
		return false
	}
	compiler, args := settings[1], settings[2:]
	// For a file that it does not find, the compiler prints the bare name.
	library, err := exec.CommandContext(ctx, compiler, append(args, "-print-file-name=libc.a")...).Output()
	return err == nil && filepath.IsAbs(string(library))
}

func linkerFlags(version string) string {
	return fmt.Sprintf("-ldflags=-s -w -X main.version=%s -X %s/conformance/internal/release/build.version=%[1]s",
		version, Module)
}

func packagesOf(commands []Command) (packages []string) {
	for _, command := range commands {
		packages = append(packages, "./"+string(command))
	}
	return packages
}
