package imagefacts

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/assay-project/assay/reports"
)

// imported matches the name that containerd invents for an image loaded from an archive.
var imported = regexp.MustCompile(`(^|/)import-\d{4}-\d{2}-\d{2}$`)

// describe combines a sighting with the look-ups at its start and at the end of the run. It is pure.
func describe(s Sighting, first, last lookup) reports.Image {
	image := reports.Image{
		Role: s.Role, Reference: s.Reference, Tag: tagOf(s.Reference), Platform: s.Platform, ImageID: s.ImageID,
	}
	note := func(kind reports.ImageNoteKind, format string, args ...any) {
		image.Notes = append(image.Notes, reports.ImageNote{Kind: kind, Detail: fmt.Sprintf(format, args...)})
	}

	var repository string
	repository, image.Digest = splitImageID(s.ImageID)
	sideLoaded := s.ImageID != "" && (repository == "" || imported.MatchString(repository))
	switch {
	case s.ImageID == "":
		note(reports.NoteNotRun, "no container was seen to start")
	case sideLoaded:
		note(reports.NoteSideLoaded, "the node has no registry digest for it, so it is not pullable")
	case !sameRepository(repository, s.Reference):
		note(reports.NoteOtherRepository, "the node knows it as %s", repository)
	}

	switch {
	case first.err != nil && last.err != nil:
		note(reports.NoteRegistryUnreachable, "%v", last.err)
		return image
	case first.err != nil:
		note(reports.NoteRegistryUnreachable, "at the start of the run: %v", first.err)
	case last.err != nil:
		note(reports.NoteRegistryUnreachable, "at the end of the run: %v", last.err)
	case first.digest != last.digest:
		note(reports.NoteTagMoved, "from %s to %s", first.digest, last.digest)
	}

	for _, held := range []lookup{first, last} {
		if held.err == nil && (s.ImageID == "" || held.contains(image.Digest)) {
			image.IndexDigest, image.PlatformDigest = held.digests(image.Digest, s.Platform)
			return image
		}
	}
	if !sideLoaded {
		note(reports.NoteDiffersFromRegistry, "the registry has %s", cmp.Or(last.digest, first.digest))
	}
	return image
}

// splitImageID reads "repository@digest" or a bare digest, after any scheme such as "docker-pullable://".
func splitImageID(imageID string) (repository, digest string) {
	if _, rest, ok := strings.Cut(imageID, "://"); ok {
		imageID = rest
	}
	repository, digest, named := strings.Cut(imageID, "@")
	if !named {
		repository, digest = "", imageID
	}
	if !reports.IsDigest(digest) {
		return "", ""
	}
	return repository, digest
}

// tagOf returns the tag that reference states or, having no digest either, implies.
func tagOf(reference string) string {
	base, _, pinned := strings.Cut(reference, "@")
	implied := name.DefaultTag
	if pinned {
		implied = ""
	}
	tag, err := name.NewTag(base, name.WithDefaultTag(implied))
	if err != nil {
		return ""
	}
	return tag.TagStr()
}

func sameRepository(repository, reference string) bool {
	a, errA := name.ParseReference(repository)
	b, errB := name.ParseReference(reference)
	return errA == nil && errB == nil && a.Context().Name() == b.Context().Name()
}

func (l lookup) contains(digest string) bool {
	return digest == l.digest || l.index != nil &&
		slices.ContainsFunc(l.index.Manifests, func(m v1.Descriptor) bool { return m.Digest.String() == digest })
}

// digests leaves the platform digest empty unless what ran, or the node's platform, picks exactly one manifest.
func (l lookup) digests(ran, platform string) (index, manifest string) {
	if l.index == nil {
		return "", l.digest
	}
	if ran != "" && ran != l.digest {
		return l.digest, ran
	}
	wanted, err := v1.ParsePlatform(platform)
	if err != nil || platform == "" {
		return l.digest, ""
	}
	var candidates []string
	for _, m := range l.index.Manifests {
		if m.Platform != nil && m.Platform.Satisfies(*wanted) {
			candidates = append(candidates, m.Digest.String())
		}
	}
	if len(candidates) != 1 {
		return l.digest, ""
	}
	return l.digest, candidates[0]
}
