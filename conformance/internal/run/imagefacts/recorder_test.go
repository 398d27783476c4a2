package imagefacts

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/random"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	corev1 "k8s.io/api/core/v1"

	"github.com/assay-project/assay/conformance/internal/harness/redact"
	"github.com/assay-project/assay/reports"
)

const password = "registry-phrase"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// startRegistry returns the host of a registry that wants the password, and empties the Docker keychain.
func startRegistry(t *testing.T) string {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("DOCKER_CONFIG", t.TempDir())
	store := registry.New(registry.Logger(log.New(io.Discard, "", 0)))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, given, _ := r.BasicAuth(); given != password {
			w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		store.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

type pushed struct{ index, amd64, arm64 string }

func push(t *testing.T, reference string) pushed {
	amd64, arm64 := must(random.Image(64, 1)), must(random.Image(64, 1))
	index := mutate.AppendManifests(empty.Index,
		mutate.IndexAddendum{Add: amd64, Descriptor: v1.Descriptor{Platform: must(v1.ParsePlatform("linux/amd64"))}},
		mutate.IndexAddendum{Add: arm64, Descriptor: v1.Descriptor{Platform: must(v1.ParsePlatform("linux/arm64/v8"))}})
	if err := remote.WriteIndex(must(name.ParseReference(reference)), index,
		remote.WithAuth(&authn.Basic{Username: "me", Password: password})); err != nil {
		t.Fatal(err)
	}
	return pushed{must(index.Digest()).String(), must(amd64.Digest()).String(), must(arm64.Digest()).String()}
}

func dockerConfig(scope string) []byte {
	return fmt.Appendf(nil, `{"auths":{%q:{"username":"me","password":%q}}}`, scope, password)
}

func loggedIn(options Options, scope string) *Recorder {
	recorder := New(options)
	recorder.AddPullSecrets(corev1.Secret{Data: map[string][]byte{corev1.DockerConfigJsonKey: dockerConfig(scope)}})
	return recorder
}

// wantImage checks that there is one image, with these digests (ran, index, platform) and kinds of note.
func wantImage(t *testing.T, recorder *Recorder, digests [3]string, notes string) reports.Image {
	t.Helper()
	images := recorder.Images(t.Context())
	if len(images) != 1 {
		t.Fatalf("got %+v", images)
	}
	var kinds []string
	for _, note := range images[0].Notes {
		kinds = append(kinds, string(note.Kind))
	}
	if i := images[0]; [3]string{i.Digest, i.IndexDigest, i.PlatformDigest} != digests ||
		strings.Join(kinds, " ") != notes {
		t.Errorf("got %+v\nwant %q with %q", i, digests, notes)
	}
	return images[0]
}

func TestWhatRanIsTiedToTheRegistryOnlyByDigest(t *testing.T) {
	host := startRegistry(t)
	repository, other := host+"/team/engine", "sha256:"+strings.Repeat("f", 64)
	p := push(t, repository+":v1")
	for name, c := range map[string]struct {
		imageID, platform string
		digests           [3]string
		notes             string
	}{
		"the index on amd64": {repository + "@" + p.index, "linux/amd64", [3]string{p.index, p.index, p.amd64}, ""},
		"the index on arm64": {
			"docker-pullable://" + repository + "@" + p.index, "linux/arm64", [3]string{p.index, p.index, p.arm64}, "",
		},
		"an unknown platform": {repository + "@" + p.index, "", [3]string{p.index, p.index, ""}, ""},
		"a platform's digest": {repository + "@" + p.arm64, "linux/arm64", [3]string{p.arm64, p.index, p.arm64}, ""},
		"another registry": {
			"mirror.example/engine@" + p.index, "linux/amd64", [3]string{p.index, p.index, p.amd64}, "other-repository",
		},
		"a stale cache": {repository + "@" + other, "linux/amd64", [3]string{other}, "differs-from-registry"},
		"a bare ID":     {other, "linux/amd64", [3]string{other}, "side-loaded"},
		"an import": {
			"docker.io/library/import-2026-01-02@" + other, "linux/amd64", [3]string{other}, "side-loaded",
		},
		"never started": {"", "linux/amd64", [3]string{"", p.index, p.amd64}, "not-run"},
	} {
		t.Run(name, func(t *testing.T) {
			recorder := loggedIn(Options{}, host)
			pod := &corev1.Pod{Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "engine", Image: repository + ":v1"}}}}
			recorder.ObserveContainer(t.Context(), "engine", pod, "engine", "")
			pod.Status.ContainerStatuses = []corev1.ContainerStatus{{Name: "engine", ImageID: c.imageID}}
			recorder.ObserveContainer(t.Context(), "engine", pod, "engine", c.platform)
			if got := wantImage(t, recorder, c.digests, c.notes); got.Tag != "v1" || got.ImageID != c.imageID ||
				got.Reference != repository+":v1" {
				t.Errorf("got %+v", got)
			}
		})
	}
}

func TestATagThatMovedKeepsWhatRan(t *testing.T) {
	host := startRegistry(t)
	reference := host + "/engine:v1"
	before, recorder := push(t, reference), loggedIn(Options{}, host)
	recorder.Observe(t.Context(), Sighting{"engine", reference, host + "/engine@" + before.index, "linux/amd64"})
	wantImage(t, recorder, [3]string{before.index, before.index, before.amd64}, "")
	push(t, reference)
	wantImage(t, recorder, [3]string{before.index, before.index, before.amd64}, "tag-moved")
}

func TestWaysToReachARegistry(t *testing.T) {
	host := startRegistry(t)
	p := push(t, host+"/team/engine:v1")
	check := func(recorder *Recorder, host string, reached bool) {
		t.Helper()
		recorder.Observe(t.Context(), Sighting{
			"engine", host + "/team/engine:v1", host + "/team/engine@" + p.index, "linux/amd64",
		})
		if reached {
			wantImage(t, recorder, [3]string{p.index, p.index, p.amd64}, "")
		} else {
			wantImage(t, recorder, [3]string{p.index}, "registry-unreachable")
		}
	}
	check(New(Options{}), host, false)
	check(loggedIn(Options{}, "http://"+host+"/team"), host, true)
	check(loggedIn(Options{}, host+"/te"), host, false)
	check(loggedIn(Options{Hosts: map[string]string{"localhost:5000": host}}, "localhost:5000"), "localhost:5000", true)

	silent := httptest.NewUnstartedServer(nil)
	defer silent.Close()
	check(New(Options{Timeout: 50 * time.Millisecond}), silent.Listener.Addr().String(), false)

	if err := os.WriteFile(filepath.Join(os.Getenv("DOCKER_CONFIG"), "config.json"), dockerConfig(host),
		0o600); err != nil {
		t.Fatal(err)
	}
	redactor := redact.New()
	check(New(Options{Redactor: redactor}), host, true)
	if redactor.String(password) == password {
		t.Error("the keychain's password was used but not registered")
	}
}
