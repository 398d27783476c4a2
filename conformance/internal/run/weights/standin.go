package weights

import (
	"testing/fstest"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"

	"github.com/assay-project/assay/conformance/internal/release/build"
	"github.com/assay-project/assay/internal/modelfiles"
)

// The embedded lab has neither the claim nor the registry that a profile names. The stub is given these files in their
// place, in the same way. They are large enough for a listing of the cache to take them for weights.
func standInFiles() fstest.MapFS {
	return fstest.MapFS{"simulated.safetensors": {Data: make([]byte, 2<<20), Mode: 0o644}}
}

// StandInFolder takes the place of a pvc:// model's files.
func StandInFolder() (folder Folder, err error) {
	folder.content = standInFiles()
	folder.files, err = modelfiles.Scan(folder.content)
	return folder, err
}

// StandInImage takes the place of an oci:// model.
func StandInImage() (v1.Image, error) {
	layer, err := build.FilesLayer(standInFiles(), "/models")
	if err != nil {
		return nil, err
	}
	return mutate.AppendLayers(empty.Image, layer)
}
