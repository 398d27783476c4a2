package publish

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/partial"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/assay-project/assay/reports"
)

// A registry has listingLimit to list a report that it has stored. Quay answers from a cache that lasts 60 s.
const (
	listingLimit    = 90 * time.Second
	listingInterval = 3 * time.Second
)

// Push stores the folder dir, which holds report, in an image's repository as a referrer of that image. It returns the
// report's own reference, which is the same however often it is pushed. The run must have had the image.
//
// It succeeds only once the registry lists the report, so that a gate finds it. It calls waiting if that takes time.
func Push(
	ctx context.Context, dir string, report *reports.Report, image name.Reference, waiting func(),
) (string, error) {
	options, done := connect(ctx)
	defer done()
	stored, err := push(ctx, dir, report, image, options, sync.OnceFunc(waiting))
	if err != nil {
		return "", fmt.Errorf("cannot attach the report to %s: %w", image, explain(err, image))
	}
	return Scheme + stored.String(), nil
}

func push(
	ctx context.Context, dir string, report *reports.Report, image name.Reference, options []remote.Option,
	waiting func(),
) (name.Reference, error) {
	subject, err := remote.Get(image, options...)
	if err != nil {
		return nil, err
	}
	if !ran(report, subject.Digest) {
		return nil, fmt.Errorf("the run did not have the image %s; what ran: %s", subject.Digest, whatRan(report))
	}
	temp, err := os.MkdirTemp("", "assay-push-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(temp)
	archive, err := Pack(ctx, dir, filepath.Join(temp, archiveName))
	if err != nil {
		return nil, err
	}

	repository := image.Context()
	config, err := upload(repository, static.NewLayer([]byte("{}"), artifactType), options)
	if err != nil {
		return nil, err
	}
	layer, err := upload(repository, archiveBlob{archive}, options)
	if err != nil {
		return nil, err
	}
	manifest, err := newManifest(report, config, layer, subject.Descriptor)
	if err != nil {
		return nil, err
	}
	digest, err := partial.Digest(manifest)
	if err != nil {
		return nil, err
	}
	stored := repository.Digest(digest.String())
	return stored, putListed(ctx, stored, manifest, repository.Digest(subject.Digest.String()), options, waiting)
}

// putListed stores a manifest until it is among the referrers of its subject. Waiting alone would not do: without the
// referrers API that list is one tag, which another push may overwrite at the same moment.
func putListed(
	ctx context.Context, stored name.Digest, manifest rawManifest, subject name.Digest, options []remote.Option,
	waiting func(),
) error {
	ctx, cancel := context.WithTimeout(ctx, listingLimit)
	defer cancel()
	for {
		if err := remote.Put(stored, manifest, options...); err != nil {
			return err
		}
		listed, err := listAttached(subject, options)
		if err != nil || slices.Contains(listed, stored.DigestStr()) {
			return err
		}
		waiting()
		select {
		case <-time.After(listingInterval):
		case <-ctx.Done():
			return errors.New("it is stored as " + Scheme + stored.String() + ", but the registry has not listed it " +
				"among the image's referrers; a gate misses it unless it is given that reference")
		}
	}
}

func upload(repository name.Repository, blob partial.CompressedLayer, options []remote.Option) (v1.Descriptor, error) {
	layer, err := partial.CompressedToLayer(blob)
	if err != nil {
		return v1.Descriptor{}, err
	}
	descriptor, err := partial.Descriptor(layer)
	if err != nil {
		return v1.Descriptor{}, err
	}
	return *descriptor, remote.WriteLayer(repository, layer, options...)
}

// archiveName is the name under which other OCI clients save the archive.
const archiveName = "report.tar.gz"

// newManifest has nothing in it but what the report and the image decide. Its annotations are for people who browse
// the registry: they are not signed, and Assay never reads them.
func newManifest(report *reports.Report, config, layer, subject v1.Descriptor) (rawManifest, error) {
	layer.Annotations = map[string]string{"org.opencontainers.image.title": archiveName}
	return json.Marshal(v1.Manifest{
		SchemaVersion: 2,
		MediaType:     types.OCIManifestSchema1,
		ArtifactType:  artifactType,
		Config:        config,
		Layers:        []v1.Descriptor{layer},
		Subject:       &v1.Descriptor{MediaType: subject.MediaType, Digest: subject.Digest, Size: subject.Size},
		Annotations: map[string]string{
			"org.opencontainers.image.created":     report.Run.Ended.UTC().Format(time.RFC3339),
			"org.opencontainers.image.description": "Assay report for " + report.Device,
		},
	})
}

func whatRan(report *reports.Report) string {
	var images []string
	for _, image := range report.Images {
		if image.Digest != "" {
			images = append(images, fmt.Sprintf("%q", image.Role+" "+cmp.Or(image.IndexDigest, image.Digest)))
		}
	}
	return cmp.Or(strings.Join(images, ", "), "no image")
}

type rawManifest []byte

func (m rawManifest) RawManifest() ([]byte, error)        { return m, nil }
func (m rawManifest) MediaType() (types.MediaType, error) { return types.OCIManifestSchema1, nil }

// archiveBlob uploads an archive from its file.
type archiveBlob struct{ file Archive }

func (b archiveBlob) Digest() (v1.Hash, error)            { return b.file.Digest, nil }
func (b archiveBlob) Size() (int64, error)                { return b.file.Size, nil }
func (b archiveBlob) MediaType() (types.MediaType, error) { return archiveType, nil }
func (b archiveBlob) Compressed() (io.ReadCloser, error)  { return os.Open(b.file.Path) }
