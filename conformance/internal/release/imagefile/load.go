package imagefile

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/partial"
	"github.com/google/go-containerregistry/pkg/v1/remote"
)

// image is one of an archive's images, as the steps of its push.
type image struct {
	name  string
	blobs []v1.Descriptor
	// manifests come after those that they refer to, so the last is the image's own.
	manifests []storedManifest
}

type storedManifest struct {
	rawManifest
	digest v1.Hash
}

// Load pushes each image of a file from [Save] under the name that rename gives it, and returns those names.
// It checks the whole file first, so a damaged one pushes nothing. What a registry has already is not sent again.
func Load(ctx context.Context, file string, rename func(string) string, progress func(string)) ([]string, error) {
	opened, err := os.Open(file)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	progress("checking " + file)
	stored, images, err := check(ctx, opened)
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if err != nil {
		return nil, fmt.Errorf("expected %s to be as `assay images --save` wrote it, but: %w; "+
			"copy it again, or unpack it if it was compressed", file, err)
	}

	options, done := connect(ctx)
	defer done()
	pusher, err := remote.NewPusher(options...)
	if err != nil {
		return nil, err
	}
	var loaded []string
	for _, image := range images {
		target := rename(image.name)
		progress("loading " + image.name)
		if err := push(ctx, pusher, stored, image, target); err != nil {
			return loaded, fmt.Errorf("push %s: %w", target, err)
		}
		loaded = append(loaded, target)
	}
	return loaded, nil
}

func check(ctx context.Context, file *os.File) (stored archive, images []image, err error) {
	stored, err = readArchive(file)
	if err != nil {
		return stored, nil, err
	}
	index, err := stored.readManifest(indexFile)
	if err != nil {
		return stored, nil, err
	}
	entries, _, err := partsOf(index, mostNesting)
	if err != nil {
		return stored, nil, err
	}
	if len(entries) == 0 {
		return stored, nil, errors.New("it holds no image")
	}
	for _, entry := range entries {
		found := image{name: entry.Annotations[nameAnnotation]}
		// A bare word is a tag in the layouts of other tools, and would be taken for a name on Docker Hub.
		if _, err := name.ParseReference(found.name); err != nil || !strings.ContainsAny(found.name, "/:") {
			return stored, nil, fmt.Errorf("it names an image %.200q, which is no reference", found.name)
		}
		if err := found.add(ctx, stored, entry, mostNesting, map[v1.Hash]bool{}); err != nil {
			return stored, nil, err
		}
		images = append(images, found)
	}
	return stored, images, nil
}

// add verifies a manifest and all that it refers to, except what has been seen.
func (i *image) add(
	ctx context.Context, stored archive, entry v1.Descriptor, nesting int, seen map[v1.Hash]bool,
) error {
	content, err := stored.readManifest(blobFile(entry.Digest))
	if err != nil {
		return err
	}
	if err := stored.verify(ctx, entry); err != nil {
		return err
	}
	manifests, blobs, err := partsOf(content, nesting)
	if err != nil {
		return err
	}
	for _, child := range unseen(manifests, seen) {
		if err := i.add(ctx, stored, child, nesting-1, seen); err != nil {
			return err
		}
	}
	for _, blob := range unseen(blobs, seen) {
		if err := stored.verify(ctx, blob); err != nil {
			return err
		}
		i.blobs = append(i.blobs, blob)
	}
	i.manifests = append(i.manifests, storedManifest{rawManifest{content, entry.MediaType}, entry.Digest})
	return nil
}

// unseen returns the parts that are not in seen, and adds them to it.
func unseen(parts []v1.Descriptor, seen map[v1.Hash]bool) (fresh []v1.Descriptor) {
	for _, part := range parts {
		if !seen[part.Digest] {
			seen[part.Digest] = true
			fresh = append(fresh, part)
		}
	}
	return fresh
}

func push(ctx context.Context, pusher *remote.Pusher, stored archive, image image, target string) error {
	reference, err := tagged(target)
	if err != nil {
		return err
	}
	repository := reference.Context()
	for _, blob := range image.blobs {
		layer, err := partial.CompressedToLayer(storedBlob{stored, blob})
		if err != nil {
			return err
		}
		if err := pusher.Upload(ctx, repository, layer); err != nil {
			return explain(err, repository)
		}
	}
	for i, manifest := range image.manifests {
		var at name.Reference = repository.Digest(manifest.digest.String())
		if i == len(image.manifests)-1 {
			at = reference
		}
		if err := pusher.Put(ctx, at, manifest); err != nil {
			return explain(err, repository)
		}
	}
	return nil
}

// tagged prefers the tag of a reference that has a digest too. The image can then be pulled by either.
func tagged(target string) (name.Reference, error) {
	named, _, _ := strings.Cut(target, "@")
	if tag, err := name.NewTag(named, name.StrictValidation); err == nil {
		return tag, nil
	}
	return name.ParseReference(target)
}
