package release

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote"
)

// Push uploads the images of the release in dir, with the logins of Docker's config file, and prints
// their references. An empty registry means the one that the release was built for. Nothing is
// uploaded unless ImageList names every image.
func Push(ctx context.Context, dir, registry string, output io.Writer) error {
	images, err := listedImages(dir, imaged...)
	if err != nil {
		return err
	}
	uploads := map[name.Reference]remote.Taggable{}
	var pushed strings.Builder
	for _, image := range images {
		if registry != "" {
			if image.tag, err = tagOf(registry, image.command, image.tag.TagStr()); err != nil {
				return err
			}
		}
		uploads[image.tag] = image.index
		fmt.Fprintf(&pushed, "%s@%s\n", image.tag, image.digest)
	}
	if err := remote.MultiWrite(uploads, remote.WithContext(ctx),
		remote.WithAuthFromKeychain(authn.DefaultKeychain)); err != nil {
		return fmt.Errorf("push the images: %w", err)
	}
	_, err = io.WriteString(output, pushed.String())
	return err
}
