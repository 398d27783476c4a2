package helm

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/assay-project/assay/operator/chart"
)

// inputs is a private folder of the files that one call of helm reads. They are real files: on macOS, to open
// /dev/fd/N again does not start at the beginning, and helm opens its kubeconfig several times.
type inputs struct {
	dir string
	// remove deletes the folder.
	remove func()
}

// removeAtEOF waits until its input closes, as that does when this process ends in any way. It outlasts a Ctrl-C.
const removeAtEOF = `trap '' HUP INT TERM; read -r _; rm -rf -- "$0"`

// newInputs makes the folder. A shell watches over it, so that a run which is killed leaves no credentials behind.
func newInputs() (inputs, error) {
	dir, err := os.MkdirTemp("", "assay-helm-")
	if err != nil {
		return inputs{}, err
	}
	watcher := exec.Command("/bin/sh", "-c", removeAtEOF, dir)
	lifeline, err := watcher.StdinPipe()
	if err != nil {
		return inputs{}, errors.Join(err, os.Remove(dir))
	}
	_ = watcher.Start() // without a shell, the folder still goes unless this process is killed
	remove := func() {
		_ = os.RemoveAll(dir) // the watcher tries again
		lifeline.Close()
		_ = watcher.Wait()
	}
	return inputs{dir, remove}, nil
}

// add writes a file that only this user can read, and returns its path.
func (in inputs) add(name string, content []byte) (string, error) {
	path := filepath.Join(in.dir, name)
	return path, os.WriteFile(path, content, 0o600)
}

func packedChart() ([]byte, error) {
	var packed bytes.Buffer
	compressed := gzip.NewWriter(&packed)
	archive := tar.NewWriter(compressed)
	err := errors.Join(archive.AddFS(chart.FS), archive.Close(), compressed.Close())
	return packed.Bytes(), err
}
