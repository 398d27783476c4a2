package build

import (
	"fmt"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/match"
	"github.com/google/go-containerregistry/pkg/v1/partial"
)

// Artifact is an image or a multi-platform index.
type Artifact interface {
	RawManifest() ([]byte, error)
}

// FromLayout reads the index of one command from an OCI image layout, where it is named after the binary.
func FromLayout(dir string, command Command) (v1.ImageIndex, error) {
	root, err := layout.ImageIndexFromPath(dir)
	if err != nil {
		return nil, fmt.Errorf("expected an OCI image layout, as `make dist` writes to dist/images: %w", err)
	}
	found, err := partial.FindIndexes(root, match.Name(command.Name()))
	if err != nil {
		return nil, err
	}
	if len(found) != 1 {
		return nil, fmt.Errorf("expected one index named %s in %s, found %d", command.Name(), dir, len(found))
	}
	return found[0], nil
}
