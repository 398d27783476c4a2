package stage

import (
	"archive/tar"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
)

const (
	whiteoutPrefix = ".wh."
	opaqueWhiteout = ".wh..wh..opq"
)

// tree is a folder that layers are unpacked into. Nothing is written outside its root, and symbolic links wait in links
// until every file is written, so none is ever written through.
type tree struct {
	root  *os.Root
	links map[string]string
	// fresh holds the paths that the present layer has written, with their folders. Its whiteouts spare them.
	fresh map[string]bool
}

// addLayer takes a tar archive, or a single file named by an annotation, as ORAS and ModelPack push them.
func (t *tree) addLayer(descriptor v1.Descriptor, layer v1.Layer) error {
	t.fresh = map[string]bool{}
	file := cmp.Or(descriptor.Annotations["org.cncf.model.filepath"],
		descriptor.Annotations["org.opencontainers.image.title"])
	// ORAS gives a plain file the media type of a tar layer unless told otherwise, and marks real archives.
	if file != "" && descriptor.Annotations["io.deis.oras.content.unpack"] != "true" &&
		(descriptor.Annotations["org.cncf.model.filepath"] == "" || !strings.Contains(string(descriptor.MediaType), ".tar")) {
		content, err := layer.Compressed()
		if err != nil {
			return err
		}
		defer content.Close()
		return t.add(&tar.Header{Typeflag: tar.TypeReg, Name: file}, content)
	}

	content, err := layer.Uncompressed()
	if err != nil {
		return err
	}
	defer content.Close()
	for archive := tar.NewReader(content); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			_, err = io.Copy(io.Discard, content) // the digest is checked at the very end
			return err
		}
		if err == nil {
			err = t.add(header, archive)
		}
		if err != nil {
			return err
		}
	}
}

func (t *tree) add(header *tar.Header, content io.Reader) error {
	name := path.Clean(strings.TrimLeft(header.Name, "/"))
	if !filepath.IsLocal(name) {
		return fmt.Errorf("path %q leaves the model's folder", header.Name)
	}
	dir, base := path.Dir(name), path.Base(name)
	switch {
	case base == opaqueWhiteout:
		return t.erase(dir)
	case strings.HasPrefix(base, whiteoutPrefix):
		return t.erase(path.Join(dir, strings.TrimPrefix(base, whiteoutPrefix)))
	}
	for p := name; p != "."; p = path.Dir(p) {
		t.fresh[p] = true
	}
	delete(t.links, name)
	if header.Typeflag == tar.TypeDir {
		return t.root.MkdirAll(name, 0o755)
	}
	if err := errors.Join(t.root.MkdirAll(dir, 0o755), t.root.RemoveAll(name)); err != nil {
		return err
	}
	switch header.Typeflag {
	case tar.TypeReg, tar.TypeGNUSparse:
		return t.write(name, content)
	case tar.TypeLink:
		return t.root.Link(strings.TrimLeft(header.Linkname, "/"), name)
	case tar.TypeSymlink:
		t.links[name] = header.Linkname
	}
	return nil // devices and pipes are no part of a model
}

// write makes the file readable by whichever user the engine runs as, and durable before the folder is renamed.
func (t *tree) write(name string, content io.Reader) error {
	file, err := t.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Sync(), file.Close())
}

// erase removes what earlier layers put at or below name.
func (t *tree) erase(name string) error {
	maps.DeleteFunc(t.links, func(link, _ string) bool { return below(name, link) && !t.fresh[link] })
	return fs.WalkDir(t.root.FS(), name, func(p string, _ fs.DirEntry, err error) error {
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil || p == "." || t.fresh[p]:
			return err
		}
		return t.root.RemoveAll(p)
	})
}

// addLinks makes the links within folder, and fails unless each leads to something within folder.
func (t *tree) addLinks(folder string) error {
	model, err := t.root.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer model.Close()
	var made []string
	for _, link := range slices.Sorted(maps.Keys(t.links)) {
		if !below(folder, link) {
			continue
		}
		name := strings.TrimPrefix(link, folder+"/")
		if err := model.Symlink(t.links[link], name); err != nil {
			return err
		}
		made = append(made, name)
	}
	for _, name := range made {
		if _, err := model.Stat(name); err != nil {
			return fmt.Errorf("link %q must be relative and lead to a file of the model: %w", name, err)
		}
	}
	return nil
}

func below(dir, name string) bool {
	return dir == "." || name == dir || strings.HasPrefix(name, dir+"/")
}
