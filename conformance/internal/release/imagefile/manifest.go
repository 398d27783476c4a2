package imagefile

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

const (
	// mostNesting is how deep indexes may nest. Tools write one, for the platforms.
	mostNesting = 4
	// largestManifest is what registries accept.
	largestManifest = 4 << 20
)

// partsOf lists what an index, or the manifest of an image or an artifact, refers to. It leaves out layers that no
// registry may hold, as those of Windows are.
func partsOf(manifest []byte, nesting int) (manifests, blobs []v1.Descriptor, err error) {
	if nesting == 0 {
		return nil, nil, fmt.Errorf("its indexes nest more than %d deep", mostNesting)
	}
	var parsed struct {
		SchemaVersion int             `json:"schemaVersion"`
		Manifests     []v1.Descriptor `json:"manifests"`
		Config        *v1.Descriptor  `json:"config"`
		Layers        []v1.Descriptor `json:"layers"`
	}
	if err := json.Unmarshal(manifest, &parsed); err != nil {
		return nil, nil, fmt.Errorf("expected a manifest: %w", err)
	}
	if parsed.SchemaVersion != 2 {
		return nil, nil, errors.New("expected an OCI manifest, or Docker's of version 2; build the image with a newer tool")
	}
	blobs = slices.DeleteFunc(parsed.Layers, func(layer v1.Descriptor) bool { return !layer.MediaType.IsDistributable() })
	if parsed.Config != nil {
		blobs = append(blobs, *parsed.Config)
	}
	return parsed.Manifests, blobs, nil
}

// rawManifest is pushed as it is.
type rawManifest struct {
	content   []byte
	mediaType types.MediaType
}

func (m rawManifest) RawManifest() ([]byte, error)        { return m.content, nil }
func (m rawManifest) MediaType() (types.MediaType, error) { return m.mediaType, nil }
