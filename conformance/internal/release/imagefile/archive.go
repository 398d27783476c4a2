package imagefile

import (
	"archive/tar"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

// mostEntries is far above the layers of any run's images.
const mostEntries = 100_000

// archive reads the entries of a tar file where they lie, so that nothing is unpacked.
type archive struct {
	file    *os.File
	entries map[string]extent
}

type extent struct{ offset, size int64 }

func readArchive(file *os.File) (archive, error) {
	a := archive{file, map[string]extent{}}
	reader := tar.NewReader(file)
	for range mostEntries {
		header, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return a, nil
		}
		if err != nil {
			return a, err
		}
		offset, err := file.Seek(0, io.SeekCurrent)
		if err != nil {
			return a, err
		}
		if header.Typeflag == tar.TypeReg {
			a.entries[path.Clean(header.Name)] = extent{offset, header.Size}
		}
	}
	return a, fmt.Errorf("it has more than %d entries", mostEntries)
}

func (a archive) open(entry string) (*io.SectionReader, error) {
	at, found := a.entries[entry]
	if !found {
		return nil, fmt.Errorf("it lacks %s", entry)
	}
	return io.NewSectionReader(a.file, at.offset, at.size), nil
}

func (a archive) readManifest(entry string) ([]byte, error) {
	content, err := a.open(entry)
	if err != nil {
		return nil, err
	}
	if content.Size() > largestManifest {
		return nil, fmt.Errorf("%s has %d bytes, and a manifest at most %d", entry, content.Size(), largestManifest)
	}
	return io.ReadAll(content)
}

// verify reads a blob, and fails unless it is what the descriptor says.
func (a archive) verify(ctx context.Context, blob v1.Descriptor) error {
	content, err := a.open(blobFile(blob.Digest))
	if err != nil {
		return err
	}
	// Closing the file ends a read that may take minutes.
	defer context.AfterFunc(ctx, func() { a.file.Close() })()
	digest, size, err := v1.SHA256(content)
	if err == nil && (digest != blob.Digest || size != blob.Size) {
		return fmt.Errorf("%s is damaged", blobFile(blob.Digest))
	}
	return err
}

// storedBlob is a layer or a config in an archive.
type storedBlob struct {
	archive    archive
	descriptor v1.Descriptor
}

func (b storedBlob) Digest() (v1.Hash, error)            { return b.descriptor.Digest, nil }
func (b storedBlob) Size() (int64, error)                { return b.descriptor.Size, nil }
func (b storedBlob) MediaType() (types.MediaType, error) { return b.descriptor.MediaType, nil }

func (b storedBlob) Compressed() (io.ReadCloser, error) {
	content, err := b.archive.open(blobFile(b.descriptor.Digest))
	return io.NopCloser(content), err
}
