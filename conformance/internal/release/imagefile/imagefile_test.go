package imagefile

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/random"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/validate"
	. "github.com/onsi/gomega"

	"github.com/assay-project/assay/internal/servertest"
)

func quiet(string) {}

// gap is a registry on either side, and a file of what the first one holds.
type gap struct {
	*WithT
	outside, inside servertest.Registry
	index           v1.ImageIndex
	image           v1.Image
	names           []string
	file            string
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newGap(t *testing.T) gap {
	g := gap{
		WithT: NewWithT(t), outside: servertest.StartDistribution(t), inside: servertest.StartDistribution(t),
		index: must(random.Index(4096, 2, 2)), image: must(random.Image(4096, 2)),
		file: filepath.Join(t.TempDir(), "images.tar"),
	}
	host, digest := g.outside.Host, must(g.image.Digest()).String()
	g.Expect(remote.WriteIndex(must(name.NewTag(host+"/team/engine:v1")), g.index)).To(Succeed())
	for _, repository := range []string{"/operator", "/model"} {
		g.Expect(remote.Write(must(name.NewTag(host+repository+":v2")), g.image)).To(Succeed())
	}
	g.names = []string{host + "/team/engine:v1", host + "/operator:v2@" + digest, host + "/model@" + digest}
	g.Expect(Save(t.Context(), g.file, g.names, quiet)).To(Succeed())
	return g
}

func (g gap) rename(image string) string {
	return strings.Replace(image, g.outside.Host, g.inside.Host+"/mirror", 1)
}

func TestImagesCrossTheGapWithTheirDigests(t *testing.T) {
	g := newGap(t)
	for range 2 { // a load that broke off is simply run again
		g.Expect(Load(t.Context(), g.file, g.rename, quiet)).
			To(Equal([]string{g.rename(g.names[0]), g.rename(g.names[1]), g.rename(g.names[2])}))
	}
	index := must(remote.Index(must(name.ParseReference(g.rename(g.names[0])))))
	g.Expect(index.Digest()).To(Equal(must(g.index.Digest())))
	g.Expect(validate.Index(index)).To(Succeed())
	for _, reference := range []string{g.names[1], g.names[2], g.outside.Host + "/operator:v2"} {
		image := must(remote.Image(must(name.ParseReference(g.rename(reference)))))
		g.Expect(image.Digest()).To(Equal(must(g.image.Digest())))
		g.Expect(validate.Image(image)).To(Succeed())
	}

	// Other tools can read the file, and it can be packed again.
	dir, again := t.TempDir(), filepath.Join(t.TempDir(), "again.tar")
	g.Expect(exec.Command("tar", "-xf", g.file, "-C", dir).Run()).To(Succeed())
	g.Expect(validate.Index(must(layout.ImageIndexFromPath(dir)))).To(Succeed())
	g.Expect(exec.Command("tar", "-cf", again, "-C", dir, ".").Run()).To(Succeed())
	g.Expect(Load(t.Context(), again, g.rename, quiet)).To(HaveLen(3))
}

func TestADamagedFilePushesNothing(t *testing.T) {
	g := newGap(t)
	whole := must(os.ReadFile(g.file))
	// The last image's layer, so that the first image is still whole.
	layer := must(os.ReadFile(g.outside.StoredFile(t, must(must(g.image.Layers())[1].Digest()).String())))
	flipped := bytes.Clone(whole)
	flipped[bytes.Index(whole, layer)+100] ^= 1
	for want, content := range map[string][]byte{
		"is damaged": flipped, "unexpected EOF": whole[:bytes.Index(whole, layer)+100], "lacks index.json": nil,
		"invalid tar header": bytes.Repeat([]byte("text\n"), 1000),
	} {
		g.Expect(os.WriteFile(g.file, content, 0o644)).To(Succeed())
		g.Expect(Load(t.Context(), g.file, g.rename, quiet)).Error().
			To(MatchError(And(ContainSubstring(want), ContainSubstring("copy it again"))))
	}
	g.Expect(remote.Catalog(t.Context(), must(name.NewRegistry(g.inside.Host)))).To(BeEmpty())
}

func TestAFailedSaveLeavesNoFileAndReplacesNone(t *testing.T) {
	g := newGap(t)
	before := must(os.ReadFile(g.file))
	g.Expect(Save(t.Context(), g.file, g.names[:1], quiet)).To(MatchError(ContainSubstring("exists")))
	g.Expect(os.ReadFile(g.file)).To(Equal(before))

	dir := t.TempDir()
	file := filepath.Join(dir, "images.tar")
	absent := g.outside.Host + "/absent:v1"
	g.Expect(Save(t.Context(), file, []string{g.names[0], absent}, quiet)).To(MatchError(ContainSubstring(absent)))

	stored := g.outside.StoredFile(t, must(must(g.image.Layers())[0].Digest()).String())
	damaged := must(os.ReadFile(stored))
	damaged[100] ^= 1
	g.Expect(os.WriteFile(stored, damaged, 0o644)).To(Succeed())
	g.Expect(Save(t.Context(), file, g.names, quiet)).To(MatchError(ContainSubstring("checksum")))
	g.Expect(os.ReadDir(dir)).To(BeEmpty())
}
