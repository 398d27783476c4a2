//go:build lab

package labtest

import (
	"io"
	"log"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"github.com/assay-project/assay/conformance/internal/lab"
	"github.com/assay-project/assay/conformance/internal/release/build"
	"github.com/assay-project/assay/internal/programs"
	"github.com/assay-project/assay/reports"
)

func TestReadyMadeKEDAImagesComeFromTheMirrorAndSpareTheBuild(t *testing.T) {
	mirror := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	defer mirror.Close()
	host := mirror.Listener.Addr().String()
	keda, err := programs.KEDA.Dir()
	must(t, err)
	var digests []string
	for i, description := range []build.Image{{Binary: keda + "/bin/operator", Path: "/keda"},
		{Binary: keda + "/bin/adapter", Path: "/keda-adapter"}} {
		description.Arch, description.Compress = runtime.GOARCH, true
		image, err := description.Build()
		must(t, err)
		tag, err := name.NewTag(lab.KEDAImages(host + "/kedacore")[i])
		must(t, err)
		must(t, remote.Write(tag, image))
		digest, err := image.Digest()
		must(t, err)
		digests = append(digests, digest.String())
	}

	// A cache with all but KEDA.
	cache := t.TempDir()
	must(t, os.Mkdir(filepath.Join(cache, "programs"), 0o755))
	for _, p := range []programs.Package{programs.Cluster, programs.Helm, programs.Containerd, programs.KEDAManifests} {
		dir, err := p.Dir()
		must(t, err)
		must(t, os.Symlink(dir, filepath.Join(cache, "programs", p.Name)))
	}
	t.Setenv("ASSAY_CACHE_DIR", cache)

	run, dir := startRun(t, "--level=integrated", "--device=amd", "--keda-images=assay.invalid/kedacore",
		"--image-mirror="+host)
	run.exits(0)
	images := verified(t, dir).Images
	for i, role := range []string{"keda", "keda-adapter"} {
		if !slices.ContainsFunc(images, func(image reports.Image) bool {
			return image.Role == role && image.Digest == digests[i]
		}) {
			t.Errorf("the mirror's %s did not run: %+v", role, images)
		}
	}
	if programs.KEDA.Installed() {
		t.Error("KEDA was built all the same")
	}
}
