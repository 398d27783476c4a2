package node

import (
	"context"
	"io"
	"log"
	"net/http"
	"os"
	"time"

	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
)

// hostLayers are open files of the host, by digest. A push would hold each whole in memory, and an engine's
// layers are gigabytes. containerd checks their digests as it pulls them.
type hostLayers map[string]*io.SectionReader

// openLayers must be called while this process is still the calling user. The files stay open for good.
func openLayers(paths map[string]string) (hostLayers, error) {
	layers := hostLayers{}
	for digest, path := range paths {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		info, err := file.Stat()
		if err != nil {
			return nil, err
		}
		layers[digest] = io.NewSectionReader(file, 0, info.Size())
	}
	return layers, nil
}

// blobStore is what the library's store on disk can do.
type blobStore interface {
	registry.BlobHandler
	registry.BlobStatHandler
	registry.BlobPutHandler
}

// blobs serves the host's layers, and whatever was pushed.
type blobs struct {
	blobStore
	fromHost hostLayers
}

func (b blobs) Stat(ctx context.Context, repository string, digest v1.Hash) (int64, error) {
	if layer, found := b.fromHost[digest.String()]; found {
		return layer.Size(), nil
	}
	return b.blobStore.Stat(ctx, repository, digest)
}

func (b blobs) Get(ctx context.Context, repository string, digest v1.Hash) (io.ReadCloser, error) {
	if layer, found := b.fromHost[digest.String()]; found {
		return io.NopCloser(io.NewSectionReader(layer, 0, layer.Size())), nil
	}
	return b.blobStore.Get(ctx, repository, digest)
}

func newRegistry(fromHost hostLayers) (*http.Server, error) {
	const dir = "/var/lib/registry"
	if err := os.Mkdir(dir, 0o755); err != nil {
		return nil, err
	}
	store := blobs{registry.NewDiskBlobHandler(dir).(blobStore), fromHost}
	handler := registry.New(registry.Logger(log.New(io.Discard, "", 0)), registry.WithBlobHandler(store))
	return &http.Server{Handler: handler, ReadHeaderTimeout: time.Minute}, nil
}
