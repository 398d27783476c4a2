package publish

import (
	"archive/tar"
	"bufio"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"
)

// topFolder holds all else in an archive. It is the same in each, so that a folder's name does not change the bytes.
const topFolder = "report"

// Archive is a file that [Pack] wrote.
type Archive struct {
	Path   string
	Digest v1.Hash
	Size   int64
}

// Pack writes the folder dir as the gzipped tar file out, whole or not at all. The bytes depend only on the files'
// paths and content. A file that is already at out is an error, unless it has those bytes.
func Pack(ctx context.Context, dir, out string) (Archive, error) {
	if isInside(out, dir) {
		return Archive{}, insideReport(out)
	}
	temp, err := os.CreateTemp(filepath.Dir(out), ".assay-pack-*")
	if err != nil {
		return Archive{}, fmt.Errorf("cannot write %s: %w", out, errors.Unwrap(err))
	}
	defer os.Remove(temp.Name())
	// With its file closed, packing fails at the next write.
	stop := context.AfterFunc(ctx, func() {
		_ = os.Remove(temp.Name())
		_ = temp.Close()
	})
	defer stop()
	err = writeArchive(temp, dir, gzip.DefaultCompression)
	if err := errors.Join(err, temp.Chmod(0o644), temp.Sync(), temp.Close(), ctx.Err()); err != nil {
		return Archive{}, fmt.Errorf("cannot pack the report: %w", err)
	}
	archive, err := describe(temp.Name())
	if err != nil {
		return Archive{}, err
	}
	earlier, err := describe(out)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		archive.Path = out
		return archive, os.Rename(temp.Name(), out)
	case err != nil || earlier.Digest != archive.Digest:
		return Archive{}, fmt.Errorf("%s exists, and is not this archive; remove it, or choose another name", out)
	}
	return earlier, nil
}

// PackQuickly is [Pack] for one of many archives in a new folder. It compresses less, so its bytes are not those of
// Pack, and after an error it may leave a part of out.
func PackQuickly(dir, out string) error {
	if isInside(out, dir) {
		return insideReport(out)
	}
	file, err := os.Create(out)
	if err != nil {
		return err
	}
	return errors.Join(writeArchive(file, dir, gzip.BestSpeed), file.Close())
}

func insideReport(out string) error {
	return fmt.Errorf("%s is inside the report, which an added file makes not authentic; write it somewhere else", out)
}

// isInside reports whether file would be in dir, by whatever links either is named.
func isInside(file, dir string) bool {
	parent, _ := filepath.Abs(filepath.Dir(file))
	parent, _ = filepath.EvalSymlinks(parent)
	dir, _ = filepath.Abs(dir)
	dir, _ = filepath.EvalSymlinks(dir)
	relative, err := filepath.Rel(dir, parent)
	return err == nil && filepath.IsLocal(relative)
}

func describe(path string) (Archive, error) {
	info, err := os.Stat(path)
	if err != nil {
		return Archive{}, err
	}
	if !info.Mode().IsRegular() {
		return Archive{}, fmt.Errorf("%s is not a plain file", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return Archive{}, err
	}
	defer file.Close()
	digest, size, err := v1.SHA256(file)
	return Archive{Path: path, Digest: digest, Size: size}, err
}

func writeArchive(w io.Writer, dir string, gzipLevel int) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	buffered := bufio.NewWriterSize(w, 64<<10) // gzip writes a few hundred bytes at a time
	compressed, err := gzip.NewWriterLevel(buffered, gzipLevel)
	if err != nil {
		return err
	}
	archive := tar.NewWriter(compressed)
	var content tally
	// WalkDir goes in the order of the names.
	err = fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		if !entry.Type().IsRegular() {
			return notPlain(name)
		}
		return addFile(archive, root, name, &content)
	})
	if err != nil {
		return err
	}
	return errors.Join(archive.Close(), compressed.Close(), buffered.Flush())
}

func addFile(archive *tar.Writer, root *os.Root, name string, content *tally) error {
	file, err := root.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	header := &tar.Header{Name: path.Join(topFolder, name), Size: info.Size(), Mode: 0o644, ModTime: time.Unix(0, 0)}
	if err := content.admit(header.Name, header.Size); err != nil {
		return err
	}
	if err := archive.WriteHeader(header); err != nil {
		return err
	}
	// The limit keeps the buffer small for a small file. One byte more than the size still shows that it grew.
	_, err = io.Copy(archive, io.LimitReader(file, header.Size+1))
	return err
}

func notPlain(name string) error {
	return fmt.Errorf("%q is a link or a special file; a report holds only plain files", name)
}
