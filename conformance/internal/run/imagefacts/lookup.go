package imagefacts

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"github.com/assay-project/assay/conformance/internal/release/build"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
)

const defaultTimeout = 10 * time.Second

// lookup is what a registry held under a reference at one time, or why that is unknown.
type lookup struct {
	digest string
	// index is nil for an image of one platform.
	index *v1.IndexManifest
	err   error
}

// get asks a registry for a manifest. ctx must last for as long as the result is used.
func (r *Recorder) get(ctx context.Context, reference string, more ...remote.Option) (*remote.Descriptor, error) {
	parsed, err := name.ParseReference(reference)
	if err != nil {
		return nil, err
	}
	auth, err := r.authenticator(ctx, parsed.Context())
	if err != nil {
		return nil, err
	}
	transport := rehost{r.options.Hosts, remote.DefaultTransport}
	return remote.Get(parsed,
		append(more, remote.WithContext(ctx), remote.WithAuth(auth), remote.WithTransport(transport))...)
}

// Size is the sum of an image's layers as they travel, for a platform that [Platform] gives.
func (r *Recorder) Size(ctx context.Context, reference, platform string) (bytes int64, _ error) {
	wanted, err := v1.ParsePlatform(platform)
	if err != nil {
		return 0, err
	}
	found, err := r.get(ctx, reference, remote.WithPlatform(*wanted))
	if err != nil {
		return 0, err
	}
	image, err := found.Image()
	if err != nil {
		return 0, err
	}
	return build.LayerBytes(image)
}

func (r *Recorder) lookUp(ctx context.Context, reference string) lookup {
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(r.options.Timeout, defaultTimeout))
	defer cancel()
	found, err := r.get(ctx, reference)
	if err != nil {
		return lookup{err: err}
	}
	result := lookup{digest: found.Digest.String()}
	if found.MediaType.IsIndex() {
		index, err := found.ImageIndex()
		if err == nil {
			result.index, err = index.IndexManifest()
		}
		if err != nil {
			return lookup{err: err}
		}
	}
	return result
}

// rehost sends requests elsewhere below the registry client, so that credentials are still chosen by the original host.
type rehost struct {
	hosts map[string]string
	next  http.RoundTripper
}

func (t rehost) RoundTrip(request *http.Request) (*http.Response, error) {
	if host, ok := t.hosts[request.URL.Host]; ok {
		request = request.Clone(request.Context())
		request.URL.Host = host
	}
	return t.next.RoundTrip(request)
}
