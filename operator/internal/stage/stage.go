// Package stage unpacks a model from an OCI registry into a folder.
package stage

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote"
)

// imageFolder is where images built as "modelcars" keep the model, beside a base system.
const imageFolder = "models"

// Model fetches the image or artifact at reference, which must hold a digest, into dir. The folder appears whole or not
// at all: if it exists, there is nothing to do. Concurrent calls take turns, and one that dies leaves nothing that the
// next would trust. Credentials come from $DOCKER_CONFIG.
func Model(ctx context.Context, reference, dir string) error {
	digest, err := name.NewDigest(reference)
	if err != nil {
		return fmt.Errorf("write the model as repo@sha256:DIGEST: %w", err)
	}
	dir = filepath.Clean(dir)
	if err := os.MkdirAll(filepath.Dir(dir), 0o755); err != nil {
		return err
	}
	lock, err := os.OpenFile(dir+".lock", os.O_CREATE|os.O_RDWR, 0o644)
	if err != nil {
		return err
	}
	defer lock.Close()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return fmt.Errorf("lock %s: %w", lock.Name(), err)
	}
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
		return err
	}

	partial := dir + ".partial"
	if err := errors.Join(os.RemoveAll(partial), os.Mkdir(partial, 0o755)); err != nil {
		return err
	}
	defer os.RemoveAll(partial)
	folder, err := fetch(ctx, digest, partial)
	if err != nil {
		return fmt.Errorf("stage %s: %w", digest, err)
	}
	return os.Rename(filepath.Join(partial, folder), dir)
}

// fetch unpacks every layer into dir, and returns the folder within it that is the model.
func fetch(ctx context.Context, digest name.Digest, dir string) (string, error) {
	image, err := remote.Image(digest, remote.WithContext(ctx), remote.WithAuthFromKeychain(authn.DefaultKeychain))
	if err != nil {
		return "", err
	}
	manifest, err := image.Manifest()
	if err != nil {
		return "", err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return "", err
	}
	defer root.Close()

	t := &tree{root: root, links: map[string]string{}}
	for _, descriptor := range manifest.Layers {
		layer, err := image.LayerByDigest(descriptor.Digest)
		if err == nil {
			err = t.addLayer(descriptor, layer)
		}
		if err != nil {
			return "", fmt.Errorf("layer %s: %w", descriptor.Digest, err)
		}
	}

	folder := "."
	if info, err := root.Stat(imageFolder); err == nil && info.IsDir() {
		if _, err := root.Stat("config.json"); err != nil {
			folder = imageFolder
		}
	}
	if err := t.addLinks(folder); err != nil {
		return "", err
	}
	if entries, err := fs.ReadDir(root.FS(), folder); err != nil || len(entries) == 0 {
		return "", errors.Join(errors.New("it holds no files"), err)
	}
	return folder, nil
}
