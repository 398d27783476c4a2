package publish

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"

	"github.com/assay-project/assay/reports"
)

// Scheme starts the name of a report, or of an image with reports, in a registry.
const Scheme = "oci://"

// The media types of a report in a registry. Its config has the artifact's type too, since some registries list
// referrers by that of their config.
const (
	artifactType = "application/vnd.assay.report.v1+json"
	archiveType  = "application/vnd.assay.report.v1.tar+gzip"
)

const (
	// answerLimit is how long a registry has to begin an answer, and transferLimit how long it has for one reference.
	answerLimit   = 30 * time.Second
	transferLimit = 10 * time.Minute
)

// ParseReference reads the name of something in a registry, with or without [Scheme]. It assumes no registry and no
// tag, so that nothing is sent to a place that the user did not name.
func ParseReference(text string) (name.Reference, error) {
	ref, err := name.ParseReference(strings.TrimPrefix(strings.TrimSpace(text), Scheme), name.StrictValidation)
	if err != nil {
		return nil, fmt.Errorf("expected REGISTRY/REPOSITORY@DIGEST or REGISTRY/REPOSITORY:TAG, got %q", text)
	}
	return ref, nil
}

// connect returns the options of each request. Logins come from Docker's configuration.
func connect(ctx context.Context) (options []remote.Option, done func()) {
	ctx, cancel := context.WithTimeout(ctx, transferLimit)
	connections := remote.DefaultTransport.(*http.Transport).Clone()
	connections.ResponseHeaderTimeout = answerLimit
	options = []remote.Option{
		remote.WithContext(ctx),
		remote.WithTransport(wholeLists{connections}),
		remote.WithAuthFromKeychain(authn.DefaultKeychain),
	}
	return options, func() {
		cancel()
		connections.CloseIdleConnections()
	}
}

// listAttached returns the digests of the reports that are attached to an image, sorted.
func listAttached(image name.Digest, options []remote.Option) ([]string, error) {
	index, err := remote.Referrers(image, options...)
	if err != nil {
		return nil, err
	}
	manifest, err := index.IndexManifest()
	if err != nil {
		return nil, err
	}
	var digests []string
	for _, referrer := range manifest.Manifests {
		if referrer.ArtifactType == artifactType {
			digests = append(digests, referrer.Digest.String())
		}
	}
	slices.Sort(digests)
	return slices.Compact(digests), nil
}

// ran reports whether a run had an image, by the digest of its index or of one platform.
func ran(report *reports.Report, digest v1.Hash) bool {
	return slices.ContainsFunc(report.Images, func(image reports.Image) bool {
		known := []string{image.Digest, image.IndexDigest, image.PlatformDigest}
		return image.Digest != "" && slices.Contains(known, digest.String())
	})
}

// explain adds to a registry's error what to do about it.
func explain(err error, ref name.Reference) error {
	refused, fromRegistry := errors.AsType[*transport.Error](err)
	switch {
	case !fromRegistry:
		return err
	case refused.StatusCode == http.StatusUnauthorized || refused.StatusCode == http.StatusForbidden:
		return fmt.Errorf("%w; log in with `docker login %s`", err, ref.Context().RegistryStr())
	case refused.StatusCode == http.StatusNotFound:
		return fmt.Errorf("%w; check the name, and that it was pushed to this repository", err)
	case refused.Request != nil && refused.Request.Method == http.MethodPut && isInvalidManifest(refused):
		return fmt.Errorf("%w; some registries, such as GitLab's, refuse media types that they do not know. "+
			"Give the gate an archive from `assay pack`, or copy the image to another registry. "+
			"On a GitLab of your own, the registry's REGISTRY_FF_DYNAMIC_MEDIA_TYPES=true admits them", err)
	}
	return err
}

func isInvalidManifest(refused *transport.Error) bool {
	return len(refused.Errors) > 0 && refused.Errors[0].Code == transport.ManifestInvalidErrorCode
}
