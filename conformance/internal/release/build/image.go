package build

import (
	"archive/tar"
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/assay-project/assay/stub/simulation"
)

// Image describes an image of one binary. The same static binary always gives the same digest. Any other gets this
// host's copies of the libraries that it needs.
type Image struct {
	// Binary is the file to copy, and Path its place in the image and the entrypoint.
	Binary, Path string
	// Args follow the entrypoint, before a pod's own.
	Args []string
	// Aliases are other names for the binary, on PATH.
	Aliases []string
	Arch    string
	// Compress suits images that travel; on loopback it only costs time.
	Compress bool
}

// ImageOf describes the image of one of Assay's commands, whose binary is in dir.
func ImageOf(command Command, dir string) Image {
	image := Image{Binary: filepath.Join(dir, command.Name()), Path: "/" + command.Name()}
	if command == Stub {
		image.Aliases = append(simulation.Tools(), simulation.Programs()...)
	}
	return image
}

// Build makes the image in memory.
func (i Image) Build() (v1.Image, error) {
	layer, err := i.layer()
	if err != nil {
		return nil, err
	}
	config := v1.Config{
		Entrypoint: append([]string{i.Path}, i.Args...), User: "65532:65532", Env: []string{"PATH=/usr/local/bin:/usr/bin"},
	}
	libraries, err := libraryLayers(i.Binary)
	if err != nil {
		return nil, err
	}
	return FromLayers(i.Arch, config, append(libraries, layer)...)
}

// FromLayers makes an OCI image for Linux.
func FromLayers(arch string, config v1.Config, layers ...v1.Layer) (v1.Image, error) {
	base, err := mutate.ConfigFile(empty.Image, &v1.ConfigFile{
		OS: "linux", Architecture: arch, RootFS: v1.RootFS{Type: "layers"}, Config: config,
	})
	if err != nil {
		return nil, err
	}
	return mutate.AppendLayers(mutate.ConfigMediaType(mutate.MediaType(base, types.OCIManifestSchema1),
		types.OCIConfigJSON), layers...)
}

func (i Image) layer() (v1.Layer, error) {
	binary, err := os.ReadFile(i.Binary)
	if err != nil {
		return nil, err
	}
	headers := []*tar.Header{
		{Typeflag: tar.TypeDir, Name: "tmp/", Mode: 0o1777},
		{Typeflag: tar.TypeDir, Name: "usr/", Mode: 0o755},
		{Typeflag: tar.TypeDir, Name: "usr/bin/", Mode: 0o755},
	}
	if len(i.Aliases) > 0 { // for /bin/sh
		headers = append(headers, &tar.Header{Typeflag: tar.TypeSymlink, Name: "bin", Linkname: "usr/bin", Mode: 0o777})
	}
	for _, alias := range i.Aliases {
		headers = append(headers, &tar.Header{
			Typeflag: tar.TypeSymlink, Name: "usr/bin/" + alias, Linkname: i.Path, Mode: 0o777,
		})
	}
	headers = append(headers, &tar.Header{Typeflag: tar.TypeReg, Name: i.Path[1:], Mode: 0o755, Size: int64(len(binary))})

	content := bytes.NewBuffer(make([]byte, 0, len(binary)+64<<10))
	archive := tar.NewWriter(content)
	for _, header := range headers {
		if err := archive.WriteHeader(header); err != nil {
			return nil, err
		}
	}
	_, err = archive.Write(binary)
	if err := errors.Join(err, archive.Close()); err != nil {
		return nil, err
	}
	if !i.Compress {
		return static.NewLayer(content.Bytes(), types.OCIUncompressedLayer), nil
	}
	return tarball.LayerFromOpener(func() (io.ReadCloser, error) {
		return io.NopCloser(bytes.NewReader(content.Bytes())), nil
	},
		tarball.WithMediaType(types.OCILayer), tarball.WithCompressedCaching)
}

// LayerBytes is the sum of an image's layers as they travel.
func LayerBytes(image v1.Image) (total int64, err error) {
	manifest, err := image.Manifest()
	if err != nil {
		return 0, err
	}
	for _, layer := range manifest.Layers {
		total += layer.Size
	}
	return total, nil
}
