package release

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/validate"

	"github.com/assay-project/assay/conformance/internal/build"
)

// Candidate returns NAME@DIGEST for each image of the release in dir that the lab must have run.
// The digests come from the images' content, never from a list of them.
func Candidate(dir string) ([]string, error) {
	var images []string
	for _, command := range []build.Command{build.Operator, build.Gateway} {
		_, digest, err := readIndex(dir, command)
		if err != nil {
			return nil, err
		}
		images = append(images, command.Name()+"@"+digest.String())
	}
	return images, nil
}

// Push uploads the images of the release in dir, with the logins of Docker's config file, and prints
// their references. An empty registry means the one that the release was built for. Nothing is
// uploaded unless all images are those that ImageList, and so the chart, names.
func Push(ctx context.Context, dir, registry string, output io.Writer) error {
	text, err := os.ReadFile(filepath.Join(dir, ImageList))
	if err != nil {
		return fmt.Errorf("expected a release in %s; run `make dist`: %w", dir, err)
	}
	listed := strings.Fields(string(text))
	uploads := map[name.Reference]remote.Taggable{}
	var pushed strings.Builder
	for _, command := range imaged {
		index, digest, err := readIndex(dir, command)
		if err != nil {
			return err
		}
		i := slices.IndexFunc(listed, func(reference string) bool { return strings.HasSuffix(reference, "@"+digest.String()) })
		if i < 0 {
			return fmt.Errorf("the image of %s is %s, which %s does not list; run `make release-check` again", command.Name(), digest, ImageList)
		}
		tag, err := name.NewTag(strings.TrimSuffix(listed[i], "@"+digest.String()), name.StrictValidation)
		if err == nil && registry != "" {
			tag, err = tagOf(registry, command, tag.TagStr())
		}
		if err != nil {
			return err
		}
		uploads[tag] = index
		fmt.Fprintf(&pushed, "%s@%s\n", tag, digest)
	}
	if err := remote.MultiWrite(uploads, remote.WithContext(ctx), remote.WithAuthFromKeychain(authn.DefaultKeychain)); err != nil {
		return fmt.Errorf("push the images: %w", err)
	}
	_, err = io.WriteString(output, pushed.String())
	return err
}

// readIndex checks every blob of the index against its digest.
func readIndex(dir string, command build.Command) (v1.ImageIndex, v1.Hash, error) {
	index, err := build.FromLayout(filepath.Join(dir, ImageLayout), command)
	if err != nil {
		return nil, v1.Hash{}, err
	}
	if err := validate.Index(index); err != nil {
		return nil, v1.Hash{}, fmt.Errorf("the image of %s is damaged; run `make dist` again: %w", command.Name(), err)
	}
	digest, err := index.Digest()
	return index, digest, err
}
