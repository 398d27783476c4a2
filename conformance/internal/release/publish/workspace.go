package publish

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/assay-project/assay/reports"
)

// maxUnpacked is how much a Workspace holds before it refuses another archive.
const maxUnpacked = 8 << 30

// Source is one report, ready to be verified.
type Source struct {
	// Name is what to call it: the path that the user gave, or its own reference in a registry.
	Name string
	// Dir is its folder. It is empty if there is Damage.
	Dir string
	// Damage is a [*reports.NotAuthenticError] if the report was found to be changed before it reached a folder.
	Damage error
}

// Found is what one name stands for.
type Found struct {
	// Image is "REPOSITORY@DIGEST" if the name is that of an image. Sources are then the reports attached to it, and
	// may be none. For any other name, there is exactly one source.
	Image   string
	Sources []Source
}

// Workspace holds reports in temporary folders until it is closed. Its zero value is ready for use.
type Workspace struct {
	// mu guards dir and closed, so that Close may be called while Open is at work.
	mu     sync.Mutex
	dir    string
	closed bool

	unpacked int64
	folders  int
	// names holds each unpacked report's folder, followed by its name.
	names []string
}

// Open returns the reports that a folder, an archive or an oci:// reference holds. It verifies none of them.
func (w *Workspace) Open(ctx context.Context, name string) (Found, error) {
	if strings.HasPrefix(name, Scheme) {
		ref, err := ParseReference(name)
		if err != nil {
			return Found{}, err
		}
		found, err := w.pull(ctx, ref)
		if err != nil {
			return Found{}, fmt.Errorf("cannot fetch %s: %w", name, explain(err, ref))
		}
		return found, nil
	}
	source, err := w.openPath(ctx, name)
	return Found{Sources: []Source{source}}, err
}

func (w *Workspace) openPath(ctx context.Context, path string) (Source, error) {
	const expected = "expected a report folder, an archive from `assay pack`, or an " + Scheme + " reference"
	below, atHome := strings.CutPrefix(path, "~/")
	if atHome {
		// A shell does not expand this after --baseline=.
		path = filepath.Join(os.Getenv("HOME"), below)
	}
	file, err := os.Open(path)
	if err != nil {
		return Source{}, fmt.Errorf("%s: %w", expected, err)
	}
	defer file.Close()
	// Closing the file ends a long read, or one that waits on a pipe.
	stop := context.AfterFunc(ctx, func() { _ = file.Close() })
	defer stop()
	info, err := file.Stat()
	if err != nil || info.IsDir() {
		return Source{Name: path, Dir: path}, err
	}
	source, err := w.unpack(ctx, path, file)
	if errors.Is(err, errNotAnArchive) {
		return Source{}, fmt.Errorf("%s: %s is not a gzipped tar file", expected, path)
	}
	if err != nil {
		return Source{}, fmt.Errorf("cannot unpack %s: %w", path, err)
	}
	return source, nil
}

func (w *Workspace) unpack(ctx context.Context, name string, archive io.Reader) (Source, error) {
	if w.unpacked > maxUnpacked {
		return Source{}, fmt.Errorf("the reports are together larger than the limit of %d GiB", maxUnpacked>>30)
	}
	dir, err := w.newFolder()
	if err != nil {
		return Source{}, err
	}
	size, err := unpack(ctx, archive, dir)
	w.unpacked += size
	if errors.As(err, new(*reports.NotAuthenticError)) {
		return Source{Name: name, Damage: err}, nil
	}
	if err != nil {
		return Source{}, err
	}
	dir = reportIn(dir)
	w.names = append(w.names, dir, name)
	return Source{Name: name, Dir: dir}, nil
}

func (w *Workspace) newFolder() (dir string, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closed {
		return "", os.ErrClosed
	}
	if w.dir == "" {
		w.dir, err = os.MkdirTemp("", "assay-reports-")
		if err != nil {
			return "", err
		}
	}
	// Numbers of one width keep any folder's path from being the start of another's.
	w.folders++
	dir = filepath.Join(w.dir, fmt.Sprintf("%09d", w.folders))
	return dir, os.Mkdir(dir, 0o700)
}

// Named replaces each temporary folder in a message with the name of the report that it holds.
func (w *Workspace) Named(message string) string {
	return strings.NewReplacer(w.names...).Replace(message)
}

// Close removes all that Open has unpacked.
func (w *Workspace) Close() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.closed = true
	return os.RemoveAll(w.dir)
}
