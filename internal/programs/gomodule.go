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
}

// NeedsGo reports whether the package has yet to be made from a Go module.
func (p Package) NeedsGo() bool {
	_, fromModule := p.source.(goModule)
	return fromModule && !p.Installed()
}

func (m goModule) install(ctx context.Context, dir string) error {
	src, sum, err := Download(ctx, m.path, m.version)
	if err != nil {
		return err
	}
	if sum != m.sum {
		return fmt.Errorf("%s@%s has the checksum %s, expected %s", m.path, m.version, sum, m.sum)
	}
	for _, folder := range m.folders {
		if err := os.CopyFS(filepath.Join(dir, folder), os.DirFS(filepath.Join(src, folder))); err != nil {
			return err
		}
	}
	if len(m.commands) == 0 {
		return nil
	}
	ldflags := "-s -w"
	if m.stamp != "" {
		ldflags += " -X " + m.stamp
	}
	args := []string{"build", "-C", src, "-mod=readonly", "-trimpath", "-tags=" + m.tags, "-ldflags=" + ldflags, "-o", filepath.Join(dir, "bin") + "/"}
	_, err = Output(Go(ctx, append(args, m.commands...)...))
	return err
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
