package release

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/validate"

	"github.com/assay-project/assay/conformance/internal/release/build"
)

// Candidate returns NAME@DIGEST for each image of the release in dir that the lab must have run.
// The digests come from the images' content, never from a list of them.
func Candidate(dir string) ([]string, error) {
	var images []string
	for _, command := range []build.Command{build.Operator, build.Gateway, build.Stub} {
		_, digest, err := readIndex(dir, command)
		if err != nil {
			return nil, err
		}
		images = append(images, command.Name()+"@"+digest.String())
	}
	return images, nil
}

// Unchanged covers what no report names: the archives, the chart, and the image of assay itself. They must have
// the checksums in the files tested, which are copies of ChecksumFile from when the release in dir was tested.
func Unchanged(dir string, tested ...string) error {
	now, err := checksums(dir)
	if err != nil {
		return err
	}
	for _, file := range append(tested, filepath.Join(dir, ChecksumFile)) {
		then, err := os.ReadFile(file)
		if err != nil {
			return fmt.Errorf("expected the checksums of the candidate that was tested; run `make release-run`: %w", err)
		}
		if string(then) != now {
			return fmt.Errorf("the files in %s are not those that %s lists; run `make release-check` again", dir, file)
		}
	}
	_, err = listedImages(dir, Assay)
	return err
}

// listedImage is an image of a release under the tag that ImageList gives it.
type listedImage struct {
	command build.Command
	tag     name.Tag
	index   v1.ImageIndex
	digest  v1.Hash
}

// listedImages fails unless the commands' images are those that ImageList, and so the chart and the checksums, names.
func listedImages(dir string, commands ...build.Command) (images []listedImage, err error) {
	text, err := os.ReadFile(filepath.Join(dir, ImageList))
	if err != nil {
		return nil, fmt.Errorf("expected a release in %s; run `make dist`: %w", dir, err)
	}
	listed := strings.Fields(string(text))
	for _, command := range commands {
		index, digest, err := readIndex(dir, command)
		if err != nil {
			return nil, err
		}
		i := slices.IndexFunc(listed, func(reference string) bool {
			return strings.HasSuffix(reference, "@"+digest.String())
		})
		if i < 0 {
			return nil, fmt.Errorf("the image of %s is %s, which %s does not list; run `make release-check` again",
				command.Name(), digest, ImageList)
		}
		tag, err := name.NewTag(strings.TrimSuffix(listed[i], "@"+digest.String()), name.StrictValidation)
		if err != nil {
			return nil, err
		}
		images = append(images, listedImage{command, tag, index, digest})
	}
	return images, nil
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
