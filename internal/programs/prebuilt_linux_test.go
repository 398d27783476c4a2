package programs

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

// site maps host and path to content. It stands in for all makers' release sites.
type site map[string]string

func (s site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	content, ok := s[r.Host+r.URL.Path]
	if !ok {
		http.NotFound(w, r)
		return
	}
	http.ServeContent(w, r, "", time.Time{}, strings.NewReader(content))
}

// serve sends every download to a loopback server, with an empty cache and no conda client.
func serve(t *testing.T, sites http.Handler) *httptest.Server {
	server := httptest.NewServer(sites)
	local := func(context.Context, string, string) (net.Conn, error) {
		return net.Dial("tcp", server.Listener.Addr().String())
	}
	t.Cleanup(server.Close)
	set(t, &downloads, &http.Client{Transport: &http.Transport{DialContext: local, DialTLSContext: local}})
	t.Setenv("ASSAY_CACHE_DIR", t.TempDir())
	t.Setenv("PATH", t.TempDir())
	t.Setenv(FromSourceVariable, "")
	return server
}

// set changes a variable until the test ends.
func set[T any](t *testing.T, variable *T, value T) {
	usual := *variable
	*variable = value
	t.Cleanup(func() { *variable = usual })
}

// publish adds a file, and a checksum file beside it in which SUM and NAME are filled in.
func (s site) publish(file, content, sums, format string) {
	arch := strings.NewReplacer("ARCH", runtime.GOARCH).Replace
	s[arch(file)] = content
	s[arch(path.Join(path.Dir(file), sums))] = strings.NewReplacer(
		"SUM", fmt.Sprintf("%x", sha256.Sum256([]byte(content))), "NAME", arch(path.Base(file))).Replace(format)
}

// tarOf packs files that each hold their own base name. A name with "->" is a symbolic link.
func tarOf(t *testing.T, names ...string) string {
	g, out := NewWithT(t), new(bytes.Buffer)
	compressed := gzip.NewWriter(out)
	archive := tar.NewWriter(compressed)
	for _, name := range names {
		name = strings.ReplaceAll(name, "ARCH", runtime.GOARCH)
		if link, target, ok := strings.Cut(name, "->"); ok {
			g.Expect(archive.WriteHeader(&tar.Header{Typeflag: tar.TypeSymlink, Name: link, Linkname: target})).To(Succeed())
			continue
		}
		g.Expect(archive.WriteHeader(&tar.Header{Name: name, Size: int64(len(path.Base(name)))})).To(Succeed())
		g.Expect(archive.Write([]byte(path.Base(name)))).Error().To(Succeed())
	}
	g.Expect(archive.Close()).To(Succeed())
	g.Expect(compressed.Close()).To(Succeed())
	return out.String()
}

func quiet(string) {}

func TestWithoutCondaProgramsComeFromTheirMakers(t *testing.T) {
	const line = "SUM  NAME\n"
	many := strings.Repeat("0", 64) + "  NAME.sbom.json\n" + line
	release := func(repository, version string) string {
		return "github.com/" + repository + "/releases/download/v" + version + "/"
	}
	g, s := NewWithT(t), site{}
	for _, program := range Cluster.programs {
		if strings.HasPrefix(program, "kube") {
			s.publish("dl.k8s.io/release/v1.34.3/bin/linux/ARCH/"+program, program, program+".sha256", "SUM")
		}
	}
	s.publish(release("etcd-io/etcd", "3.4.16")+"etcd-v3.4.16-linux-ARCH.tar.gz",
		tarOf(t, "etcd-v3.4.16-linux-ARCH/README.md", "etcd-v3.4.16-linux-ARCH/etcd"), "SHA256SUMS", many)
	s.publish(release("opencontainers/runc", "1.4.1")+"runc.ARCH", "runc", "runc.sha256sum",
		"-----BEGIN PGP SIGNED MESSAGE-----\nHash: SHA256\n\n"+many+"-----BEGIN PGP SIGNATURE-----\n")
	s.publish(release("containernetworking/plugins", "1.3.0")+"cni-plugins-linux-ARCH-v1.3.0.tgz",
		tarOf(t, "./bridge", "./host-local"), "cni-plugins-linux-ARCH-v1.3.0.tgz.sha256", line)
	s.publish(release("coredns/coredns", "1.8.4")+"coredns_1.8.4_linux_ARCH.tgz", tarOf(t, "coredns"),
		"coredns_1.8.4_linux_ARCH.tgz.sha256", line)
	s.publish("get.helm.sh/helm-v4.2.0-linux-ARCH.tar.gz", tarOf(t, "linux-ARCH/helm"),
		"helm-v4.2.0-linux-ARCH.tar.gz.sha256sum", line)
	s.publish(release("sigstore/cosign", "3.0.4")+"cosign-linux-ARCH", "cosign", "cosign_checksums.txt", many)
	s.publish(release("golangci/golangci-lint", "2.12.2")+"golangci-lint-2.12.2-linux-ARCH.tar.gz",
		tarOf(t, "golangci-lint-2.12.2-linux-ARCH/golangci-lint"), "golangci-lint-2.12.2-checksums.txt", many)
	s.publish(release("rhysd/actionlint", "1.7.12")+"actionlint_1.7.12_linux_ARCH.tar.gz", tarOf(t, "actionlint"),
		"actionlint_1.7.12_checksums.txt", many)
	s.publish(release("anchore/syft", "1.44.0")+"syft_1.44.0_linux_ARCH.tar.gz", tarOf(t, "syft"),
		"syft_1.44.0_checksums.txt", "SUM *./NAME\r\n")
	serve(t, s)

	for _, p := range []Package{Cluster, Helm, Cosign, Linter, Actionlint, Syft} {
		for _, program := range p.programs {
			found, err := Ensure(t.Context(), quiet, program)
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(os.ReadFile(found)).To(BeEquivalentTo(program))
			g.Expect(os.Stat(found)).To(HaveField("Mode()", Satisfy(func(mode os.FileMode) bool { return mode&0o100 != 0 })))
		}
	}
	dir, _ := Cluster.Dir()
	g.Expect(os.ReadFile(filepath.Join(dir, "lib/cni/bridge"))).To(BeEquivalentTo("bridge"))
	g.Expect(filepath.Join(dir, "bin/README.md")).NotTo(BeAnExistingFile())
}

func TestWithoutCondaWhatOnlyCondaForgeHasComesThroughMicromamba(t *testing.T) {
	g, s := NewWithT(t), site{}
	serve(t, s)
	g.Expect(Install(t.Context(), quiet, Llama)).To(MatchError(MatchRegexp("micromamba.*404.*install a conda client")))

	file := "micromamba-" + condaPlatforms["linux/"+runtime.GOARCH]
	s.publish("github.com/mamba-org/micromamba-releases/releases/download/2.9.0-0/"+file,
		"#!/bin/sh\n/bin/mkdir $5 && echo \"$MAMBA_ROOT_PREFIX $*\" > $5/asked\n", file+".sha256", "SUM\n")
	g.Expect(Install(t.Context(), quiet, Llama, Vault)).To(Succeed())
	dir, _ := Llama.Dir()
	g.Expect(os.ReadFile(filepath.Join(dir, "asked"))).To(And(
		HavePrefix(os.Getenv("ASSAY_CACHE_DIR")), HaveSuffix("conda-forge llama.cpp=9222=cpu*\n")))
}

func TestABadDownloadIsNeverInstalled(t *testing.T) {
	const file, line = "maker.example/tool.tgz", "SUM  NAME\n"
	tool := oneProgram("tool-1", "tool", "tool=1", asset{
		url: "https://" + file, sums: "{url}.sums", members: "*", to: "bin",
	})
	good := tarOf(t, "tool")
	for name, c := range map[string]struct{ content, sums, problem string }{
		"wrong checksum":        {good, strings.Repeat("a", 64) + "  NAME\n", "has the checksum"},
		"another file's":        {good, "SUM  NAME.sbom\n", "has no checksum for tool.tgz"},
		"empty checksum file":   {good, "", "has no checksum"},
		"endless checksum file": {good, strings.Repeat(" ", maxSumsBytes) + line, "larger than the limit"},
		"path above the folder": {tarOf(t, "tool", "../../escaped"), line, "leaves the archive's folder"},
		"absolute path":         {tarOf(t, filepath.Join(t.TempDir(), "escaped")), line, "leaves the archive's folder"},
		"only a link":           {tarOf(t, "tool->../../escaped"), line, "holds no file"},
		"no archive":            {"<html>sign in</html>", line, "invalid header"},
		"cut short":             {good[:len(good)/2], line, "unexpected EOF"},
		"not published":         {"", line, "404"},
	} {
		t.Run(name, func(t *testing.T) {
			g, s := NewWithT(t), site{}
			s.publish(file, c.content, "tool.tgz.sums", c.sums)
			if c.content == "" {
				delete(s, file)
			}
			serve(t, s)
			g.Expect(Install(t.Context(), quiet, tool)).To(MatchError(ContainSubstring(c.problem)))
			g.Expect(tool.Installed()).To(BeFalse())
			dir, _ := tool.Dir()
			g.Expect(filepath.Join(dir, "../escaped")).NotTo(BeAnExistingFile())

			s.publish(file, good, "tool.tgz.sums", line)
			g.Expect(Install(t.Context(), quiet, tool)).To(Succeed(), "a failure must not block the next try")
		})
	}
}

func TestACondaClientIsPreferred(t *testing.T) {
	g := NewWithT(t)
	serve(t, site{})
	g.Expect(os.WriteFile(filepath.Join(os.Getenv("PATH"), "mamba"), []byte("#!/bin/sh\necho \"asked for: $*\"; exit 1\n"),
		0o755)).To(Succeed())
	g.Expect(Install(t.Context(), quiet, Helm)).
		To(MatchError(MatchRegexp("asked for: create .* conda-forge kubernetes-helm=4.2.0")))
}

func TestWhatACondaClientLacksComesFromItsMaker(t *testing.T) {
	const archive = "helm-v4.2.0-linux-ARCH.tar.gz"
	g, s := NewWithT(t), site{}
	s.publish("get.helm.sh/"+archive, tarOf(t, "linux-ARCH/helm"), archive+".sha256sum", "SUM  NAME\n")
	serve(t, s)
	client := []byte("#!/bin/sh\necho PackagesNotFoundError; exit 1\n")
	g.Expect(os.WriteFile(filepath.Join(os.Getenv("PATH"), "conda"), client, 0o755)).To(Succeed())
	found, err := Ensure(t.Context(), quiet, "helm")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(os.ReadFile(found)).To(BeEquivalentTo("helm"))
}
