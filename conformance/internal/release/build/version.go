package build

import (
	"cmp"
	"runtime/debug"
	"slices"
)

// version is set by the linker in releases.
var version string

// Version is Assay's version: a release's, the one that `go install` recorded, or "dev".
func Version() string { return cmp.Or(version, moduleVersion(), unreleased) }

const unreleased = "dev"

// IsUnpublished reports whether image is the default one of a command, in a build that is no release.
func IsUnpublished(image string) bool {
	return slices.ContainsFunc(Commands, func(c Command) bool { return image == c.Repository()+":"+unreleased })
}

// moduleVersion is the version under which Go can fetch the source of this program, if there is one.
func moduleVersion() string {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return ""
	}
	for _, module := range append(info.Deps, &info.Main) {
		if module.Path == Module && module.Sum != "" && module.Replace == nil {
			return module.Version
		}
	}
	return ""
}
