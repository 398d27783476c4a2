// Package build makes Assay's own static binaries, and images of them, without Docker.
package build

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/assay-project/assay/internal/programs"
)

// Module is Assay's module path.
const Module = "github.com/assay-project/assay"

// Command is the package of one binary, relative to the module.
type Command string

// The binaries that run in a cluster, and the lab's first process.
const (
	Operator Command = "operator/cmd/assay-operator"
	Gateway  Command = "gateway/cmd/assay-gateway"
	Stub     Command = "stub/cmd/assay-stub"
	LabNode  Command = "conformance/internal/lab/cmd/assay-lab-node"
)

// Commands lists them all.
var Commands = []Command{Operator, Gateway, Stub, LabNode}

// Name is the binary's file name.
func (c Command) Name() string { return path.Base(string(c)) }

// Repository is where releases of the command's image are published.
func (c Command) Repository() string { return "ghcr.io/assay-project/" + c.Name() }

// Binaries returns a folder that holds all Commands for this machine. A release has them in
// libexec/ beside the running program; otherwise they are built from Assay's source. The folder
// stays as it is until release is called.
func Binaries(ctx context.Context, progress func(string)) (dir string, release func(), err error) {
	if dir, ok := shipped(); ok {
		return dir, func() {}, nil
	}
	source, err := sourceDir(ctx)
	if err != nil {
		return "", nil, err
	}
	if dir, err = outputDir(source); err != nil {
		return "", nil, err
	}
	if release, err = programs.Lock(ctx, dir); err != nil {
		return "", nil, err
	}
	progress("building the operator, the gateway and the stub (minutes the first time, then seconds)")
	if err := Compile(ctx, source, dir, Version(), nil, Commands...); err != nil {
		release()
		return "", nil, err
	}
	return dir, release, nil
}

// Shipped reports whether Binaries needs no Go.
func Shipped() bool {
	_, ok := shipped()
	return ok
}

// Built reports whether Binaries has completed before, so that it now takes seconds.
func Built(ctx context.Context) bool {
	if Shipped() {
		return true
	}
	source, err := sourceDir(ctx)
	if err != nil {
		return false
	}
	dir, err := outputDir(source)
	return err == nil && holdsOperator(dir)
}

// Compile builds commands from the module at source into dir. env may choose another platform.
func Compile(ctx context.Context, source, dir, version string, env []string, commands ...Command) error {
	ldflags := fmt.Sprintf("-ldflags=-s -w -X main.version=%s -X %s/conformance/internal/build.version=%[1]s", version, Module)
	args := []string{"build", "-C", source, "-trimpath", "-buildvcs=false", ldflags, "-o", dir + "/"}
	for _, command := range commands {
		args = append(args, "./"+string(command))
	}
	cmd := programs.Go(ctx, args...)
	cmd.Env = append(cmd.Env, env...)
	_, err := programs.Output(cmd)
	return err
}

func shipped() (dir string, ok bool) {
	self, err := os.Executable()
	dir = filepath.Join(filepath.Dir(self), "libexec")
	return dir, err == nil && holdsOperator(dir)
}

func holdsOperator(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, Operator.Name()))
	return err == nil
}

func sourceDir(ctx context.Context) (string, error) {
	if version := moduleVersion(); version != "" {
		dir, _, err := programs.Download(ctx, Module, version)
		return dir, err
	}
	// `make build` leaves the program in its checkout. Under go test and go run, the current folder is in it.
	self, _ := os.Executable()
	var err error
	for _, dir := range []string{filepath.Dir(self), "."} {
		var out []byte
		if out, err = programs.Output(programs.Go(ctx, "list", "-C", dir, "-m", "-f", "{{.Dir}}", Module)); err == nil {
			return strings.TrimSpace(string(out)), nil
		}
	}
	return "", fmt.Errorf("this build of Assay needs its source to make the lab's images; "+
		"keep it in the checkout's bin/, or use a release archive or `go install`: %w", err)
}

func outputDir(source string) (string, error) {
	cache, err := programs.CacheDir()
	sum := sha256.Sum256([]byte(source))
	return filepath.Join(cache, "build", fmt.Sprintf("%x", sum[:6])), err
}
