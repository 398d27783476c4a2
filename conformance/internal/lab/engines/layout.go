package engines

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/layout"
)

var platform = v1.Platform{OS: "linux", Architecture: runtime.GOARCH}

func fromUsersLayout(dir string) (*Image, error) {
	image, err := fromLayout(dir)
	if err != nil {
		return nil, fmt.Errorf("expected the engine's image as an OCI image layout in %s: %w", dir, err)
	}
	return image, nil
}

// fromLayout returns the one image of a layout that can run on this machine.
func fromLayout(dir string) (*Image, error) {
	index, err := layout.ImageIndexFromPath(dir)
	if err != nil {
		return nil, err
	}
	images, err := imagesForThisMachine(index, maxNesting)
	if err != nil {
		return nil, err
	}
	if len(images) != 1 {
		return nil, fmt.Errorf("it holds %d images for %s, expected one", len(images), platform)
	}
	manifest, err := images[0].Manifest()
	if err != nil {
		return nil, err
	}
	image := &Image{Image: images[0], LayerFiles: map[string]string{}}
	for _, layer := range manifest.Layers {
		path, err := filepath.Abs(filepath.Join(dir, "blobs", layer.Digest.Algorithm, layer.Digest.Hex))
		if err != nil {
			return nil, err
		}
		if info, err := os.Stat(path); err != nil || info.Size() != layer.Size {
			return nil, fmt.Errorf("its layer %s is missing or incomplete", layer.Digest)
		}
		image.LayerFiles[layer.Digest.String()] = path
	}
	return image, nil
}

// maxNesting is how deep indexes may nest. Tools write a layout's index, and at most one for the platforms in it.
const maxNesting = 4

func imagesForThisMachine(index v1.ImageIndex, nesting int) (images []v1.Image, err error) {
	if nesting == 0 {
		return nil, fmt.Errorf("its indexes nest more than %d deep", maxNesting)
	}
	manifest, err := index.IndexManifest()
	if err != nil {
		return nil, err
	}
	for _, entry := range manifest.Manifests {
		switch {
		case entry.Platform != nil && !entry.Platform.Satisfies(platform):
		case entry.MediaType.IsIndex():
			nested, err := index.ImageIndex(entry.Digest)
			if err != nil {
				return nil, err
			}
			found, err := imagesForThisMachine(nested, nesting-1)
			if err != nil {
				return nil, err
			}
			images = append(images, found...)
		case entry.MediaType.IsImage():
			image, err := index.Image(entry.Digest)
			if err != nil {
				return nil, err
			}
			if checkPlatform(image) == nil {
				images = append(images, image)
			}
		}
	}
	return images, nil
}

func checkPlatform(image v1.Image) error {
	config, err := image.ConfigFile()
	if err != nil {
		return err
	}
	if config.OS != platform.OS || config.Architecture != platform.Architecture {
		return fmt.Errorf("the engine's image is for %s/%s, and this machine is %s", config.OS, config.Architecture, platform)
	}
	return nil
}

// checkEntrypoint refuses an image that a Real engine's arguments cannot start.
func checkEntrypoint(image v1.Image) error {
	config, err := image.ConfigFile()
	if err == nil && len(config.Config.Entrypoint) == 0 {
		return errors.New("the engine's image has no entrypoint; it must be `vllm serve`, or llama-server")
	}
	return err
}
