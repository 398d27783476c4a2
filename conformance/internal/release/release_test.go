package release_test

import (
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	. "github.com/onsi/gomega"

	"github.com/assay-project/assay/conformance/internal/release"
	"github.com/assay-project/assay/conformance/internal/release/build"
	"github.com/assay-project/assay/internal/programs"
)

const version = "v1.2.3-rc.1"

// printer is a command that prints a word and its version.
func printer(word string) []byte {
	return fmt.Appendf(nil, "package main\n\nvar version = \"dev\"\n\nfunc main() { print(%q, \" \", version) }\n", word)
}

// miniature is a release of a module whose commands are where Assay's are, and compile in no time.
func miniature(t *testing.T, platforms string) release.Release {
	g, source := NewWithT(t), t.TempDir()
	files := fstest.MapFS{
		"go.mod": {Data: []byte("module " + build.Module + "\n\ngo 1.26\n")}, "LICENSE": {}, "README.md": {},
	}
	for _, command := range append([]build.Command{release.Assay, release.Export}, build.Commands...) {
		files[string(command)+"/main.go"] = &fstest.MapFile{Data: printer(command.Name())}
	}
	g.Expect(os.CopyFS(source, files)).To(Succeed())
	parsed, err := release.ParsePlatforms(platforms)
	g.Expect(err).NotTo(HaveOccurred())
	return release.Release{Source: source, Version: version, Platforms: parsed, Progress: func(string) {}}
}

func built(t *testing.T, r release.Release) (dir string) {
	dir = t.TempDir()
	NewWithT(t).Expect(r.Build(t.Context(), dir)).To(Succeed())
	return dir
}

func output(t *testing.T, dir, program string, args ...string) string {
	cmd := exec.Command(program, args...)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	NewWithT(t).Expect(err).NotTo(HaveOccurred(), string(out))
	return string(out)
}

func read(t *testing.T, dir, file string) string {
	content, err := os.ReadFile(filepath.Join(dir, file))
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return string(content)
}

func localRegistry(t *testing.T) (host string) {
	t.Setenv("DOCKER_CONFIG", t.TempDir())
	server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

func TestARelease(t *testing.T) {
	r := miniature(t, "linux/amd64 linux/arm64 darwin/arm64")
	r.Registry = localRegistry(t) + "/project"
	dir := built(t, r)
	references := strings.Fields(read(t, dir, release.ImageList))

	t.Run("is the same from another folder and environment", func(t *testing.T) {
		t.Setenv("GOAMD64", "v2")
		t.Setenv("TZ", "Asia/Shanghai")
		again := miniature(t, "Darwin/ARM64, linux/arm64,linux/amd64")
		again.Registry = r.Registry
		output(t, dir, "diff", "-r", ".", built(t, again))
	})
	t.Run("has checksums of all its files", func(t *testing.T) {
		NewWithT(t).Expect(strings.Count(output(t, dir, "sha256sum", "--check", release.ChecksumFile), ": OK")).To(Equal(6))
	})
	t.Run("has archives whose binaries know the version", func(t *testing.T) {
		g, into, folder := NewWithT(t), t.TempDir(), "assay_"+version+"_linux_"+runtime.GOARCH
		output(t, dir, "tar", "-xzf", folder+".tar.gz", "-C", into)
		g.Expect(output(t, into, filepath.Join(into, folder, "assay"))).To(Equal("assay " + version))
		for _, command := range build.Commands {
			g.Expect(output(t, into, filepath.Join(into, folder, "libexec", command.Name()))).
				To(Equal(command.Name() + " " + version))
		}
		folder = "assay_" + version + "_darwin_arm64"
		g.Expect(strings.Fields(output(t, dir, "tar", "-tzf", folder+".tar.gz"))).
			To(ConsistOf(folder+"/LICENSE", folder+"/README.md", folder+"/assay"))
	})
	t.Run("has a chart that names its images by digest", func(t *testing.T) {
		g := NewWithT(t)
		helm, err := programs.Find("helm")
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(output(t, dir, helm, "template", "assay-1.2.3-rc.1.tgz", "--kube-version=1.34.0", "--include-crds")).To(And(
			ContainSubstring(`image: "`+references[0]+`"`), ContainSubstring("--gateway-image="+references[1]),
			ContainSubstring(`version: "`+version+`"`), ContainSubstring("name: llmservices.serving.noctaya.io")))
	})
	t.Run("has an SBOM of what was linked", func(t *testing.T) {
		g := NewWithT(t)
		var bom struct {
			Components []struct{ Name, Version string }
		}
		g.Expect(json.Unmarshal([]byte(read(t, dir, "assay_"+version+".cdx.json")), &bom)).To(Succeed())
		g.Expect(bom.Components).To(ContainElements(HaveField("Name", build.Module), HaveField("Version", runtime.Version())))
	})
	t.Run("can be pulled by the listed references once it is pushed", func(t *testing.T) {
		g := NewWithT(t)
		var pushed strings.Builder
		g.Expect(release.Push(t.Context(), dir, "", &pushed)).To(Succeed())
		g.Expect(strings.Fields(pushed.String())).To(And(HaveLen(4), Equal(references)))
		g.Expect(release.Push(t.Context(), dir, localRegistry(t)+"/mirror/", &pushed)).To(Succeed())
		for _, reference := range strings.Fields(pushed.String()) {
			tagged, digest, _ := strings.Cut(reference, "@")
			tag, err := name.NewTag(tagged)
			g.Expect(err).NotTo(HaveOccurred())
			index, err := remote.Index(tag)
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(index.Digest()).To(HaveField("String()", digest))
			g.Expect(index.IndexManifest()).To(HaveField("Manifests", HaveExactElements(
				HaveField("Platform.Architecture", "amd64"), HaveField("Platform.Architecture", "arm64"))))
		}
	})
}

func TestAReleaseThatCannotWorkIsRefusedBeforeItIsCompiled(t *testing.T) {
	g, good := NewWithT(t), miniature(t, "")
	g.Expect(good.Platforms).To(HaveLen(4))
	good.Progress = func(line string) { t.Fatal("began: " + line) }
	for _, bad := range []string{"", "dev", "1.2.3", "v1.2", "v1.2.3+build", "v1.2.3 -X a=b", "v1.2.3/../x",
		"v1.2.3-" + strings.Repeat("a", 60)} {
		r := good
		r.Version = bad
		g.Expect(r.Build(t.Context(), t.TempDir())).To(MatchError(ContainSubstring("expected one such as v1.2.3")), bad)
	}
	for _, bad := range []string{"https://registry.example", "no-host", "registry.example/a b"} {
		r := good
		r.Registry = bad
		g.Expect(r.Build(t.Context(), t.TempDir())).To(MatchError(ContainSubstring("expected a host")), bad)
	}
	g.Expect(good.Build(t.Context(), good.Source)).To(MatchError(ContainSubstring("is not empty")))
	good.Platforms = good.Platforms[2:]
	g.Expect(good.Build(t.Context(), t.TempDir())).To(MatchError(ContainSubstring("need a Linux platform")))
	g.Expect(release.ParsePlatforms("windows/amd64")).Error().
		To(MatchError(ContainSubstring("the platforms are [linux/amd64")))
}
