package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/random"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/assay-project/assay/conformance/internal/release/publish"
	"github.com/assay-project/assay/internal/servertest"
	"github.com/assay-project/assay/reports"
)

// behind returns the candidate as it is reached through front, which may answer a request in place of the registry.
func (c candidate) behind(t *testing.T, front func(http.ResponseWriter, *http.Request) (answered bool)) candidate {
	registry := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: c.registry.Host})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !front(w, r) {
			registry.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(server.Close)
	c.image = strings.Replace(c.image, c.registry.Host, server.Listener.Addr().String(), 1)
	return c
}

func asksForReferrers(r *http.Request) bool { return strings.Contains(r.URL.Path, "/referrers/") }

func listNothing(w http.ResponseWriter) {
	w.Header().Set("Content-Type", string(types.OCIImageIndex))
	fmt.Fprint(w, `{"schemaVersion": 2, "manifests": []}`)
}

// firstPage returns what the registry answers when it is asked for the image's referrers.
func (c candidate) firstPage(t *testing.T) string {
	response, err := http.Get("http://" + c.registry.Host + "/v2/acme/operator/referrers/" + c.digest.String())
	orFatal(t, err)
	defer response.Body.Close()
	page, err := io.ReadAll(response.Body)
	orFatal(t, err)
	return string(page)
}

func TestAFailureOnALaterPageOfReferrersRefusesTheCandidate(t *testing.T) {
	c := newCandidate(t, servertest.StartOlareg(t), "rc1")
	passed := outputOf(t, "push", c.run(t), "--image", c.image)
	subject, err := remote.Head(reference(t, c.image))
	orFatal(t, err)
	// This registry starts a new page after 4 MiB.
	for i := range 2 {
		other, err := random.Image(64, 1)
		orFatal(t, err)
		other = mutate.MediaType(other, types.OCIManifestSchema1)
		other = mutate.Annotations(other, map[string]string{"padding": strings.Repeat("x", 2<<20)}).(v1.Image)
		other = mutate.Subject(other, *subject).(v1.Image)
		orFatal(t, remote.Write(reference(t, fmt.Sprint(c.tag, "-other-", i)), other))
	}
	failed := outputOf(t, "push", c.failedRun(t, time.Second), "--image", c.image)

	page := c.firstPage(t)
	isOnPage := func(stored string) bool { return strings.Contains(page, reference(t, stored).Identifier()) }
	if !isOnPage(passed) || isOnPage(failed) {
		t.Fatal("expected the pass on the first page, and the failure on a later one")
	}
	wantExit(t, c.gate("--image", c.image), 1, passed, failed, `"check": "rendering.probes"`)
}

func TestAGateDoesNotDecideOnPartOfAList(t *testing.T) {
	c := newCandidate(t, servertest.StartOlareg(t), "rc1")
	outputOf(t, "push", c.run(t), "--image", c.image)
	page := c.firstPage(t)
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		t.Error("a link to another server was followed")
	}))
	defer elsewhere.Close()

	for _, test := range []struct {
		name, link string
		exit       int
		want       string
	}{
		{"a last page", `<?page=gone>; rel="prev", <?page=last>; rel="next"`, 0, `"allowed": true`},
		{"no next page", `<?page=gone>; rel="prev"`, 0, `"allowed": true`},
		{"a missing page", `<?page=gone>; rel="next"`, 2, "expected page 2, got 404"},
		{"a page cut short", `<?page=cut>; rel=next`, 2, "page 2: unexpected EOF"},
		{"no end", `<?page=first>; rel="next"`, 2, "past the limit of 1000 pages"},
		{"another server", "<" + elsewhere.URL + `>; rel="next"`, 2, "expected the next page in the same registry"},
	} {
		t.Run(test.name, func(t *testing.T) {
			paged := c.behind(t, func(w http.ResponseWriter, r *http.Request) bool {
				if !asksForReferrers(r) {
					return false
				}
				w.Header().Set("Content-Type", string(types.OCIImageIndex)+"; charset=utf-8")
				switch r.URL.Query().Get("page") {
				case "last":
					listNothing(w)
				case "gone":
					http.NotFound(w, r)
				case "cut":
					fmt.Fprint(w, page[:len(page)/2])
				default:
					w.Header().Set("Link", test.link)
					fmt.Fprint(w, page)
				}
				return true
			})
			wantExit(t, c.gate("--image", paged.image), test.exit, test.want)
		})
	}
}

// Quay answers from its cache for 60 s.
func TestPushWaitsUntilTheRegistryListsTheReport(t *testing.T) {
	var staleAnswers atomic.Int32
	c := newCandidate(t, servertest.StartOlareg(t), "rc1").behind(t, func(w http.ResponseWriter, r *http.Request) bool {
		isStale := asksForReferrers(r) && staleAnswers.Add(-1) >= 0
		if isStale {
			listNothing(w)
		}
		return isStale
	})
	staleAnswers.Store(6) // three tries, each of which asks twice
	wantExit(t, []string{"push", c.run(t), "--image", c.image}, 0, "Waiting for the registry to list it")
	wantExit(t, c.gate("--image", c.image), 0, `"allowed": true`)

	staleAnswers.Store(1000)
	dir := c.run(t)
	report, err := reports.ReadUnverified(dir)
	orFatal(t, err)
	ctx, giveUp := context.WithCancel(t.Context())
	defer giveUp()
	_, err = publish.Push(ctx, dir, report, reference(t, c.image), giveUp)
	if err == nil || !strings.Contains(err.Error(), "a gate misses it unless it is given that reference") {
		t.Errorf("a report that is never listed gave %v", err)
	}
}

func TestARegistryThatRefusesTheMediaTypeIsExplained(t *testing.T) {
	const gitLabsAnswer = `{"errors": [{"code": "MANIFEST_INVALID", "message": "manifest invalid",
		"detail": "unknown media type: application/vnd.assay.report.v1+json"}]}`
	c := newCandidate(t, servertest.StartOlareg(t), "rc1").behind(t, func(w http.ResponseWriter, r *http.Request) bool {
		isManifest := r.Method == http.MethodPut && strings.Contains(r.URL.Path, "/manifests/")
		if isManifest {
			http.Error(w, gitLabsAnswer, http.StatusBadRequest)
		}
		return isManifest
	})
	wantExit(t, []string{"push", c.run(t), "--image", c.image}, 2,
		"unknown media type", "such as GitLab's", "assay pack", "REGISTRY_FF_DYNAMIC_MEDIA_TYPES=true")
}
