// Package build makes Assay's own static binaries, and images of them, without Docker.
package build

import (
	"context"
	"crypto/sha256"
	"debug/buildinfo"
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

const noBinaries = "the lab needs assay-operator, assay-gateway, assay-stub and assay-lab-node. Run this in a " +
	"checkout, or run `go install ./...` in one, or use a release's archive.\nThey are not beside this program: %w\n" +
	"Their source was not found: %w"

// Binaries returns a folder that holds all Commands for this machine. A release has them in libexec/ beside the
// running program. Otherwise they are built from Assay's source, or, if that is gone, taken from where
// `go install ./...` put them. The folder stays as it is until release is called.
func Binaries(ctx context.Context, progress func(string)) (dir string, release func(), err error) {
	if dir, ok := shipped(); ok {
		return dir, func() {}, nil
	}
	source, err := sourceDir(ctx)
	if err != nil {
		dir, besideErr := installedBeside()
		if besideErr != nil {
			return "", nil, fmt.Errorf(noBinaries, besideErr, err)
		}
		return dir, func() {}, nil
	}
	if dir, err = outputDir(source); err != nil {
		return "", nil, err
	}
	if release, err = programs.Lock(ctx, dir); err != nil {
		return "", nil, err
	}
	progress("building the operator, the gateway and the stub")
	if err := compileForLab(ctx, source, dir, progress); err != nil {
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
		_, err := installedBeside()
		return err == nil
	}
	dir, err := outputDir(source)
	return err == nil && holdsOperator(dir)
}

func shipped() (dir string, ok bool) {
	self, err := os.Executable()
	dir = filepath.Join(filepath.Dir(self), "libexec")
	return dir, err == nil && holdsOperator(dir)
}

// installedBeside returns this program's folder, if it holds all Commands at this program's version.
func installedBeside() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	dir := filepath.Dir(self)
	return dir, holdsCommandsOf(dir, self)
}

// holdsCommandsOf keeps a run from judging another version's operator in the name of the program self.
func holdsCommandsOf(dir, self string) error {
	own, err := buildinfo.ReadFile(self)
	if err != nil {
		return err
	}
	for _, command := range Commands {
		file := filepath.Join(dir, command.Name())
		other, err := buildinfo.ReadFile(file)
		if err != nil {
			return err
		}
		if other.Main.Version != own.Main.Version {
			return fmt.Errorf("%s has the version %s, expected %s", file, other.Main.Version, own.Main.Version)
		}
	}
	return nil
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
	return "", err
}

func outputDir(source string) (string, error) {
	cache, err := programs.CacheDir()
	sum := sha256.Sum256([]byte(source))
	return filepath.Join(cache, "build", fmt.Sprintf("%x", sum[:6])), err
}
