package programs

import (
	"archive/tar"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// asset is one file on a maker's release site. {os} and {arch} stand for Go's names of the platform.
type asset struct {
	url string
	// sums is the maker's file of SHA-256 checksums. {url} stands for url.
	sums string
	// members selects files of a gzipped tar archive, as for [path.Match]. It is empty for a bare program.
	members string
	// to is the place in the package: a bare program's path, or the folder for an archive's members.
	to string
}

func (a asset) forPlatform(goos, arch string) asset {
	fill := strings.NewReplacer("{os}", goos, "{arch}", arch).Replace
	return asset{url: fill(a.url), sums: fill(strings.ReplaceAll(a.sums, "{url}", a.url)), members: fill(a.members), to: a.to}
}

// install writes nothing to dir unless the download has the maker's checksum.
func (a asset) install(ctx context.Context, dir string) error {
	file, err := downloadChecked(ctx, a.url, a.sums)
	if err != nil {
		return err
	}
	defer file.Close()
	if a.members == "" {
		return writeProgram(filepath.Join(dir, a.to), file)
	}
	if err := a.unpack(file, filepath.Join(dir, a.to)); err != nil {
		return fmt.Errorf("unpack %s: %w", a.url, err)
	}
	return nil
}

// unpack takes only regular files, and none of the archive's folders.
func (a asset) unpack(compressed io.Reader, dir string) error {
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
			return fmt.Errorf("it holds no file %s", a.members)
		case err != nil:
			return err
		case !filepath.IsLocal(header.Name):
			return fmt.Errorf("the path %q leaves the archive's folder", header.Name)
		case header.Size > maxProgramBytes:
			return fmt.Errorf("%q is larger than the limit of %d MiB", header.Name, maxProgramBytes>>20)
		}
		if wanted, _ := path.Match(a.members, path.Clean(header.Name)); !wanted || header.Typeflag != tar.TypeReg {
			continue
		}
		if err := writeProgram(filepath.Join(dir, path.Base(header.Name)), archive); err != nil {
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
