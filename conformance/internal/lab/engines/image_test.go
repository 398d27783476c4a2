package engines_test

import (
	"io"
	"log"
	"net/http/httptest"
	"os"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	. "github.com/onsi/gomega"

	"github.com/assay-project/assay/conformance/internal/lab/engines"
	"github.com/assay-project/assay/conformance/internal/release/build"
)

func quiet(string) {}

func image(g *WithT, arch, content string, entrypoint ...string) v1.Image {
	layer, err := build.FilesLayer(fstest.MapFS{"engine": {Data: []byte(content)}}, "/opt")
	g.Expect(err).NotTo(HaveOccurred())
	built, err := build.FromLayers(arch, v1.Config{Entrypoint: entrypoint}, layer)
	g.Expect(err).NotTo(HaveOccurred())
	return built
}

func layoutOf(t *testing.T, g *WithT, images ...v1.Image) string {
	var index v1.ImageIndex = empty.Index
	for _, image := range images {
		index = mutate.AppendManifests(index, mutate.IndexAddendum{Add: image})
	}
	dir, err := layout.Write(t.TempDir(), empty.Index)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(dir.AppendIndex(index)).To(Succeed())
	return string(dir)
}

func digest(g *WithT, image v1.Image) v1.Hash {
	hash, err := image.Digest()
	g.Expect(err).NotTo(HaveOccurred())
	return hash
}

func TestALayoutGivesItsOneImageForThisMachine(t *testing.T) {
	g := NewWithT(t)
	ours, foreign := image(g, runtime.GOARCH, "a", "vllm", "serve"), image(g, "s390x", "b", "vllm", "serve")
	dir := layoutOf(t, g, foreign, ours)
	got, err := engines.VLLM.Image(t.Context(), dir, quiet)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(digest(g, got)).To(Equal(digest(g, ours)))
	g.Expect(got.LayerFiles).To(HaveLen(1))

	for _, file := range got.LayerFiles {
		g.Expect(os.Truncate(file, 10)).To(Succeed())
	}
	for want, dir := range map[string]string{
		"missing or incomplete": dir,
		"holds 0 images":        layoutOf(t, g, foreign),
		"holds 2 images":        layoutOf(t, g, ours, image(g, runtime.GOARCH, "c", "vllm", "serve")),
		"no entrypoint":         layoutOf(t, g, image(g, runtime.GOARCH, "a")),
		"index.json":            t.TempDir(),
	} {
		_, err := engines.VLLM.Image(t.Context(), dir, quiet)
		g.Expect(err).To(MatchError(ContainSubstring(want)))
	}
}

func TestAPulledImageFollowsItsTagAndOutlastsItsRegistry(t *testing.T) {
	g := NewWithT(t)
	t.Setenv("ASSAY_CACHE_DIR", t.TempDir())
	server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	defer server.Close()
	tag, err := name.NewTag(strings.TrimPrefix(server.URL, "http://") + "/engine:latest")
	g.Expect(err).NotTo(HaveOccurred())
	wantPulled := func(want v1.Image) {
		got, err := engines.VLLM.Image(t.Context(), tag.String(), quiet)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(digest(g, got)).To(Equal(digest(g, want)))
		g.Expect(got.LayerFiles).To(ConsistOf(BeARegularFile()))
	}
	first, second := image(g, runtime.GOARCH, "1", "vllm", "serve"), image(g, runtime.GOARCH, "2", "vllm", "serve")
	for _, pushed := range []v1.Image{first, second} {
		g.Expect(remote.Write(tag, pushed)).To(Succeed())
		wantPulled(pushed)
	}
	server.Close()
	wantPulled(second)
}
