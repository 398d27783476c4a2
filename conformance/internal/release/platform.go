package release

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/assay-project/assay/conformance/internal/release/build"
)

// The commands that only a release builds.
const (
	Assay  build.Command = "conformance/cmd/assay"
	Export build.Command = "conformance/internal/release/cmd/assay-export"
)

// Platform is a system that Assay is built for, in Go's names.
type Platform struct{ OS, Arch string }

var supported = []Platform{{"linux", "amd64"}, {"linux", "arm64"}, {"darwin", "amd64"}, {"darwin", "arm64"}}

// ParsePlatforms reads OS/ARCH pairs between commas or spaces. None means all. The result has one
// order, however the list was typed, because an image's digest depends on it.
func ParsePlatforms(list string) ([]Platform, error) {
	names := strings.Fields(strings.ToLower(strings.ReplaceAll(list, ",", " ")))
	for _, name := range names {
		if !slices.ContainsFunc(supported, func(p Platform) bool { return p.String() == name }) {
			return nil, fmt.Errorf("unknown platform %q: the platforms are %v", name, supported)
		}
	}
	return slices.DeleteFunc(slices.Clone(supported),
		func(p Platform) bool { return len(names) > 0 && !slices.Contains(names, p.String()) }), nil
}

func (p Platform) String() string { return p.OS + "/" + p.Arch }

func (p Platform) isLinux() bool { return p.OS == "linux" }

func (p Platform) dir(work string) string { return filepath.Join(work, p.OS+"_"+p.Arch) }

// libexec lists the commands that the lab needs beside assay. There is no lab outside Linux.
func (p Platform) libexec() []build.Command {
	if !p.isLinux() {
		return nil
	}
	return build.Commands
}

func (p Platform) commands() []build.Command {
	if !p.isLinux() {
		return []build.Command{Assay}
	}
	return append([]build.Command{Assay, Export}, p.libexec()...)
}
