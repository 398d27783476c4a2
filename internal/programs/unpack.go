package programs

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
)

// unpack copies the programs of a finished download into the package.
func (f located) unpack(to destination) error {
	file, err := os.Open(f.pathIn(to.work))
	if err != nil {
		return err
	}
	defer file.Close()
	if f.members == "" {
		return writeProgram(filepath.Join(to.dir, f.to), file)
	}
	return f.unpackArchive(file, to.dir)
}

// unpackArchive takes only regular files, and none of the archive's folders.
func (f located) unpackArchive(compressed io.Reader, dir string) error {
	plain, err := gzip.NewReader(compressed)
	if err != nil {
		return err
	}
	archive, found := tar.NewReader(plain), false
	for {
		header, err := archive.Next()
		switch {
		case errors.Is(err, io.EOF) && found:
			return nil
		case errors.Is(err, io.EOF):
			return fmt.Errorf("it holds no file %s", f.members)
		case err != nil:
			return err
		case !filepath.IsLocal(header.Name) && header.Name != f.members: // we may ask for an absolute path by name
			return fmt.Errorf("the path %q leaves the archive's folder", header.Name)
		case header.Size > maxProgramBytes:
			return fmt.Errorf("%q is larger than the limit of %d MiB", header.Name, maxProgramBytes>>20)
		}
		if wanted, _ := path.Match(f.members, path.Clean(header.Name)); !wanted || header.Typeflag != tar.TypeReg {
			continue
		}
		target := filepath.Join(dir, f.to)
		if f.keepNames {
			target = filepath.Join(target, path.Base(header.Name))
		}
		if err := writeProgram(target, archive); err != nil {
			return err
		}
		found = true
	}
}

func writeProgram(target string, content io.Reader) error {
	if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
		return err
	}
	file, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o755)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}
