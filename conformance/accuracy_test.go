package conformance

import (
	"cmp"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/assay-project/assay/conformance/internal/harness/accuracy"
	"github.com/assay-project/assay/conformance/internal/probe"
	"github.com/assay-project/assay/conformance/internal/run/config"
	"github.com/assay-project/assay/conformance/internal/suites"
	"github.com/assay-project/assay/reports"
	"github.com/assay-project/assay/stub/engine"
)

const (
	accuracyID = "extended.accuracy"
	qwen       = "Qwen/Qwen2.5-0.5B-Instruct"
)

// stubWith serves the profiles' model, and returns its URL.
func stubWith(t *testing.T, fault engine.Fault) string {
	server := httptest.NewServer(engine.New(engine.Config{Model: qwen, TokenCount: 16, Fault: fault}))
	t.Cleanup(server.Close)
	return server.URL
}

// referenceFor records a stub that has no fault, and returns the file's text.
func referenceFor(t *testing.T, model accuracy.Model) string {
	g := NewWithT(t)
	answers, err := accuracy.Record(t.Context(), probe.Client{BaseURL: stubWith(t, "")}, qwen, time.Minute)
	g.Expect(err).NotTo(HaveOccurred())
	reference, err := accuracy.NewReference(model, probe.Engine{Name: "stub"}, answers)
	g.Expect(err).NotTo(HaveOccurred())
	return string(reference.Encode())
}

func profileWithReference(t *testing.T, text string) string {
	dir := copyProfile(t, "knownAnswer:", "reference: mine.json\nknownAnswer:")
	NewWithT(t).Expect(os.WriteFile(filepath.Join(dir, "mine.json"), []byte(text), 0o644)).To(Succeed())
	return dir
}

func TestAReferenceInTheProfileAddsTheCheckAndItsFaultFailsIt(t *testing.T) {
	g := NewWithT(t)
	text := referenceFor(t, accuracy.Model{ID: strings.ToLower(qwen)})
	options := Options{Level: "runtime", Device: profileWithReference(t, text), Skip: []string{"runtime"}}

	options.Endpoint = stubWith(t, "")
	report, dir := signed(t, options, quietly)
	g.Expect(report.Check(accuracyID)).To(HaveField("Status", reports.StatusPassed))
	g.Expect(read(t, filepath.Join(dir, "evidence/accuracy/reference.json"))).To(Equal(text))

	fault, err := suites.FindFault("skewed-logprobs")
	g.Expect(err).NotTo(HaveOccurred())
	options.Endpoint = stubWith(t, engine.Fault(fault.Name))
	report, _ = signed(t, options, quietly)
	g.Expect(report.Check(accuracyID)).To(HaveField("Status", reports.StatusFailed))
	g.Expect(report.Check(accuracyID).Message).To(ContainSubstring(fault.Cause))
}

func TestWithNoReferenceAccuracyNeverPasses(t *testing.T) {
	options := Options{Level: "runtime", Device: "nvidia", Endpoint: stubWith(t, ""), Only: []string{accuracyID}}
	report, _ := signed(t, options, quietly)
	NewWithT(t).Expect(report.Check(accuracyID)).To(HaveField("Status", reports.StatusSkipped))
}

func TestAccuracySharesTheRuntimeLevelsEngine(t *testing.T) {
	g := NewWithT(t)
	reference := write(t, "r.json", referenceFor(t, accuracy.Model{ID: qwen}))
	c, err := config.Parse(config.Options{Level: "scale-to-zero", Reference: reference}, nil)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(c.Stages).To(HaveLen(len(reports.Levels())))
	g.Expect(c.Stages[1].Checks).To(ContainElement(HaveField("ID", reports.CheckID(accuracyID))))
}

func TestAReferenceThatDoesNotFitIsRefusedBeforeAnythingIsSetUp(t *testing.T) {
	otherModel := referenceFor(t, accuracy.Model{ID: "org/other"})
	other := write(t, "r.json", otherModel)
	older := write(t, "r.json", referenceFor(t, accuracy.Model{ID: qwen, Revision: "older"}))
	for _, c := range []struct {
		options Options
		want    string
	}{
		{Options{Reference: other}, `for the model "org/other", but this run serves "` + qwen + " at 7ae5"},
		{Options{Reference: older}, `at older", but this run serves`},
		{Options{Device: profileWithReference(t, otherModel)}, `for the model "org/other"`},
		{Options{Reference: other, Endpoint: stubWith(t, "")}, `but the endpoint serves "` + qwen},
		{Options{Reference: other + ".gone"}, "no such file"},
		{Options{Reference: write(t, "r.json", "{}")}, "expected the format"},
		{Options{Reference: other, Level: "rendering"}, "add -level=runtime"},
	} {
		options := c.options
		options.Level, options.Device = cmp.Or(options.Level, "runtime"), cmp.Or(options.Device, "nvidia")
		options.Out = filepath.Join(t.TempDir(), "report")
		_, err := quietly(options)
		wantError(t, err, c.want)
		NewWithT(t).Expect(options.Out).NotTo(BeADirectory())
	}
}

func TestARunAndTheDoctorShowAProfilesWarnings(t *testing.T) {
	g := NewWithT(t)
	dir := copyProfile(t, "      - --port=8000\n", "      - --port=8000\n      - --tensor-parallel-size=2\n")
	var ran, examined strings.Builder
	signed(t, Options{Device: dir}, func(options Options) (*Result, error) { return Run(t.Context(), options, &ran) })
	g.Expect(Doctor(t.Context(), Options{Device: dir}, &examined)).To(BeTrue())
	g.Expect([]string{ran.String(), examined.String()}).To(HaveEach(ContainSubstring("--tensor-parallel-size=2")))
}
