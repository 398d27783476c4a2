package build

import (
	"archive/tar"
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/assay-project/assay/internal/programs"
)

// SystemLayer is the least on which conda-forge's programs run: the C library, /tmp, and a name for root.
func SystemLayer(ctx context.Context, progress func(string)) (LayerFile, error) {
	return cachedLayer(ctx, programs.Glibc, progress, func(archive *tar.Writer, dir string) error {
		libraries, _ := filepath.Glob(filepath.Join(dir, "*", "sysroot", "lib64"))
		if len(libraries) != 1 {
			return fmt.Errorf("expected one sysroot in %s, found %d", dir, len(libraries))
		}
		const passwd = "root:x:0:0:root:/tmp:/bin/false\n"
		return errors.Join(
			addFiles(archive, os.DirFS(libraries[0]), "/lib64"),
			archive.WriteHeader(&tar.Header{Typeflag: tar.TypeSymlink, Name: "lib", Linkname: "lib64", Mode: 0o777}),
			archive.WriteHeader(&tar.Header{Typeflag: tar.TypeDir, Name: "tmp/", Mode: 0o1777}),
			addFile(archive, &tar.Header{Name: "etc/passwd", Mode: 0o644, Size: int64(len(passwd))}, strings.NewReader(passwd)),
		)
	})
}

// PackageLayer holds an installed package at target. conda-forge's programs find their libraries wherever they are put.
func PackageLayer(ctx context.Context, p programs.Package, target string, progress func(string)) (LayerFile, error) {
	return cachedLayer(ctx, p, progress, func(archive *tar.Writer, dir string) error {
		return addFiles(archive, os.DirFS(dir), target)
	})
}

// FilesLayer holds a few small files in the folder target.
func FilesLayer(files fs.FS, target string) (v1.Layer, error) {
	var content bytes.Buffer
	archive := tar.NewWriter(&content)
	err := errors.Join(addFiles(archive, files, target), archive.Close())
	return static.NewLayer(content.Bytes(), types.OCIUncompressedLayer), err
}

// unneeded are folders of a conda package that nothing reads at run time.
var unneeded = []string{"conda-meta", "share/doc", "share/info", "share/locale", "share/man", "share/terminfo"}

// addFiles gives everything to root, and lets every user read it. It keeps the files' times, by which Python
// knows that its compiled modules are current.
func addFiles(archive *tar.Writer, files fs.FS, target string) error {
	return fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if slices.Contains(unneeded, name) && entry.IsDir() {
			return fs.SkipDir
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		header := &tar.Header{Name: path.Join(target, name)[1:], Mode: 0o644}
		if info.ModTime().Unix() > 0 {
			header.ModTime = time.Unix(info.ModTime().Unix(), 0) // tar would round it up
		}
		if info.IsDir() || info.Mode()&0o100 != 0 {
			header.Mode = 0o755
		}
		switch {
		case info.IsDir():
			header.Typeflag = tar.TypeDir
			return archive.WriteHeader(header)
		case info.Mode()&fs.ModeSymlink != 0:
			header.Typeflag = tar.TypeSymlink
			if header.Linkname, err = fs.ReadLink(files, name); err != nil {
				return err
			}
			return archive.WriteHeader(header)
		}
		content, err := files.Open(name)
		if err != nil {
			return err
		}
		defer content.Close()
		header.Size = info.Size()
		return addFile(archive, header, content)
	})
}

func addFile(archive *tar.Writer, header *tar.Header, content io.Reader) error {
	header.Typeflag = tar.TypeReg
	if err := archive.WriteHeader(header); err != nil {
		return err
	}
	_, err := io.Copy(archive, content)
	return err
}

// packer writes the package that is installed in dir to a layer's archive.
type packer func(archive *tar.Writer, dir string) error

// cachedLayer installs and packs a package, once. The archive is named after its digest, in a folder named after the
// package.
func cachedLayer(ctx context.Context, p programs.Package, progress func(string), pack packer) (LayerFile, error) {
	if err := programs.Install(ctx, progress, p); err != nil {
		return "", err
	}
	installed, err := p.Dir()
	if err != nil {
		return "", err
	}
	cache, err := programs.CacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, "layers", p.Name)
	unlock, err := programs.Lock(ctx, dir)
	if err != nil {
		return "", err
	}
	defer unlock()
	entries, _ := os.ReadDir(dir) // no folder is no layer yet
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), ".tar") {
			return LayerFile(filepath.Join(dir, entry.Name())), nil
		}
	}

	progress("packing " + p.Name + " into an image, once")
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	partial, err := os.Create(filepath.Join(dir, "partial"))
	if err != nil {
		return "", err
	}
	hash := sha256.New()
	buffer := bufio.NewWriterSize(io.MultiWriter(partial, hash), 1<<20)
	archive := tar.NewWriter(buffer)
	if err := errors.Join(pack(archive, installed), archive.Close(), buffer.Flush(), partial.Close()); err != nil {
		return "", fmt.Errorf("pack %s: %w", p.Name, err)
	}
	complete := filepath.Join(dir, fmt.Sprintf("%x.tar", hash.Sum(nil)))
	return LayerFile(complete), os.Rename(partial.Name(), complete)
}

// LayerFile is the path of an uncompressed layer, DIGEST.tar. It implements [v1.Layer].
type LayerFile string

func (l LayerFile) Digest() (v1.Hash, error) {
	return v1.NewHash("sha256:" + strings.TrimSuffix(filepath.Base(string(l)), ".tar"))
}

func (l LayerFile) Size() (int64, error) {
	info, err := os.Stat(string(l))
	if err != nil {
		return 0, err
	}
	return info.Size(), nil
}

func (l LayerFile) DiffID() (v1.Hash, error)             { return l.Digest() }
func (l LayerFile) Compressed() (io.ReadCloser, error)   { return os.Open(string(l)) }
func (l LayerFile) Uncompressed() (io.ReadCloser, error) { return l.Compressed() }
func (l LayerFile) MediaType() (types.MediaType, error)  { return types.OCIUncompressedLayer, nil }
