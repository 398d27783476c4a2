package publish

import (
	"archive/tar"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/assay-project/assay/reports"
)

var errNotAnArchive = errors.New("it is not a gzipped tar file")

// unpack writes an archive's files into the empty folder dir, and returns their size.
//
// An archive that is damaged, or that holds what no report does, gives a [*reports.NotAuthenticError].
func unpack(ctx context.Context, compressed io.Reader, dir string) (int64, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return 0, err
	}
	defer root.Close()
	plain, err := gzip.NewReader(&capped{stream: compressed})
	if err != nil {
		return 0, errNotAnArchive
	}
	var content tally
	err = extract(ctx, &capped{stream: plain}, root, &content)
	if err == nil || ctx.Err() != nil || errors.As(err, new(limitError)) || errors.As(err, new(syscall.Errno)) {
		return content.bytes, err
	}
	return content.bytes, damage("the archive is damaged: %v", err)
}

func extract(ctx context.Context, stream io.Reader, root *os.Root, content *tally) error {
	archive := tar.NewReader(stream)
	for ctx.Err() == nil {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			// Only at its end does gzip compare its checksum.
			_, err = io.Copy(io.Discard, stream)
			return err
		}
		if err != nil {
			return err
		}
		// tar itself writes "./" before a name and "/" after a folder's.
		name := strings.TrimPrefix(strings.TrimSuffix(header.Name, "/"), "./")
		if err := content.admit(name, max(header.Size, 0)); err != nil {
			return err
		}
		if header.Typeflag == tar.TypeDir {
			continue
		}
		if header.Typeflag != tar.TypeReg {
			return notPlain(name)
		}
		if err := createFile(root, name, archive); err != nil {
			return err
		}
	}
	return context.Cause(ctx)
}

func createFile(root *os.Root, name string, content io.Reader) error {
	var file *os.File
	err := root.MkdirAll(path.Dir(name), 0o700)
	if err == nil {
		file, err = root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	}
	switch {
	case errors.Is(err, fs.ErrExist) || errors.Is(err, syscall.ENOTDIR):
		return fmt.Errorf("the path %q is used twice", name)
	case errors.Is(err, syscall.ENAMETOOLONG) || errors.Is(err, syscall.EINVAL):
		return fmt.Errorf("%q cannot be the name of a file", name)
	case err != nil:
		return fmt.Errorf("creating %q: %w", name, errors.Unwrap(err))
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}

// reportIn returns the only folder in dir if that is all there is, and otherwise dir.
func reportIn(dir string) string {
	entries, _ := os.ReadDir(dir)
	if len(entries) == 1 && entries[0].IsDir() {
		// The archive chose this name, which may not be printable.
		renamed := dir + "-" + topFolder
		if os.Rename(filepath.Join(dir, entries[0].Name()), renamed) == nil {
			return renamed
		}
	}
	return dir
}

func damage(format string, args ...any) error {
	return &reports.NotAuthenticError{Problems: []string{fmt.Sprintf(format, args...)}}
}
