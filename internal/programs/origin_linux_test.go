package programs

import (
	"context"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/types"
	. "github.com/onsi/gomega"
)

// shortBuild takes the place of a build of minutes.
type shortBuild struct{}

func (shortBuild) install(_ context.Context, to destination) error {
	return writeProgram(filepath.Join(to.dir, "bin", "built"), strings.NewReader(""))
}

// withShortBuild returns the package with a short build, and with other release files if any are given.
func withShortBuild(p Package, files ...releaseFile) Package {
	source := p.source.(releaseOrBuild)
	source.build = shortBuild{}
	if len(files) > 0 {
		source.release = files
	}
	p.source = source
	return p
}

// installed installs the package, and returns the names in its bin/ and the lines of progress.
func installed(t *testing.T, p Package) (programs, lines []string) {
	t.Helper()
	g := NewWithT(t)
	g.Expect(Install(t.Context(), func(line string) { lines = append(lines, line) }, p)).To(Succeed())
	dir, _ := p.Dir()
	entries, err := os.ReadDir(filepath.Join(dir, "bin"))
	g.Expect(err).NotTo(HaveOccurred())
	for _, entry := range entries {
		programs = append(programs, entry.Name())
	}
	g.Expect(dir + ".partial").NotTo(BeADirectory())
	return programs, lines
}

func containerdSite(t *testing.T, sums string) site {
	const file = "containerd-static-1.7.32-linux-ARCH.tar.gz"
	s := site{}
	s.publish("github.com/containerd/containerd/releases/download/v1.7.32/"+file,
		tarOf(t, "bin/containerd", "bin/containerd-shim-runc-v2", "bin/ctr"), file+".sha256sum", sums)
	return s
}

func TestContainerdIsItsMakersRelease(t *testing.T) {
	g := NewWithT(t)
	serve(t, containerdSite(t, "SUM  NAME\n"))
	programs, _ := installed(t, withShortBuild(Containerd))
	g.Expect(programs).To(ConsistOf(Containerd.programs))
	g.Expect(Containerd.Origin()).To(HavePrefix("its maker's release"))
}

func TestAReleaseThatCannotBeHadIsBuilt(t *testing.T) {
	set(t, &reachLimit, 300*time.Millisecond)
	silent := http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	portal := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "<html>\nsign in\n</html>", http.StatusForbidden)
	})
	for name, c := range map[string]struct {
		sites   http.Handler
		closed  bool
		problem string
	}{
		"no route":           {site{}, true, "connection refused"},
		"no answer":          {silent, false, "no answer within 300ms"},
		"a proxy refuses it": {portal, false, "403"},
		"not published":      {site{}, false, "404"},
	} {
		for _, p := range []Package{Containerd, KEDA, HTTPAddOn, KServe} {
			t.Run(name+"/"+p.Name, func(t *testing.T) {
				g := NewWithT(t)
				server := serve(t, c.sites)
				if c.closed {
					server.Close()
				}
				programs, lines := installed(t, withShortBuild(p))
				g.Expect(programs).To(ConsistOf("built"))
				g.Expect(lines).To(ContainElement(MatchRegexp(`^\S+ building it from source, .*` + c.problem + `.*$`)))
				g.Expect(p.Origin()).To(HavePrefix("built from source"))
			})
		}
	}
}

func TestAReleaseWithAnotherChecksumIsNotUsed(t *testing.T) {
	g := NewWithT(t)
	serve(t, containerdSite(t, strings.Repeat("a", 64)+"  NAME\n"))
	programs, lines := installed(t, withShortBuild(Containerd))
	g.Expect(programs).To(ConsistOf("built"))
	g.Expect(lines).To(ContainElement(ContainSubstring("has the checksum")))
}

func TestBuildingFromSourceAsksNoSite(t *testing.T) {
	g := NewWithT(t)
	serve(t, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("asked for %s", r.URL) }))
	t.Setenv(FromSourceVariable, "perhaps")
	err := Install(t.Context(), quiet, withShortBuild(KEDA))
	g.Expect(err).To(MatchError(ContainSubstring("expected true or false")))
	t.Setenv(FromSourceVariable, "true")
	for _, p := range []Package{Containerd, KEDA, HTTPAddOn, KServe} {
		programs, _ := installed(t, withShortBuild(p))
		g.Expect(programs).To(ConsistOf("built"))
	}
}

// makersRegistry is a registry that, like GitHub's, wants a token even from an anonymous client.
type makersRegistry struct {
	images http.Handler
	// alter, if set, changes each answer whose path holds it.
	alter atomic.Pointer[string]
}

func (m *makersRegistry) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == "/token" {
		_, _ = io.WriteString(w, `{"token": "anonymous"}`)
		return
	}
	if r.Header.Get("Authorization") != "Bearer anonymous" {
		w.Header().Set("WWW-Authenticate", `Bearer realm="https://ghcr.io/token",service="ghcr.io"`)
		w.WriteHeader(http.StatusUnauthorized)
		return
	}
	part := m.alter.Load()
	if part == nil || !strings.Contains(r.URL.Path, *part) {
		m.images.ServeHTTP(w, r)
		return
	}
	answer := httptest.NewRecorder()
	m.images.ServeHTTP(answer, r)
	w.Header().Set("Content-Type", answer.Header().Get("Content-Type"))
	_, _ = io.WriteString(w, answer.Body.String()+" ")
}

// publishImages serves images that are laid out like the maker's, and returns the package with their digests.
func publishImages(t *testing.T, p Package) (Package, *makersRegistry) {
	g := NewWithT(t)
	makers := &makersRegistry{images: registry.New(registry.Logger(log.New(io.Discard, "", 0)))}
	serve(t, makers)
	var files []releaseFile
	for _, file := range p.source.(releaseOrBuild).release {
		program := file.(imageProgram)
		index := v1.ImageIndex(empty.Index)
		for arch, member := range map[string]string{"s390x": "for-another-platform", runtime.GOARCH: program.member} {
			image, err := mutate.AppendLayers(empty.Image,
				static.NewLayer([]byte(tarOf(t, "etc/passwd")), types.DockerLayer),
				static.NewLayer([]byte(tarOf(t, member)), types.DockerLayer))
			g.Expect(err).NotTo(HaveOccurred())
			index = mutate.AppendManifests(index, mutate.IndexAddendum{
				Add: image, Descriptor: v1.Descriptor{Platform: &v1.Platform{OS: "linux", Architecture: arch}},
			})
		}
		reference, err := name.ParseReference(program.image)
		g.Expect(err).NotTo(HaveOccurred())
		if _, pinned := reference.(name.Digest); pinned {
			digest, err := index.Digest()
			g.Expect(err).NotTo(HaveOccurred())
			reference = reference.Context().Digest(digest.String())
		}
		err = remote.WriteIndex(reference, index, remote.WithTransport(downloads.Transport))
		g.Expect(err).NotTo(HaveOccurred())
		program.image = reference.String()
		files = append(files, program)
	}
	return withShortBuild(p, files...), makers
}

func TestKEDAComesFromItsMakersImages(t *testing.T) {
	g := NewWithT(t)
	keda, _ := publishImages(t, KEDA)
	programs, _ := installed(t, keda)
	g.Expect(programs).To(ConsistOf("operator", "adapter"))
	dir, _ := keda.Dir()
	g.Expect(os.ReadFile(filepath.Join(dir, "bin/operator"))).To(BeEquivalentTo("keda"))
	g.Expect(os.ReadFile(filepath.Join(dir, "bin/adapter"))).To(BeEquivalentTo("keda-adapter"))
	g.Expect(keda.Origin()).To(ContainSubstring("its maker's images"))
}

func TestTheStacksComeFromTheirMakersImages(t *testing.T) {
	for _, c := range []struct {
		stack    Package
		programs []string
		origin   string
	}{
		{HTTPAddOn, []string{"interceptor", "scaler", "operator"}, "checked by pinned digests"},
		{KServe, []string{"manager"}, "found by its tag"},
	} {
		t.Run(c.stack.Name, func(t *testing.T) {
			g := NewWithT(t)
			stack, _ := publishImages(t, c.stack)
			programs, _ := installed(t, stack)
			g.Expect(programs).To(ConsistOf(c.programs))
			g.Expect(stack.Origin()).To(HaveSuffix(c.origin))
		})
	}
}

func TestAnImageWithAnotherDigestIsNotUsed(t *testing.T) {
	for part, problem := range map[string]string{"/manifests/": "does not match", "/blobs/": "has the checksum"} {
		t.Run(part, func(t *testing.T) {
			g := NewWithT(t)
			keda, makers := publishImages(t, KEDA)
			makers.alter.Store(&part)
			programs, lines := installed(t, keda)
			g.Expect(programs).To(ConsistOf("built"))
			g.Expect(lines).To(ContainElement(ContainSubstring(problem)))
		})
	}
}
