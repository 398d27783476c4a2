package release

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/match"
	"github.com/google/go-containerregistry/pkg/v1/mutate"

	"github.com/assay-project/assay/conformance/internal/release/build"
)

// Within a release's folder.
const (
	// ImageLayout is an OCI image layout with one index for each command.
	ImageLayout = "images"
	// ImageList has one line for each, of the form repository:tag@digest.
	ImageList = "images.txt"
)

const nameAnnotation = "org.opencontainers.image.ref.name"

// imaged lists the commands that have an image.
var imaged = []build.Command{build.Operator, build.Gateway, build.Stub, Assay}

// writeImages returns each image's reference, by digest.
func (r Release) writeImages(dir, work string) (map[build.Command]string, error) {
	store, err := layout.Write(filepath.Join(dir, ImageLayout), empty.Index)
	if err != nil {
		return nil, err
	}
	references := map[build.Command]string{}
	var list strings.Builder
	for _, command := range imaged {
		digest, err := r.storeIndex(store, work, command)
		if err != nil {
			return nil, fmt.Errorf("make the image of %s: %w", command.Name(), err)
		}
		tag, err := tagOf(r.Registry, command, r.Version)
		if err != nil {
			return nil, err
		}
		references[command] = tag.String() + "@" + digest.String()
		fmt.Fprintln(&list, references[command])
	}
	return references, os.WriteFile(filepath.Join(dir, ImageList), []byte(list.String()), 0o644)
}

// RebuildImage replaces one image in the layout of the release in dir, and leaves all else as it is.
// It serves to rehearse the gate: if the image comes out differently, the gate and [Push] refuse it.
func (r Release) RebuildImage(ctx context.Context, dir, image string) error {
	i := slices.IndexFunc(imaged, func(c build.Command) bool { return c.Name() == image })
	if i < 0 {
		return fmt.Errorf("unknown image %q: the images are assay-operator, assay-gateway, assay-stub and assay", image)
	}
	store, err := layout.FromPath(filepath.Join(dir, ImageLayout))
	if err != nil {
		return fmt.Errorf("expected a release in %s; run `make dist`: %w", dir, err)
	}
	work, err := os.MkdirTemp("", "assay-release-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	if err := r.check(work); err != nil {
		return err
	}
	for _, platform := range r.linuxPlatforms() {
		if err := r.compile(ctx, work, platform, imaged[i], Export); err != nil {
			return err
		}
	}
	_, err = r.storeIndex(store, work, imaged[i])
	return err
}

func (r Release) linuxPlatforms() []Platform {
	return slices.DeleteFunc(slices.Clone(r.Platforms), func(p Platform) bool { return !p.isLinux() })
}

func (r Release) storeIndex(store layout.Path, work string, command build.Command) (v1.Hash, error) {
	var index v1.ImageIndex = empty.Index
	for _, platform := range r.linuxPlatforms() {
		image, err := imageOf(command, work, platform)
		if err != nil {
			return v1.Hash{}, err
		}
		index = mutate.AppendManifests(index, mutate.IndexAddendum{
			Add: image, Descriptor: v1.Descriptor{Platform: &v1.Platform{OS: platform.OS, Architecture: platform.Arch}},
		})
	}
	if err := store.ReplaceIndex(index, match.Name(command.Name()),
		layout.WithAnnotations(map[string]string{nameAnnotation: command.Name()})); err != nil {
		return v1.Hash{}, err
	}
	return index.Digest()
}

// imageOf adds Export to the image of Assay, which has no other way to hand over a report.
func imageOf(command build.Command, work string, platform Platform) (v1.Image, error) {
	description := build.ImageOf(command, platform.dir(work))
	description.Arch, description.Compress = platform.Arch, true
	image, err := description.Build()
	if err != nil || command != Assay {
		return image, err
	}
	export, err := imageOf(Export, work, platform)
	if err != nil {
		return nil, err
	}
	layers, err := export.Layers()
	if err != nil {
		return nil, err
	}
	return mutate.AppendLayers(image, layers...)
}

// tagOf names a command's image in registry, or in the project's if that is empty.
func tagOf(registry string, command build.Command, version string) (name.Tag, error) {
	repository := command.Repository()
	if registry != "" {
		repository = strings.TrimSuffix(registry, "/") + "/" + command.Name()
	}
	// Strict, so that a name without a host is not taken for one at Docker Hub.
	tag, err := name.NewTag(repository+":"+version, name.StrictValidation)
	if err != nil || strings.Contains(registry, "://") {
		return tag, fmt.Errorf("the registry is %q, expected a host with an optional path, such as registry.example/assay",
			registry)
	}
	return tag, nil
}
