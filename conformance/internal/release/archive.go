package release

import (
	"archive/tar"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"
)

// ChecksumFile lists a release's files in the format of sha256sum.
const ChecksumFile = "SHA256SUMS"

// entry is a file in an archive.
type entry struct {
	name    string
	mode    int64
	content []byte
}

// writeArchive packs one folder, named like the archive, with libexec/ where build.Binaries looks for it.
func (r Release) writeArchive(dir, work string, platform Platform) error {
	base := r.file(dir, "_"+platform.OS+"_"+platform.Arch)
	var entries []entry
	var errs []error
	add := func(from, to, name string, mode int64) {
		content, err := os.ReadFile(filepath.Join(from, name))
		entries, errs = append(entries, entry{path.Join(filepath.Base(base), to, name), mode, content}), append(errs, err)
	}
	add(r.Source, "", "LICENSE", 0o644)
	add(r.Source, "", "README.md", 0o644)
	add(platform.dir(work), "", Assay.Name(), 0o755)
	for _, command := range platform.libexec() {
		add(platform.dir(work), "libexec", command.Name(), 0o755)
	}
	if err := errors.Join(errs...); err != nil {
		return err
	}
	return writeTarGz(base+".tar.gz", entries)
}

// writeTarGz records no owner and no real time.
func writeTarGz(target string, entries []entry) error {
	file, err := os.Create(target)
	if err != nil {
		return err
	}
	defer file.Close()
	compressed := gzip.NewWriter(file)
	archive := tar.NewWriter(compressed)
	for _, e := range entries {
		header := &tar.Header{
			Name: e.name, Mode: e.mode, Size: int64(len(e.content)), ModTime: time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC),
		}
		if err := archive.WriteHeader(header); err != nil {
			return err
		}
		if _, err := archive.Write(e.content); err != nil {
			return err
		}
	}
	return errors.Join(archive.Close(), compressed.Close(), file.Close())
}

func writeChecksums(dir string) error {
	lines, err := checksums(dir)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, ChecksumFile), []byte(lines), 0o644)
}

// checksums covers the files directly in dir. The images are covered by their digests in ImageList.
func checksums(dir string) (string, error) {
	files, err := os.ReadDir(dir)
	if err != nil {
		return "", err
	}
	var lines strings.Builder
	for _, file := range files {
		if file.IsDir() || file.Name() == ChecksumFile {
			continue
		}
		content, err := os.ReadFile(filepath.Join(dir, file.Name()))
		if err != nil {
			return "", err
		}
		fmt.Fprintf(&lines, "%x  %s\n", sha256.Sum256(content), file.Name())
	}
	return lines.String(), nil
}
