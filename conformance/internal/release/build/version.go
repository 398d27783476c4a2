package build

import (
	"cmp"
	"runtime/debug"
)

// version is set by the linker in releases.
var version string

// Version is Assay's version: a release's, the one that `go install` recorded, or "dev".
func Version() string { return cmp.Or(version, moduleVersion(), "dev") }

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
