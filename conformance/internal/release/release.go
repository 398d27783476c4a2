// Package release makes and publishes what a version of Assay ships. The same source, version,
// platforms, registry and Go toolchain always give the same bytes.
package release

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/mod/semver"

	"github.com/assay-project/assay/conformance/internal/release/build"
)

// Release says what to build.
type Release struct {
	// Source is the root of Assay's module.
	Source string
	// Version is a semantic version with its "v". It also tags the images.
	Version   string
	Platforms []Platform
	// Registry, with an optional path, is where the chart expects the images. The default is the project's.
	Registry string
	Progress func(string)
}

// Build writes archives, images, the chart, the SBOM and their checksums to dir, which must be new or empty.
func (r Release) Build(ctx context.Context, dir string) error {
	if err := r.check(dir); err != nil {
		return err
	}
	work, err := os.MkdirTemp("", "assay-release-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	for _, platform := range r.Platforms {
		if err := r.compile(ctx, work, platform, platform.commands()...); err != nil {
			return err
		}
		if err := r.writeArchive(dir, work, platform); err != nil {
			return err
		}
	}
	r.Progress("packing the images and the chart")
	references, err := r.writeImages(dir, work)
	if err != nil {
		return err
	}
	if err := r.writeChart(dir, references); err != nil {
		return err
	}
	r.Progress("listing the dependencies")
	if err := r.writeSBOM(ctx, dir, work); err != nil {
		return err
	}
	return writeChecksums(dir)
}

// longestVersion is the limit of a label's value, which the chart makes of the version.
const longestVersion = 63

func (r Release) check(dir string) error {
	if !semver.IsValid(r.Version) || semver.Canonical(r.Version) != r.Version || len(r.Version) > longestVersion {
		return fmt.Errorf("the version is %q, expected one such as v1.2.3 or v1.2.3-rc.1, of at most %d characters",
			r.Version, longestVersion)
	}
	if !slices.ContainsFunc(r.Platforms, Platform.isLinux) {
		return fmt.Errorf("the images need a Linux platform, and there is none in %v; add linux/amd64 or linux/arm64",
			r.Platforms)
	}
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		return fmt.Errorf("the folder %s is not empty, and a release never mixes with other files; remove it", dir)
	}
	_, err := tagOf(r.Registry, Assay, r.Version)
	return err
}

// compile leaves the binaries in the platform's folder under work.
func (r Release) compile(ctx context.Context, work string, platform Platform, commands ...build.Command) error {
	r.Progress("compiling for " + platform.String())
	// The builder's own settings must not reach the binaries.
	env := []string{
		"GOOS=" + platform.OS, "GOARCH=" + platform.Arch, "GOAMD64=v1", "GOARM64=v8.0", "GOFLAGS=-mod=readonly",
		"GOEXPERIMENT=",
	}
	return build.Compile(ctx, r.Source, platform.dir(work), r.Version, env, commands...)
}

func (r Release) file(dir, suffix string) string {
	return filepath.Join(dir, "assay_"+r.Version+suffix)
}
