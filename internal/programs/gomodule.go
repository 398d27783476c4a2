package programs

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
)

// goModule builds commands inside their maker's own module, so that its go.sum and its replace
// lines apply, as they do in the maker's releases.
type goModule struct {
	path, version, sum string
	tags               string
	// stamp is a linker assignment, as for -X.
	stamp    string
	commands []string
	// folders are copied from the module beside bin/.
	folders []string
	// trim, if set, edits a copy of the module before the build.
	trim func(dir string) error
	// noInlining shortens the build of a program that mostly waits.
	noInlining bool
	// cgoLinking, if set, has the commands built with cgo, and holds the flags for the C linker.
	cgoLinking string
}

// NeedsGo reports whether the package has yet to be made from a Go module, and has no other source.
func (p Package) NeedsGo() bool {
	_, fromModule := p.source.(goModule)
	return fromModule && !p.Installed()
}

func (m goModule) install(ctx context.Context, to destination) error {
	src, sum, err := Download(ctx, m.path, m.version)
	if err != nil {
		return err
	}
	if sum != m.sum {
		return fmt.Errorf("%s@%s has the checksum %s, expected %s", m.path, m.version, sum, m.sum)
	}
	for _, folder := range m.folders {
		if err := os.CopyFS(filepath.Join(to.dir, folder), os.DirFS(filepath.Join(src, folder))); err != nil {
			return err
		}
	}
	if len(m.commands) == 0 {
		return nil
	}
	if m.trim != nil {
		trimmed := filepath.Join(to.work, "source")
		if err := m.copyTrimmed(src, trimmed); err != nil {
			return err
		}
		src = trimmed
	}
	build := GoBuild{
		Dir: src, Flags: m.flags(), Env: m.env(),
		Packages: m.commands, Into: filepath.Join(to.dir, "bin"),
	}
	if err := build.download(ctx, to.step); err != nil {
		return err
	}
	return build.Run(ctx, to.step)
}

func (m goModule) copyTrimmed(src, dir string) error {
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	if err := os.CopyFS(dir, os.DirFS(src)); err != nil {
		return err
	}
	return m.trim(dir)
}

func (m goModule) env() []string {
	if m.cgoLinking != "" {
		return []string{"CGO_ENABLED=1"}
	}
	return []string{"CGO_ENABLED=0"}
}

func (m goModule) flags() []string {
	ldflags := "-ldflags=-s -w"
	if m.stamp != "" {
		ldflags += " -X " + m.stamp
	}
	if m.cgoLinking != "" {
		ldflags += " -extldflags '" + m.cgoLinking + "'"
	}
	gcflags := "-gcflags=all=-dwarf=false"
	if m.noInlining {
		gcflags += " -l"
	}
	// The standard library keeps its usual flags, with which Go has compiled it for Assay already.
	return []string{"-mod=readonly", "-tags=" + m.tags, ldflags, gcflags, "-gcflags=std="}
}

// Download puts a module into Go's module cache and returns its folder and checksum.
func Download(ctx context.Context, path, version string) (dir, sum string, err error) {
	cmd := Go(ctx, "mod", "download", "-json", path+"@"+version)
	cmd.Dir = os.TempDir() // outside any module, whose go.sum would be edited
	out, err := Output(cmd)
	if err != nil {
		return "", "", err
	}
	var module struct{ Dir, Sum string }
	err = json.Unmarshal(out, &module)
	return module.Dir, module.Sum, err
}
