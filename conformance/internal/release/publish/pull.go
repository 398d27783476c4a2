package publish

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"github.com/assay-project/assay/reports"
)

const (
	// maxAttached is how many reports one image may have.
	maxAttached = 200
	// maxManifest is the size that the OCI distribution specification asks every registry to accept.
	maxManifest = 4 << 20
)

// pull fetches the report that ref names, or all that are attached to the image that it names.
func (w *Workspace) pull(ctx context.Context, ref name.Reference) (Found, error) {
	options, done := connect(ctx)
	defer done()
	named, err := remote.Get(ref, options...)
	if err != nil {
		return Found{}, err
	}
	pinned := ref.Context().Digest(named.Digest.String())
	if archive, isReport := archiveOf(named); isReport {
		source, err := w.download(ctx, pinned, archive, options)
		return Found{Sources: []Source{source}}, err
	}

	digests, err := listAttached(pinned, options)
	if err != nil {
		return Found{}, err
	}
	if len(digests) > maxAttached {
		return Found{}, fmt.Errorf("it has %d reports, and the limit is %d; name those that you need",
			len(digests), maxAttached)
	}
	found := Found{Image: pinned.String()}
	for _, digest := range digests {
		source, err := w.pullAttached(ctx, ref.Context().Digest(digest), named.Digest, options)
		if err != nil {
			return Found{}, fmt.Errorf("its report %s: %w", digest, err)
		}
		found.Sources = append(found.Sources, source)
	}
	return found, nil
}

func (w *Workspace) pullAttached(
	ctx context.Context, ref name.Digest, image v1.Hash, options []remote.Option,
) (Source, error) {
	manifest, err := remote.Get(ref, options...)
	if err != nil {
		return Source{}, err
	}
	archive, isReport := archiveOf(manifest)
	if !isReport {
		return Source{Name: Scheme + ref.String(), Damage: damage("it is listed as a report, and is none")}, nil
	}
	source, err := w.download(ctx, ref, archive, options)
	if err != nil || source.Damage != nil {
		return source, err
	}
	// Nobody signs what a report is attached to. A report that cannot be read is left for its verifier to refuse.
	report, unreadable := reports.ReadUnverified(source.Dir)
	if unreadable == nil && !ran(report, image) {
		return Source{Name: source.Name, Damage: damage("it is attached to an image that its run did not have")}, nil
	}
	return source, nil
}

// archiveOf returns the archive of a manifest that is a report's.
func archiveOf(fetched *remote.Descriptor) (archive v1.Descriptor, isReport bool) {
	if len(fetched.Manifest) > maxManifest {
		return archive, false
	}
	manifest, err := v1.ParseManifest(bytes.NewReader(fetched.Manifest))
	if err != nil || len(manifest.Layers) != 1 || manifest.Layers[0].MediaType != archiveType {
		return archive, false
	}
	return manifest.Layers[0], true
}

// download unpacks nothing before the whole archive has matched its digest.
func (w *Workspace) download(
	ctx context.Context, ref name.Digest, archive v1.Descriptor, options []remote.Option,
) (Source, error) {
	if archive.Size > maxStream {
		return Source{}, fmt.Errorf("it is larger than the limit of %d GiB", maxContent>>30)
	}
	layer, err := remote.Layer(ref.Context().Digest(archive.Digest.String()), options...)
	if err != nil {
		return Source{}, err
	}
	body, err := layer.Compressed()
	if err != nil {
		return Source{}, err
	}
	defer body.Close()
	file, err := os.CreateTemp("", "assay-pull-")
	if err != nil {
		return Source{}, err
	}
	defer os.Remove(file.Name())
	defer file.Close()

	hash := sha256.New()
	size, err := io.Copy(io.MultiWriter(file, hash), io.LimitReader(body, archive.Size))
	if size < archive.Size {
		return Source{}, errors.Join(fmt.Errorf("only %d of its %d bytes came", size, archive.Size), err)
	}
	if hex.EncodeToString(hash.Sum(nil)) != archive.Digest.Hex {
		changed := damage("the archive was changed in the registry: its SHA-256 is not the one in the manifest")
		return Source{Name: Scheme + ref.String(), Damage: changed}, nil
	}
	return w.unpack(ctx, Scheme+ref.String(), io.NewSectionReader(file, 0, size))
}
