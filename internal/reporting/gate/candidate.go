package gate

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/assay-project/assay/reports"
)

// candidate is an image that must have run. A digest names content, so with one the reference does not matter.
type candidate struct{ reference, digest string }

var tagged = regexp.MustCompile(`^[\w.:/-]+:\w[\w.-]*$`)

func parseCandidate(image string) (candidate, error) {
	image = strings.TrimSpace(image)
	digest := strings.ToLower(image[strings.LastIndex(image, "@")+1:])
	switch {
	case reports.IsDigest(digest):
		return candidate{digest: digest}, nil
	case tagged.MatchString(image) && !strings.HasPrefix(digest, "sha256:") && !strings.HasPrefix(digest, "sha512:"):
		return candidate{reference: image}, nil
	}
	return candidate{}, fmt.Errorf("the image %q is not NAME:TAG, NAME@DIGEST or a whole digest (sha256: and 64 digits)",
		image)
}

func (c candidate) is(image reports.Image) bool {
	if c.digest != "" {
		return slices.Contains([]string{image.Digest, image.IndexDigest, image.PlatformDigest}, c.digest)
	}
	return image.Reference == c.reference
}

// ranIn reports whether the candidate ran, and no other image took part in its role.
func (c candidate) ranIn(r *reports.Report) (bool, string) {
	ran := slices.DeleteFunc(slices.Clone(r.Images), func(image reports.Image) bool { return image.Digest == "" })
	met, reason := false, ""
	var others []string
	for _, image := range ran {
		if !c.is(image) {
			others = append(others, fmt.Sprintf("%s %.19s", image.Role, image.Digest))
			continue
		}
		for _, note := range image.Notes {
			if c.digest == "" && note.Kind != reports.NoteOtherRepository {
				return false, fmt.Sprintf("the tag does not prove what ran: %s; name a digest", note)
			}
		}
		for _, other := range ran {
			if other.Role == image.Role && !sameBuild(other, image) {
				return false, fmt.Sprintf("%s also ran as %s, so the evidence is mixed", other.Digest, other.Role)
			}
		}
		met, reason = true, fmt.Sprintf("%.19s ran as %s", image.Digest, image.Role)
	}
	if !met {
		reason = "it did not run; what ran: " + cmp.Or(strings.Join(others, ", "), "no image")
	}
	return met, reason
}

func sameBuild(a, b reports.Image) bool {
	return cmp.Or(a.IndexDigest, a.Digest) == cmp.Or(b.IndexDigest, b.Digest) || a.Digest == b.Digest
}
