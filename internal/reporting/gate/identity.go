package gate

import (
	"slices"
	"strings"

	"github.com/assay-project/assay/reports"
)

// ofCandidate returns the reports that are about the named images: each has at least one of them, and has none of
// them replaced by another build. With no image named, every report is.
//
// This asks much less than [candidate.ranIn] does. A run that fails early never starts some of the images, or cannot
// tell their digests, and its failure must still count.
func ofCandidate(images []string, all []*reports.Verified) ([]*reports.Verified, error) {
	if len(images) == 0 {
		return all, nil
	}
	var named []identity
	for _, image := range images {
		wanted, err := parseCandidate(image)
		if err != nil {
			return nil, err
		}
		named = append(named, identify(wanted, all))
	}
	var own []*reports.Verified
	for _, r := range all {
		present := func(id identity) bool { return id.isIn(r) }
		replaced := func(id identity) bool { return id.isReplacedIn(r) }
		if slices.ContainsFunc(named, present) && !slices.ContainsFunc(named, replaced) {
			own = append(own, r)
		}
	}
	return own, nil
}

// identity is what the reports together say of one named image.
type identity struct {
	candidate
	// digests are all that the image is known by. One report may have its index, and another only its platform's.
	digests map[string]bool
	roles   map[string]bool
}

func identify(wanted candidate, all []*reports.Verified) identity {
	id := identity{candidate: wanted, digests: map[string]bool{}, roles: map[string]bool{}}
	for _, r := range all {
		for _, image := range r.Images {
			if !wanted.is(image) {
				continue
			}
			id.roles[image.Role] = true
			for _, digest := range digestsOf(image) {
				id.digests[digest] = true
			}
		}
	}
	if wanted.digest != "" {
		id.digests[wanted.digest] = true
	}
	return id
}

func (id identity) isIn(r *reports.Verified) bool {
	known := func(digest string) bool { return id.digests[digest] }
	return slices.ContainsFunc(r.Images, func(image reports.Image) bool {
		return id.is(image) || slices.ContainsFunc(digestsOf(image), known)
	})
}

// isReplacedIn needs proof: the image is absent, and one with another digest has its role.
func (id identity) isReplacedIn(r *reports.Verified) bool {
	hasItsRole := func(image reports.Image) bool { return id.roles[image.Role] && len(digestsOf(image)) > 0 }
	return !id.isIn(r) && slices.ContainsFunc(r.Images, hasItsRole)
}

// digestsOf includes the digest in the image's reference, which is known even if no container ran.
func digestsOf(image reports.Image) []string {
	_, pinned, _ := strings.Cut(image.Reference, "@")
	all := []string{image.Digest, image.IndexDigest, image.PlatformDigest, pinned}
	return slices.DeleteFunc(all, func(digest string) bool { return digest == "" })
}
