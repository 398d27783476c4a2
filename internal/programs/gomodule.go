package programs

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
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

func (m goModule) install(ctx context.Context, dir string) error {
	src, sum, err := Download(ctx, m.path, m.version)
	if err != nil {
		return err
	}
	if sum != m.sum {
		return fmt.Errorf("%s@%s has the checksum %s, expected %s", m.path, m.version, sum, m.sum)
	}
	ldflags := "-s -w"
	if m.stamp != "" {
		ldflags += " -X " + m.stamp
	}
	args := []string{"build", "-C", src, "-mod=readonly", "-trimpath", "-tags=" + m.tags, "-ldflags=" + ldflags, "-o", filepath.Join(dir, "bin") + "/"}
	if _, err := Output(Go(ctx, append(args, m.commands...)...)); err != nil {
		return err
	}
	for _, folder := range m.folders {
		if err := os.CopyFS(filepath.Join(dir, folder), os.DirFS(filepath.Join(src, folder))); err != nil {
			return err
		}
	}
	return nil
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

// Go prepares a go command that makes static binaries.
func Go(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOWORK=off")
	// An interrupt lets go remove its work folder.
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	return cmd
}

// Output runs cmd and returns its standard output. An error ends with the last that cmd printed.
func Output(cmd *exec.Cmd) ([]byte, error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		printed := append(out, stderr.Bytes()...)
		printed = printed[max(0, len(printed)-2000):]
		return nil, fmt.Errorf("%s: %w\n%s", strings.Join(cmd.Args, " "), err, bytes.TrimSpace(printed))
	}
	return out, nil
}
