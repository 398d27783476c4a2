// Package imagefile carries images to a closed network in one file: a tar archive of an OCI image layout.
// Every manifest is kept byte for byte, and with all its platforms, so that no digest changes on the way.
package imagefile

import (
	"archive/tar"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

const (
	indexFile = "index.json"
	// nameAnnotation holds an image's whole reference, as skopeo and containerd read it.
	nameAnnotation = "org.opencontainers.image.ref.name"
)

func blobFile(digest v1.Hash) string { return path.Join("blobs", digest.Algorithm, digest.Hex) }

// Save pulls the images into a new file. That appears only when it is whole, and never replaces another.
func Save(ctx context.Context, file string, images []string, progress func(string)) error {
	if _, err := os.Lstat(file); err == nil {
		return fmt.Errorf("%s exists; choose another name, or remove it", file)
	}
	if len(images) == 0 {
		return errors.New("a run with these options pulls no image; leave out -level")
	}
	partial, err := os.CreateTemp(filepath.Dir(file), filepath.Base(file)+".partial-")
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", file, err)
	}
	defer os.Remove(partial.Name())
	defer partial.Close()

	options, done := connect(ctx)
	defer done()
	puller, err := remote.NewPuller(options...)
	if err != nil {
		return err
	}
	s := saver{puller: puller, archive: tar.NewWriter(partial), written: map[v1.Hash]bool{}}
	if err := s.addImages(ctx, images, progress); err != nil {
		return err
	}
	if err := errors.Join(s.archive.Close(), partial.Chmod(0o644), partial.Sync(), partial.Close()); err != nil {
		return fmt.Errorf("write %s: %w", file, err)
	}
	return os.Rename(partial.Name(), file)
}

type saver struct {
	puller  *remote.Puller
	archive *tar.Writer
	written map[v1.Hash]bool
}

func (s saver) addImages(ctx context.Context, images []string, progress func(string)) error {
	// Every name is looked up first, so that a wrong one does not come to light after gigabytes.
	index := v1.IndexManifest{SchemaVersion: 2, MediaType: types.OCIImageIndex}
	repositories := make([]name.Repository, len(images))
	for i, image := range images {
		reference, err := name.ParseReference(image)
		if err != nil {
			return err
		}
		found, err := s.puller.Get(ctx, reference)
		if err != nil {
			return fmt.Errorf("look up %s: %w", image, explain(err, reference.Context()))
		}
		repositories[i] = reference.Context()
		index.Manifests = append(index.Manifests, v1.Descriptor{
			MediaType: found.MediaType, Size: found.Size, Digest: found.Digest,
			Annotations: map[string]string{nameAnnotation: image},
		})
	}
	for i, entry := range index.Manifests {
		progress("saving " + images[i])
		if err := s.addManifest(ctx, repositories[i], entry, mostNesting); err != nil {
			return fmt.Errorf("save %s: %w", images[i], err)
		}
	}
	text, err := json.Marshal(index)
	if err != nil {
		return err
	}
	return errors.Join(s.addBytes("oci-layout", []byte(`{"imageLayoutVersion":"1.0.0"}`)), s.addBytes(indexFile, text))
}

// addManifest adds an image or an index, with all that it refers to. The library checks each digest as it reads.
func (s saver) addManifest(ctx context.Context, from name.Repository, entry v1.Descriptor, nesting int) error {
	if s.written[entry.Digest] {
		return nil
	}
	found, err := s.puller.Get(ctx, from.Digest(entry.Digest.String()))
	if err != nil {
		return err
	}
	manifests, blobs, err := partsOf(found.Manifest, nesting)
	if err != nil {
		return err
	}
	for _, child := range manifests {
		if err := s.addManifest(ctx, from, child, nesting-1); err != nil {
			return err
		}
	}
	for _, blob := range blobs {
		if err := s.addBlob(ctx, from, blob); err != nil {
			return fmt.Errorf("the layer %s: %w", blob.Digest, err)
		}
	}
	s.written[entry.Digest] = true
	return s.addBytes(blobFile(entry.Digest), found.Manifest)
}

func (s saver) addBlob(ctx context.Context, from name.Repository, blob v1.Descriptor) error {
	if s.written[blob.Digest] {
		return nil
	}
	layer, err := s.puller.Layer(ctx, from.Digest(blob.Digest.String()))
	if err != nil {
		return err
	}
	content, err := layer.Compressed()
	if err != nil {
		return err
	}
	defer content.Close()
	s.written[blob.Digest] = true
	return s.add(blobFile(blob.Digest), blob.Size, content)
}

func (s saver) addBytes(file string, content []byte) error {
	return s.add(file, int64(len(content)), bytes.NewReader(content))
}

func (s saver) add(file string, size int64, content io.Reader) error {
	if err := s.archive.WriteHeader(&tar.Header{Typeflag: tar.TypeReg, Name: file, Size: size, Mode: 0o644}); err != nil {
		return err
	}
	if _, err := io.Copy(s.archive, content); err != nil {
		return err
	}
	return s.archive.Flush()
}
