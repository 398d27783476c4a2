package engines

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"github.com/assay-project/assay/conformance/internal/release/build"
	"github.com/assay-project/assay/internal/programs"
)

// IsFolder tells the folder of an OCI image layout from a reference. A path that is spelled as one counts
// even if it does not exist, so that a mistyped folder is not sought in a registry.
func IsFolder(source string) bool {
	info, err := os.Stat(source)
	return err == nil && info.IsDir() || filepath.IsAbs(source) || strings.HasPrefix(source, ".")
}

// pulledDir is the layout in Assay's cache that holds a copy of a registry's image.
func pulledDir(reference string) (string, error) {
	cache, err := programs.CacheDir()
	sum := sha256.Sum256([]byte(reference))
	return filepath.Join(cache, "images", fmt.Sprintf("%x", sum[:8])), err
}

// pulled returns the cache's copy of an image. A layout lists an image only once all its layers are there.
func pulled(reference string) (*Image, error) {
	dir, err := pulledDir(reference)
	if err != nil {
		return nil, err
	}
	return fromLayout(dir)
}

// isOnDisk reports whether an image can be had without a registry.
func isOnDisk(source string) bool {
	if IsFolder(source) {
		return true
	}
	_, err := pulled(source)
	return err == nil
}

// open finds an image without reading its layers. A tag may have moved, so the registry is asked first,
// and the cache's copy serves where it cannot be reached.
func open(ctx context.Context, source string) (v1.Image, error) {
	if IsFolder(source) {
		return fromUsersLayout(source)
	}
	reference, err := name.ParseReference(source)
	if err != nil {
		return nil, fmt.Errorf("expected the engine's image as a reference, or as the folder of an OCI image layout: %w", err)
	}
	image, err := remote.Image(reference,
		remote.WithContext(ctx), remote.WithPlatform(platform), remote.WithAuthFromKeychain(authn.DefaultKeychain))
	if err == nil {
		return image, checkPlatform(image)
	}
	if copied, notCached := pulled(source); notCached == nil {
		return copied, nil
	}
	return nil, fmt.Errorf(
		"cannot get the engine's image %s: %w; give another image, or an OCI image layout, with -engine-image", source, err)
}

// Size returns the bytes of an image's layers as they travel, and how many of those this machine must still fetch.
func Size(ctx context.Context, source string) (total, missing int64, err error) {
	image, err := open(ctx, source)
	if err != nil {
		return 0, 0, err
	}
	total, err = build.LayerBytes(image)
	if isOnDisk(source) {
		return total, 0, err
	}
	return total, total, err
}

// Load is open, after which every layer is on disk. Layers that an interrupted pull completed are not pulled again.
func Load(ctx context.Context, source string, progress func(string)) (*Image, error) {
	if IsFolder(source) {
		return fromUsersLayout(source)
	}
	image, err := open(ctx, source)
	if err != nil {
		return nil, err
	}
	dir, err := pulledDir(source)
	if err != nil {
		return nil, err
	}
	unlock, err := programs.Lock(ctx, dir)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if copied, err := fromLayout(dir); err == nil && sameImage(copied, image) {
		return copied, nil
	}
	total, err := build.LayerBytes(image)
	if err != nil {
		return nil, err
	}
	progress(fmt.Sprintf("pulling %s (%d MiB), once", source, total>>20))
	step := programs.BeginStep(ctx, source, progress)
	defer step.End()
	step.Fills(filepath.Join(dir, "blobs", "sha256"), total)
	copied, err := layout.Write(dir, empty.Index)
	if err == nil {
		err = copied.AppendImage(image)
	}
	if err != nil {
		return nil, fmt.Errorf("pull the engine's image %s: %w; try again, which keeps the layers that are complete",
			source, err)
	}
	return fromLayout(dir)
}

func sameImage(a, b v1.Image) bool {
	first, firstErr := a.Digest()
	second, secondErr := b.Digest()
	return firstErr == nil && secondErr == nil && first == second
}
