package release_test

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/assay-project/assay/conformance/internal/release"
	"github.com/assay-project/assay/conformance/internal/release/build"
	"github.com/assay-project/assay/internal/reporting/gate"
	"github.com/assay-project/assay/reports"
	"github.com/assay-project/assay/reports/view"
)

// madeUpReport writes the report of a simulated run in which images passed every check.
func madeUpReport(t *testing.T, key *reports.SigningKey, device, scalerMode string, images []string) (dir string) {
	r := reports.New(device, reports.LevelScaleToZero)
	r.Run = reports.Run{
		ID: "made-up", Implementation: "assay", ScalerMode: scalerMode, Started: time.Now(), Ended: time.Now(),
	}
	for _, check := range r.Checks {
		r.Record(reports.Check{ID: check.ID, Status: reports.StatusPassed, Message: "made up"})
	}
	r.Observations = reports.Observations{
		Simulated: true, Lifecycle: []int{0, 1, 2, 0}, ServingAtOnce: []reports.Replica{{Pod: "a"}, {Pod: "b"}},
	}
	for _, image := range images {
		role, digest, _ := strings.Cut(image, "@")
		r.Images = append(r.Images, reports.Image{Role: role, Reference: image, Digest: digest, IndexDigest: digest})
	}
	dir = t.TempDir()
	NewWithT(t).Expect(view.Finish(dir, r, key)).To(Succeed())
	return dir
}

func TestOnlyTheImagesThatWereTestedMayShip(t *testing.T) {
	g, r, keys := NewWithT(t), miniature(t, "linux/amd64"), t.TempDir()
	r.Registry = localRegistry(t)
	dir := built(t, r)
	g.Expect(reports.GenerateKeyPair(keys, "")).To(Succeed())
	key, err := reports.LoadSigningKey(filepath.Join(keys, reports.PrivateKeyFile))
	g.Expect(err).NotTo(HaveOccurred())
	t.Setenv("ASSAY_RELEASE_PUBLIC_KEY", read(t, keys, reports.PublicKeyFile))
	allowed := func(dirs ...string) bool {
		policy, err := gate.LoadPolicy("../../../.ci/release-policy.yaml")
		g.Expect(err).NotTo(HaveOccurred())
		policy.Images, err = release.Candidate(dir)
		g.Expect(err).NotTo(HaveOccurred())
		var evidence gate.Evidence
		for _, dir := range dirs {
			evidence.Reports = append(evidence.Reports, gate.Source{Dir: dir})
		}
		decision, err := gate.Check(policy, evidence, time.Now())
		g.Expect(err).NotTo(HaveOccurred())
		return decision.Allowed
	}

	tested, err := release.Candidate(dir)
	g.Expect(tested, err).To(HaveLen(3))
	pushing := madeUpReport(t, key, "ascend-910b3", "external-push", tested)
	polling := madeUpReport(t, key, "nvidia-a10", "metrics-api", tested)
	g.Expect(allowed(pushing, polling)).To(BeTrue())
	g.Expect(allowed(pushing, madeUpReport(t, key, "nvidia-a10", "external-push", tested))).
		To(BeFalse(), "one scaler mode is untested")

	g.Expect(r.RebuildImage(t.Context(), dir, "assay-gateway")).To(Succeed())
	g.Expect(allowed(pushing, polling)).To(BeTrue(), "the same source gives the same image")

	g.Expect(os.WriteFile(filepath.Join(r.Source, string(build.Gateway), "main.go"), printer("changed"), 0o644)).
		To(Succeed())
	g.Expect(r.RebuildImage(t.Context(), dir, "assay-gateway")).To(Succeed())
	g.Expect(release.Candidate(dir)).To(HaveExactElements(tested[0], Not(Equal(tested[1])), tested[2]))
	g.Expect(allowed(pushing, polling)).To(BeFalse())
	g.Expect(release.Push(t.Context(), dir, "", io.Discard)).To(MatchError(ContainSubstring("images.txt does not list")))

	// Content that was swapped under its old digest is no candidate either.
	blobs := filepath.Join(dir, release.ImageLayout, "blobs/sha256")
	operator, gateway := strings.Split(tested[0], ":")[1], strings.Split(tested[1], ":")[1]
	g.Expect(os.Rename(filepath.Join(blobs, gateway), filepath.Join(blobs, operator))).To(Succeed())
	swapped, _ := release.Candidate(dir)
	g.Expect(swapped).NotTo(ContainElement(tested[0]))
}

func TestWhatNoReportNamesMustBeWhatWasTestedToo(t *testing.T) {
	g, r := NewWithT(t), miniature(t, "linux/amd64")
	dir := built(t, r)
	tested := filepath.Join(t.TempDir(), "tested.sha256")
	g.Expect(release.Unchanged(dir, tested)).To(MatchError(ContainSubstring("make release-run")))
	g.Expect(os.WriteFile(tested, []byte(read(t, dir, release.ChecksumFile)), 0o644)).To(Succeed())
	g.Expect(release.Unchanged(dir, tested)).To(Succeed())

	g.Expect(os.WriteFile(filepath.Join(r.Source, string(release.Assay), "main.go"), printer("changed"), 0o644)).
		To(Succeed())
	g.Expect(release.Unchanged(built(t, r), tested)).
		To(MatchError(ContainSubstring("are not those that")), "a whole new release")
	g.Expect(r.RebuildImage(t.Context(), dir, "assay")).To(Succeed())
	g.Expect(release.Unchanged(dir, tested)).To(MatchError(ContainSubstring("the image of assay is")), "one image")
}
