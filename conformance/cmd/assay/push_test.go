package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/random"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/assay-project/assay/conformance/internal/release/publish"
	"github.com/assay-project/assay/internal/servertest"
	"github.com/assay-project/assay/reports"
	"github.com/assay-project/assay/reports/view"
)

const evidenceLog = "evidence/engine.log"

// candidate is an image in a registry of the test, and a key that signs made-up runs of it.
type candidate struct {
	registry servertest.Registry
	// tag and image name it by tag and by digest.
	tag, image string
	digest     v1.Hash
	key        *reports.SigningKey
	// policy trusts that key.
	policy string
}

func newKey(t *testing.T) *reports.SigningKey {
	dir := t.TempDir()
	orFatal(t, reports.GenerateKeyPair(dir, ""))
	key, err := reports.LoadSigningKey(filepath.Join(dir, reports.PrivateKeyFile))
	orFatal(t, err)
	return key
}

func reference(t *testing.T, text string) name.Reference {
	ref, err := publish.ParseReference(text)
	orFatal(t, err)
	return ref
}

func newCandidate(t *testing.T, registry servertest.Registry, version string) candidate {
	image, err := random.Image(64, 1)
	orFatal(t, err)
	repository := registry.Host + "/acme/operator"
	c := candidate{registry: registry, tag: repository + ":" + version, key: newKey(t)}
	orFatal(t, remote.Write(reference(t, c.tag), image))
	c.digest, err = image.Digest()
	orFatal(t, err)
	c.image = repository + "@" + c.digest.String()
	c.policy = writePolicy(t, c.key.PublicPath(), "rendering")
	return c
}

// run returns the folder of a signed report in which the image ran, with these cold starts in seconds.
func (c candidate) run(t *testing.T, coldStarts ...float64) string {
	dir := t.TempDir()
	stored, err := reports.ReadUnverified(storedReport)
	orFatal(t, err)
	r := reports.New(stored.Device, reports.LevelRendering)
	r.Run, r.Run.ID = stored.Run, dir
	for _, id := range reports.CoreChecks(reports.LevelRendering) {
		r.Record(reports.Check{ID: id, Status: reports.StatusPassed})
	}
	r.Images = []reports.Image{{Role: "operator", Reference: c.tag, Digest: c.digest.String()}}
	r.Baseline = []reports.BaselineItem{reports.Known("model", "ID", "hf://qwen", "a test")}
	if len(coldStarts) > 0 {
		r.Measurements = []reports.Measurement{reports.NewMeasurement(reports.MetricColdStart, 0, coldStarts, "made up")}
	}
	orFatal(t, os.Mkdir(filepath.Join(dir, reports.EvidenceDir), 0o755))
	orFatal(t, os.WriteFile(filepath.Join(dir, evidenceLog), []byte("the engine is ready\n"), 0o644))
	orFatal(t, view.Finish(dir, r, c.key))
	return dir
}

func (c candidate) gate(more ...string) []string {
	return append([]string{"gate", "--json", "--policy", c.policy}, more...)
}

// attachUnchecked attaches a folder to the image, with none of the checks of assay push.
func (c candidate) attachUnchecked(t *testing.T, dir string) string {
	claimed := &reports.Report{Images: []reports.Image{{Digest: c.digest.String()}}}
	stored, err := publish.Push(t.Context(), dir, claimed, reference(t, c.image), func() {})
	orFatal(t, err)
	return stored
}

// wantAccepted checks that every command takes the report that source stands for, and calls it name.
func (c candidate) wantAccepted(t *testing.T, source, name string) {
	t.Helper()
	key, named := c.key.PublicPath(), fmt.Sprintf(`"report": %q`, name)
	wantExit(t, []string{"verify", source, "--key", key}, 0, "\nAUTHENTIC")
	wantExit(t, c.gate("--image", c.image, source), 0, `"allowed": true`, named, name+" is signed by")
	wantExit(t, []string{"diff", source, source, "--key", key}, 0)
	wantExit(t, []string{"matrix", source, "--key", key, "--json"}, 0, "rendering-tested", named)
}

// wantRefused checks that no command takes source, and that a good report beside it does not get it through the gate.
func (c candidate) wantRefused(t *testing.T, source, reason string) {
	t.Helper()
	key, good := c.key.PublicPath(), c.run(t)
	wantExit(t, []string{"verify", source, "--key", key}, 1, "NOT AUTHENTIC", reason)
	wantExit(t, c.gate(good, source), 1, `"allowed": false`, reason)
	wantExit(t, []string{"diff", good, source, "--key", key}, 1, reason)
	wantExit(t, []string{"matrix", good, source, "--key", key, "--json"}, 1, "1 of 2 reports left out", reason)
	wantExit(t, []string{"pack", source, "--key", key, "--out", filepath.Join(t.TempDir(), "a.tgz")}, 1, reason)
	wantExit(t, []string{"push", source, "--key", key, "--image", c.image}, 1, reason)

	c.policy = writePolicy(t, key, "rendering", "measurements: [{name: cold-start, maxRegression: 20%}]")
	wantExit(t, c.gate(good, "--baseline", source), 1, `"authentic baseline"`, reason)
}

// onEachRegistry runs a test on a registry with the referrers API, and on one without. No command may leave a
// temporary file behind.
func onEachRegistry(t *testing.T, test func(*testing.T, servertest.Registry)) {
	for _, kind := range []struct {
		name      string
		start     func(testing.TB) servertest.Registry
		referrers int
	}{
		{"with the referrers API", servertest.StartOlareg, http.StatusOK},
		{"without it", servertest.StartDistribution, http.StatusNotFound},
	} {
		t.Run(kind.name, func(t *testing.T) {
			registry, temp := kind.start(t), t.TempDir()
			t.Setenv("TMPDIR", temp)
			probe := newCandidate(t, registry, "probe")
			response, err := http.Get("http://" + registry.Host + "/v2/acme/operator/referrers/" + probe.digest.String())
			orFatal(t, err)
			orFatal(t, response.Body.Close())
			if response.StatusCode != kind.referrers {
				t.Fatalf("the referrers API answered %s", response.Status)
			}
			test(t, registry)
			left, _ := filepath.Glob(filepath.Join(temp, "assay-*"))
			if len(left) > 0 {
				t.Errorf("left behind: %q", left)
			}
		})
	}
}

func TestAReportGoesThroughPackPushAndAGateByDigest(t *testing.T) {
	onEachRegistry(t, func(t *testing.T, registry servertest.Registry) {
		c := newCandidate(t, registry, "rc1")
		wantExit(t, c.gate("--image", c.image), 1, "no report that can be used is attached", `"allowed": false`)

		dir, archive := c.run(t), filepath.Join(t.TempDir(), "report.tar.gz")
		sum := outputOf(t, "pack", dir, "--out", archive)
		stored := outputOf(t, "push", archive, "--image", c.image)
		wantExit(t, []string{"push", dir, "--image", c.tag}, 0, stored)
		wantExit(t, []string{"pack", stored, "--out", archive + ".fetched"}, 0, sum)

		required := fmt.Sprintf(`"requirement": "image %s"`, c.image)
		for _, args := range [][]string{{"--image", c.image}, {"--image", c.tag}, {"oci://" + c.image}} {
			wantExit(t, c.gate(args...), 0, `"allowed": true`, required, stored)
		}
		c.wantAccepted(t, archive, archive)
		c.wantAccepted(t, stored, stored)
		c.wantAccepted(t, "oci://"+c.image, stored)

		// The tag moves on to a build that nobody tested. The evidence stays with the old one.
		next := newCandidate(t, registry, "rc1")
		wantExit(t, c.gate("--image", c.tag), 1, "no report that can be used is attached to "+next.image)
		wantExit(t, c.gate("--image", c.image, "--image", next.image), 1, "it did not run")
		wantExit(t, c.gate("--image", c.image, "--image", next.digest.String()), 1, "it did not run")
		wantExit(t, []string{"push", dir, "--image", c.tag}, 2, "the run did not have the image", c.digest.String())
		wantExit(t, []string{"push", dir, "--image", c.tag + "-absent"}, 2, "check the name")
		wantExit(t, c.gate("--image", c.tag+"-absent"), 2, "check the name")
		next.attachUnchecked(t, dir)
		c.wantRefused(t, "oci://"+next.image, "attached to an image that its run did not have")
	})
}

func TestAChangedByteIsCaughtOnEachPath(t *testing.T) {
	onEachRegistry(t, func(t *testing.T, registry servertest.Registry) {
		// A file changes, and all that is around it is made anew, so only the signature can tell.
		for _, file := range []string{evidenceLog, reports.ReportFile, reports.AttestationFile} {
			c := newCandidate(t, registry, "file")
			dir := c.run(t)
			changeByte(t, filepath.Join(dir, file))
			archive, err := publish.Pack(t.Context(), dir, filepath.Join(t.TempDir(), "report.tar.gz"))
			orFatal(t, err)
			for _, source := range []string{dir, archive.Path, c.attachUnchecked(t, dir), "oci://" + c.image} {
				c.wantRefused(t, source, file)
			}
			wantExit(t, c.gate("--image", c.image), 1, `"allowed": false`, file)
		}

		c := newCandidate(t, registry, "bytes")
		archive := filepath.Join(t.TempDir(), "report.tar.gz")
		sum := outputOf(t, "pack", c.run(t), "--out", archive)
		stored := outputOf(t, "push", archive, "--image", c.image)
		changeByte(t, archive)
		c.wantRefused(t, archive, "the archive is damaged")

		undo := changeByte(t, registry.StoredFile(t, sum))
		c.wantRefused(t, stored, "changed in the registry")
		wantExit(t, c.gate("--image", c.image), 1, `"allowed": false`, "changed in the registry")
		undo()

		undo = changeByte(t, registry.StoredFile(t, reference(t, stored).Identifier()))
		wantExit(t, []string{"verify", stored, "--key", c.key.PublicPath()}, 2, "cannot fetch")
		wantExit(t, c.gate("--image", c.image), 2, "cannot fetch")
		undo()
		wantExit(t, c.gate("--image", c.image), 0, `"allowed": true`)
	})
}

func TestSeveralThingsAttachedToOneImage(t *testing.T) {
	onEachRegistry(t, func(t *testing.T, registry servertest.Registry) {
		c := newCandidate(t, registry, "rc1")
		subject, err := remote.Head(reference(t, c.image))
		orFatal(t, err)
		other, err := random.Image(64, 1)
		orFatal(t, err)
		other = mutate.Subject(mutate.MediaType(other, types.OCIManifestSchema1), *subject).(v1.Image)
		orFatal(t, remote.Write(reference(t, c.tag+"-sbom"), other))

		stranger := c
		stranger.key = newKey(t)
		theirs := outputOf(t, "push", stranger.run(t), "--image", c.image)
		wantExit(t, c.gate("--image", c.image), 1, "ignoring "+theirs, `"allowed": false`)

		first := outputOf(t, "push", c.run(t), "--image", c.image)
		wantExit(t, c.gate("--image", c.image), 0, "ignoring "+theirs, `"allowed": true`)
		wantExit(t, c.gate("oci://"+c.image, theirs), 1, theirs+" is not authentic")

		second, key := outputOf(t, "push", c.run(t), "--image", c.image), c.key.PublicPath()
		wantExit(t, []string{"verify", "oci://" + c.image, "--key", key}, 2, "2 reports are attached", first, second)
		var matrix struct{ Rows []struct{ Report string } }
		orFatal(t, json.Unmarshal([]byte(outputOf(t, "matrix", "oci://"+c.image, first, "--key", key, "--json")), &matrix))
		if len(matrix.Rows) != 2 {
			t.Errorf("the matrix has the rows %v, want one for each of our two reports", matrix.Rows)
		}
	})
}

// failedRun returns the folder of a signed run of the image, with the ID "bad", that ended so long after the others.
func (c candidate) failedRun(t *testing.T, later time.Duration) string {
	dir := c.run(t)
	r, err := reports.ReadUnverified(dir)
	orFatal(t, err)
	r.Run.ID, r.Run.Ended = "bad", r.Run.Ended.Add(later)
	r.Record(reports.Check{ID: reports.CheckRenderingProbes, Status: reports.StatusFailed, Message: "the wrong port"})
	orFatal(t, view.Finish(dir, r, c.key))
	return dir
}

func TestAPassBesideAFailureIsRefusedFromEverySource(t *testing.T) {
	onEachRegistry(t, func(t *testing.T, registry servertest.Registry) {
		for _, later := range []time.Duration{time.Second, -time.Second} {
			c := newCandidate(t, registry, "rc1")
			dirs := []string{c.run(t), c.failedRun(t, later)}
			if later < 0 {
				slices.Reverse(dirs)
			}
			var archives []string
			for _, dir := range dirs {
				archives = append(archives, dir+".tar.gz")
				outputOf(t, "pack", dir, "--out", dir+".tar.gz")
				outputOf(t, "push", dir, "--image", c.image)
			}
			waiving := c
			waiving.policy = writePolicy(t, c.key.PublicPath(), "rendering", "waive: [{run: bad, reason: a typo}]")
			for _, sources := range [][]string{dirs, archives, nil} {
				args := append([]string{"--image", c.image}, sources...)
				want := []string{`"run": "bad"`, `"check": "rendering.probes"`, `"message": "the wrong port"`}
				wantExit(t, c.gate(args...), 1, append(want, sources...)...)
				wantExit(t, waiving.gate(args...), 0, "waives the run bad: a typo")
			}
		}
	})
}

func TestTheBaselineComesFromTheLastReleasesImage(t *testing.T) {
	registry := servertest.StartOlareg(t)
	last, c := newCandidate(t, registry, "1.3.0"), newCandidate(t, registry, "1.4.0")
	last.key = c.key
	c.policy = writePolicy(t, c.key.PublicPath(), "rendering", "measurements: [{name: cold-start, maxRegression: 20%}]")
	gate := c.gate("--image", c.image, "--baseline", "oci://"+last.tag)
	outputOf(t, "push", c.run(t, 18.3, 17.9, 18.8, 18.1, 18.5), "--image", c.image)
	wantExit(t, gate, 2, "baseline: no report that can be used is attached to "+last.image)

	baseline := outputOf(t, "push", last.run(t, 10, 9.8, 10.3, 9.9, 10.1), "--image", last.image)
	wantExit(t, gate, 1, baseline+" is signed by", "+82.8%")
	outputOf(t, "push", c.run(t, 10.4, 9.7, 10.2, 10, 10.6), "--image", c.image)
	wantExit(t, gate, 0, `"allowed": true`)
}

func TestARegistryThatCannotBeUsedIsNoVerdict(t *testing.T) {
	logins := t.TempDir()
	orFatal(t, os.WriteFile(filepath.Join(logins, "config.json"), []byte("{}"), 0o600))
	t.Setenv("DOCKER_CONFIG", logins)
	locked := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
		w.WriteHeader(http.StatusUnauthorized)
	}))
	defer locked.Close()
	host := strings.TrimPrefix(locked.URL, "http://")
	gate := []string{"gate", "--policy", writePolicy(t, newKey(t).PublicPath(), "rendering")}
	wantExit(t, append(gate, "--image", host+"/operator:1"), 2, "docker login "+host)
	wantExit(t, []string{"push", storedReport, "--image", host + "/operator:1"}, 2, "docker login "+host)
	wantExit(t, append(gate, "oci://"+host+"/operator"), 2, "expected REGISTRY/REPOSITORY@DIGEST")
	wantExit(t, append(gate, "--image", "sha256:"+strings.Repeat("a", 64)), 2, "expected at least one report")
	wantExit(t, gate, 2, "expected at least one report")
	wantExit(t, []string{"push", storedReport}, 2, "--image is required")
}
