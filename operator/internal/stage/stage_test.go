package stage_test

import (
	"archive/tar"
	"bytes"
	"encoding/base64"
	"fmt"
	"io"
	"io/fs"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/types"
	. "github.com/onsi/gomega"
	"golang.org/x/sync/errgroup"

	"github.com/assay-project/assay/operator/internal/stage"
)

// archive makes a tar layer from entries of the forms "file=content", "link->target" and "hardlink=>target".
func archive(entries ...string) mutate.Addendum {
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	for _, entry := range entries {
		file, content, _ := strings.Cut(entry, "=")
		header := &tar.Header{Name: file, Size: int64(len(content))}
		for arrow, kind := range map[string]byte{"->": tar.TypeSymlink, "=>": tar.TypeLink} {
			if link, target, ok := strings.Cut(entry, arrow); ok {
				header, content = &tar.Header{Typeflag: kind, Name: link, Linkname: target}, ""
			}
		}
		_ = w.WriteHeader(header)
		_, _ = io.WriteString(w, content)
	}
	_ = w.Close()
	return mutate.Addendum{Layer: static.NewLayer(out.Bytes(), types.OCIUncompressedLayer)}
}

func annotated(layer mutate.Addendum, key, file string) mutate.Addendum {
	layer.Annotations = map[string]string{key: file}
	return layer
}

func blob(file, content string) mutate.Addendum {
	return annotated(mutate.Addendum{Layer: static.NewLayer([]byte(content), types.OCIUncompressedLayer)},
		"org.opencontainers.image.title", file)
}

// server is a registry with one model. Once it has been pushed, intercept may answer in the registry's place.
type server struct {
	reference string
	intercept atomic.Pointer[func(w http.ResponseWriter, r *http.Request, next http.Handler)]
}

func push(t *testing.T, layers ...mutate.Addendum) *server {
	g, s := NewWithT(t), &server{}
	t.Setenv("DOCKER_CONFIG", t.TempDir())
	next := registry.New(registry.Logger(log.New(io.Discard, "", 0)))
	listener := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if intercept := s.intercept.Load(); intercept != nil {
			(*intercept)(w, r, next)
		} else {
			next.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(listener.Close)
	image, err := mutate.Append(empty.Image, layers...)
	g.Expect(err).NotTo(HaveOccurred())
	digest, err := image.Digest()
	g.Expect(err).NotTo(HaveOccurred())
	s.reference = listener.Listener.Addr().String() + "/model@" + digest.String()
	reference, err := name.NewDigest(s.reference)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(remote.Write(reference, image)).To(Succeed())
	return s
}

// files lists everything but folders below dir, as "path=content".
func files(dir string) (found []string, err error) {
	err = fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(filepath.Join(dir, path))
		found = append(found, path+"="+string(content))
		return err
	})
	return found, err
}

func TestLayouts(t *testing.T) {
	for name, c := range map[string]struct {
		layers []mutate.Addendum
		want   []string
	}{
		"an image": {
			[]mutate.Addendum{archive("a=old", "/d/b=2"), archive("a=new", "c->d/b", "e=>a")},
			[]string{"a=new", "d/b=2", "c=2", "e=new"},
		},
		"whiteouts": {
			[]mutate.Addendum{archive("a=1", "l->a", "d/b=2", "d/e/f=3"),
				archive(".wh.a=", ".wh.l=", "d/c=3", "d/.wh..wh..opq=")}, []string{"d/c=3"},
		},
		"a modelcar": {
			[]mutate.Addendum{archive("bin/sh->/bin/busybox"), archive("models/config.json=c")}, []string{"config.json=c"},
		},
		"a subfolder": {[]mutate.Addendum{archive("config.json=c", "models/x=1")}, []string{"config.json=c", "models/x=1"}},
		"single files": {
			[]mutate.Addendum{blob("config.json", "c"), blob("w/0.safetensors", "w")},
			[]string{"config.json=c", "w/0.safetensors=w"},
		},
		"a ModelPack": {[]mutate.Addendum{annotated(archive("w=1"), "org.cncf.model.filepath", "w")}, []string{"w=1"}},
	} {
		t.Run(name, func(t *testing.T) {
			g, dir := NewWithT(t), filepath.Join(t.TempDir(), "oci", "model")
			g.Expect(stage.Model(t.Context(), push(t, c.layers...).reference, dir)).To(Succeed())
			g.Expect(files(dir)).To(ConsistOf(c.want))
		})
	}
}

func TestNothingLeavesTheFolder(t *testing.T) {
	for name, layer := range map[string]mutate.Addendum{
		"a path":                  archive("a=1", "../outside=x"),
		"a file's title":          blob("../outside", "x"),
		"a whiteout":              archive("a=1", "../.wh.outside="),
		"a relative link":         archive("a=1", "l->../outside"),
		"an absolute link":        archive("a=1", "l->/"),
		"a chain of links":        archive("d/a=1", "d/up->..", "l->d/up/../outside"),
		"a file through a link":   archive("l->..", "l/outside=x"),
		"a hard link":             archive("a=1", "l=>../outside"),
		"a link out of the model": archive("a=1", "models/b=2", "models/l->../a"),
		"no files":                archive(),
	} {
		t.Run(name, func(t *testing.T) {
			g, cache := NewWithT(t), t.TempDir()
			g.Expect(os.WriteFile(filepath.Join(cache, "outside"), []byte("kept"), 0o644)).To(Succeed())
			g.Expect(stage.Model(t.Context(), push(t, layer).reference, filepath.Join(cache, "model"))).NotTo(Succeed())
			g.Expect(files(cache)).To(ConsistOf("outside=kept", "model.lock="))
		})
	}
}

func TestAModelAppearsWholeAndIsFetchedOnce(t *testing.T) {
	g, dir := NewWithT(t), filepath.Join(t.TempDir(), "model")
	s := push(t, archive("a=first"), archive("b=second"))

	s.intercept.Store(new(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		response := httptest.NewRecorder()
		next.ServeHTTP(response, r)
		w.Header().Set("Content-Type", response.Header().Get("Content-Type"))
		_, _ = w.Write(bytes.ReplaceAll(response.Body.Bytes(), []byte("second"), []byte("SECOND")))
	}))
	g.Expect(stage.Model(t.Context(), s.reference, dir)).To(MatchError(ContainSubstring("checksum")))
	g.Expect(dir).NotTo(BeAnExistingFile())

	g.Expect(os.MkdirAll(dir+".partial", 0o755)).To(Succeed())
	g.Expect(os.WriteFile(dir+".partial/left-by-a-killed-run", nil, 0o644)).To(Succeed())
	var manifests atomic.Int32
	s.intercept.Store(new(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if strings.Contains(r.URL.Path, "/manifests/") {
			manifests.Add(1)
		}
		next.ServeHTTP(w, r)
	}))
	var group errgroup.Group
	for range 4 {
		group.Go(func() error { return stage.Model(t.Context(), s.reference, dir) })
	}
	g.Expect(group.Wait()).To(Succeed())
	g.Expect(files(dir)).To(ConsistOf("a=first", "b=second"))
	g.Expect(manifests.Load()).To(BeEquivalentTo(1))
}

func TestCredentialsComeFromTheDockerConfig(t *testing.T) {
	g, dir, s := NewWithT(t), filepath.Join(t.TempDir(), "model"), push(t, archive("a=1"))
	s.intercept.Store(new(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if _, password, _ := r.BasicAuth(); password != "test" {
			w.Header().Set("WWW-Authenticate", "Basic")
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	}))
	config := filepath.Join(os.Getenv("DOCKER_CONFIG"), "config.json")
	g.Expect(os.WriteFile(config, []byte("{}"), 0o600)).To(Succeed())
	g.Expect(stage.Model(t.Context(), s.reference, dir)).To(MatchError(ContainSubstring("401")))

	host, _, _ := strings.Cut(s.reference, "/")
	g.Expect(os.WriteFile(config, fmt.Appendf(nil, `{"auths": {%q: {"auth": %q}}}`, host,
		base64.StdEncoding.EncodeToString([]byte("user:test"))), 0o600)).To(Succeed())
	g.Expect(stage.Model(t.Context(), s.reference, dir)).To(Succeed())
}
