package hub_test

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/assay-project/assay/internal/hub"
)

var weights = strings.Repeat("0123456789", 100_000)

// published returns a model, and a hub that has it. Assay's cache is empty.
func published(t *testing.T) (hub.Model, http.Handler) {
	t.Setenv("ASSAY_CACHE_DIR", t.TempDir())
	dir := t.TempDir()
	NewWithT(t).Expect(os.WriteFile(filepath.Join(dir, "weights"), []byte(weights), 0o644)).To(Succeed())
	model := hub.Model{ID: "org/model", Revision: strings.Repeat("a", 40), Files: []hub.File{
		{Name: "weights", Size: int64(len(weights)), Checksum: fmt.Sprintf("%x", sha256.Sum256([]byte(weights)))},
	}}
	return model, hub.Mirror(model, dir)
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func quiet(string) {}

// breaksOff sends the first half of the weights, and after that refuses.
func breaksOff(w http.ResponseWriter, r *http.Request) {
	if r.Header.Get("Range") != "" {
		http.Error(w, "gone", http.StatusBadGateway)
		return
	}
	w.Header().Set("Content-Length", fmt.Sprint(len(weights)))
	_, _ = io.WriteString(w, weights[:len(weights)/2])
}

func TestABrokenDownloadIsNotCachedAndResumes(t *testing.T) {
	for _, honoursRanges := range []bool{true, false} {
		g := NewWithT(t)
		model, mirror := published(t)
		_, err := model.Fetch(t.Context(), serve(t, breaksOff), quiet)
		g.Expect(err).To(MatchError(And(ContainSubstring("502"), ContainSubstring("-hub-endpoint"))))
		g.Expect(model.Cached()).To(BeFalse())

		var asked atomic.Value
		dir, err := model.Fetch(t.Context(), serve(t, func(w http.ResponseWriter, r *http.Request) {
			asked.Store(r.Header.Get("Range"))
			if !honoursRanges {
				r.Header.Del("Range")
			}
			mirror.ServeHTTP(w, r)
		}), quiet)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(asked.Load()).To(Equal("bytes=500000-"))
		content, err := os.ReadFile(filepath.Join(dir, "weights"))
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(string(content) == weights).To(BeTrue(), "the file differs from the hub's")

		_, err = model.Fetch(t.Context(), "http://127.0.0.1:1", quiet)
		g.Expect(err).NotTo(HaveOccurred(), "a cached model needs no hub")
	}
}

func TestOtherContentIsRefusedAndForgotten(t *testing.T) {
	for size, problem := range map[int]string{len(weights): "checksum", 2 * len(weights): "larger than the limit"} {
		g := NewWithT(t)
		model, mirror := published(t)
		_, err := model.Fetch(t.Context(), serve(t, func(w http.ResponseWriter, _ *http.Request) {
			_, _ = io.WriteString(w, strings.Repeat("x", size))
		}), quiet)
		g.Expect(err).To(MatchError(ContainSubstring(problem)))
		g.Expect(model.Cached()).To(BeFalse())
		_, err = model.Fetch(t.Context(), serve(t, mirror.ServeHTTP), quiet)
		g.Expect(err).NotTo(HaveOccurred())
	}
}

func TestLookupTellsANoFromNoAnswer(t *testing.T) {
	g := NewWithT(t)
	model, mirror := published(t)
	endpoint := serve(t, mirror.ServeHTTP)
	portal := serve(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "{}") })
	for _, kind := range []hub.Kind{hub.HuggingFace, hub.ModelScope} {
		g.Expect(kind.Lookup(t.Context(), endpoint, model.ID, "")).To(Succeed())
		g.Expect(kind.Lookup(t.Context(), endpoint, model.ID, model.Revision)).To(Succeed())
		g.Expect(kind.Lookup(t.Context(), endpoint, model.ID, "v2")).To(MatchError(hub.ErrNotFound))
		g.Expect(kind.Lookup(t.Context(), endpoint, "org/other", "")).To(MatchError(hub.ErrNotFound))
		g.Expect(kind.Lookup(t.Context(), portal, model.ID, "")).To(MatchError(ContainSubstring("does not answer as")))
		g.Expect(kind.Lookup(t.Context(), "http://127.0.0.1:1", model.ID, "")).To(MatchError(ContainSubstring("refused")))
	}
}

func TestAnEndpointAsUsersTypeIt(t *testing.T) {
	g := NewWithT(t)
	for typed, want := range map[string]string{
		"https://hub.example/": "https://hub.example", " HTTP://hub.example:8080/hf// ": "http://hub.example:8080/hf",
	} {
		g.Expect(hub.ParseEndpoint(typed)).To(Equal(want))
	}
	for _, typed := range []string{
		"hub.example", "ftp://hub.example", "https://me:secret@hub.example",
		"https://hub.example/?a=b", "https://hub.example/$(HF_TOKEN)", "https://hub.example/{{x}}",
	} {
		_, err := hub.ParseEndpoint(typed)
		g.Expect(err).To(MatchError(And(ContainSubstring("must be a URL"), Not(ContainSubstring("secret")))), typed)
	}
}
