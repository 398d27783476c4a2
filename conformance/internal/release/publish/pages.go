package publish

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

// The limits of one list of referrers.
const (
	maxPages     = 1000
	maxListBytes = 64 << 20
)

var nextLink = regexp.MustCompile(`(?i)<([^>]*)>[^<]*\brel\s*=\s*"?next\b`)

// wholeLists is a transport that joins the pages of a list of referrers, of which go-containerregistry would read only
// the first. If any page cannot be read, the request fails, so that nobody decides on part of a list.
type wholeLists struct{ http.RoundTripper }

func (t wholeLists) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.RoundTripper.RoundTrip(request)
	if err != nil || !isIndex(response) {
		return response, err
	}
	// The library takes a type with a parameter, such as a charset, to mean that there is no referrers API.
	response.Header.Set("Content-Type", string(types.OCIImageIndex))
	if nextPage(response) == "" {
		return response, nil
	}
	list, err := t.readPages(request, response)
	if err != nil {
		return nil, fmt.Errorf("only part of the list of referrers can be read: %w", err)
	}
	joined, err := json.Marshal(list)
	if err != nil {
		return nil, err
	}
	response.Body, response.ContentLength = io.NopCloser(bytes.NewReader(joined)), int64(len(joined))
	return response, nil
}

// readPages reads the page that answered request, and all that follow it. It closes each.
func (t wholeLists) readPages(request *http.Request, page *http.Response) (*v1.IndexManifest, error) {
	list := &v1.IndexManifest{SchemaVersion: 2, MediaType: types.OCIImageIndex}
	allowed := &io.LimitedReader{N: maxListBytes}
	for number := 1; ; number++ {
		allowed.R = page.Body
		part, err := v1.ParseIndexManifest(allowed)
		_ = page.Body.Close()
		switch {
		case allowed.N == 0 || number > maxPages:
			return nil, fmt.Errorf("it is past the limit of %d pages or %d MiB", maxPages, maxListBytes>>20)
		case !isIndex(page):
			return nil, fmt.Errorf("expected page %d, got %s of type %q",
				number, page.Status, page.Header.Get("Content-Type"))
		case err != nil:
			return nil, fmt.Errorf("page %d: %w", number, err)
		}
		list.Manifests = append(list.Manifests, part.Manifests...)
		link := nextPage(page)
		if link == "" {
			return list, nil
		}
		// The request holds the user's login, which must go nowhere else.
		next, err := request.URL.Parse(link)
		if err != nil || next.Scheme != request.URL.Scheme || next.Host != request.URL.Host {
			return nil, fmt.Errorf("expected the next page in the same registry, got the link %q", link)
		}
		request = request.Clone(request.Context())
		request.URL = next
		page, err = t.RoundTripper.RoundTrip(request)
		if err != nil {
			return nil, err
		}
	}
}

func isIndex(response *http.Response) bool {
	return response.StatusCode == http.StatusOK &&
		strings.HasPrefix(response.Header.Get("Content-Type"), string(types.OCIImageIndex))
}

// nextPage returns the link to the page after this one, or "" if this is the last.
func nextPage(page *http.Response) string {
	match := nextLink.FindStringSubmatch(strings.Join(page.Header.Values("Link"), ","))
	if match == nil {
		return ""
	}
	return match[1]
}
