package conformance

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/assay-project/assay/conformance/internal/run/config"
	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/reports"
	"github.com/assay-project/assay/stub/engine"
)

// measuredStub serves the stub. onTimed sees each request that is measured, numbered from 1, and returns the body to
// pass on. The options that it returns give 11 requests at concurrency 1, and then 22 at concurrency 2.
func measuredStub(t *testing.T, onTimed func(number int, body []byte) []byte) Options {
	profile, err := devices.Select("nvidia", nil)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	known := profile.KnownAnswer
	stub := engine.New(engine.Config{
		TokenDelay: time.Millisecond, Answers: map[string]string{known.Prompt: known.Answers[0] + " it is."},
	})
	var mu sync.Mutex // guards timed
	timed := 0
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if bytes.Contains(body, []byte("include_usage")) {
			mu.Lock()
			timed++
			body = onTimed(timed, body)
			mu.Unlock()
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		stub.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return Options{
		Device: "nvidia", Level: "runtime", Endpoint: server.URL, Measure: true, Samples: 1,
		Only: strings.Split(withoutDevice, ","),
	}
}

// withoutDevice picks the checks that need no vendor's tool.
const withoutDevice = "rendering.,runtime.serves,runtime.streams"

// wantTheChecksToStand wants nothing in the report for which verify or a gate would refuse what the checks earned.
func wantTheChecksToStand(g Gomega, report *reports.Report) {
	g.Expect(report.Claim.Level).To(Equal(reports.ClaimRendering))
	g.Expect(report.Check(reports.CheckRuntimeStreams).Status).To(Equal(reports.StatusPassed))
	g.Expect(report.Run).To(HaveField("Interrupted", false))
}

func unchanged(_ int, body []byte) []byte { return body }

// measured is signed, with the run's failure too.
func measured(ctx context.Context, t *testing.T, options Options) (report *reports.Report, dir string, failure error) {
	t.Helper()
	report, dir = signed(t, options, func(options Options) (*Result, error) {
		result, err := Run(ctx, options, io.Discard)
		if err == nil {
			failure = result.Failure
		}
		return result, err
	})
	return report, dir, failure
}

func sampleCounts(report *reports.Report) map[string]int {
	counts := map[string]int{}
	for _, m := range report.Measurements {
		counts[m.Label()] = len(m.Samples)
	}
	return counts
}

var aloneOnly = map[string]int{
	"time-to-first-token at concurrency 1": 10,
	"time-between-tokens at concurrency 1": 10,
	"tokens-per-second at concurrency 1":   10,
}

func TestAnEndpointIsMeasuredAloneAndAtTheTargetWithoutTheWarmUp(t *testing.T) {
	g := NewWithT(t)
	t.Setenv(config.EndpointKeyVariable, "planted-bearer-key")
	report, dir, failure := measured(t.Context(), t, measuredStub(t, unchanged))
	g.Expect(failure).To(Succeed())
	wantTheChecksToStand(g, report)
	g.Expect(sampleCounts(report)).To(Equal(map[string]int{
		"time-to-first-token at concurrency 1": 10, "time-to-first-token at concurrency 2": 20,
		"time-between-tokens at concurrency 1": 10, "time-between-tokens at concurrency 2": 20,
		"tokens-per-second at concurrency 1": 10, "tokens-per-second at concurrency 2": 10,
	}))
	g.Expect(report.Measurements).To(HaveEach(HaveField("Method", ContainSubstring("straight to the endpoint"))))
	g.Expect(report.Timings).To(ContainElement(HaveField("Name", "round trip of measured requests")))
	g.Expect(report.Untested).NotTo(ContainElement(ContainSubstring("could not be measured")))

	// The log has the known answer and the warm-ups too, and the checks' logs have none of its requests.
	g.Expect(strings.Count(read(t, filepath.Join(dir, "evidence/measure/requests/measure.jsonl")), "\n")).To(Equal(34))
	wantAbsent(t, filepath.Join(dir, "evidence/requests"), "uses these words")
	wantAbsent(t, dir, "planted-bearer-key", "speed under load")
}

func TestAFigureThatFailsMidwayIsMissingAndCostsNeitherTheClaimNorTheOthers(t *testing.T) {
	g := NewWithT(t)
	report, _, failure := measured(t.Context(), t, measuredStub(t, func(number int, body []byte) []byte {
		if number == 31 {
			return bytes.Replace(body, []byte("include_usage"), []byte("nothing"), 1)
		}
		return body
	}))
	g.Expect(failure).To(MatchError(ContainSubstring("serving at concurrency 2 could not be measured")))
	g.Expect(report.Run.Error).To(HavePrefix("serving at concurrency 2 could not be measured"))
	wantTheChecksToStand(g, report)
	g.Expect(sampleCounts(report)).To(Equal(aloneOnly))
	g.Expect(report.Untested[0]).To(And(HavePrefix("serving at concurrency 2"), ContainSubstring("include_usage")))
}

func TestAnInterruptionWhileMeasuringKeepsTheClaimAndTheFiguresSoFar(t *testing.T) {
	g := NewWithT(t)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	report, _, failure := measured(ctx, t, measuredStub(t, func(number int, body []byte) []byte {
		if number == 17 {
			interrupt()
		}
		return body
	}))
	g.Expect(failure).To(MatchError(ContainSubstring("could not be measured: interrupted")))
	wantTheChecksToStand(g, report)
	g.Expect(sampleCounts(report)).To(Equal(aloneOnly))
}

// This is what a run leaves if it is killed.
func TestTheChecksAreSignedWhileMeasuringGoesOn(t *testing.T) {
	g := NewWithT(t)
	midway, resume := make(chan struct{}), make(chan struct{})
	options := measuredStub(t, func(number int, body []byte) []byte {
		if number == 17 {
			close(midway)
			<-resume
		}
		return body
	})
	var run sync.WaitGroup
	report, _ := signed(t, options, func(options Options) (*Result, error) {
		run.Go(func() { _, _ = quietly(options) })
		t.Cleanup(func() { close(resume); run.Wait() })
		g.Eventually(midway, time.Minute).Should(BeClosed())
		return &Result{Dir: options.Out}, nil
	})
	wantTheChecksToStand(g, report)
	g.Expect(report.Run.Error).To(BeEmpty())
	g.Expect(report.Measurements).To(BeEmpty())
	g.Expect(report.Untested[0]).To(HaveSuffix("could not be measured: the run ended before that"))
}

func TestAnEngineThatAnswersWronglyGetsNoFigures(t *testing.T) {
	g := NewWithT(t)
	server := httptest.NewServer(engine.New(engine.Config{Fault: engine.GarbageOutput}))
	defer server.Close()
	options := measuredStub(t, unchanged)
	options.Endpoint = server.URL
	var output strings.Builder
	report, _ := signed(t, options, func(options Options) (*Result, error) { return Run(t.Context(), options, &output) })
	g.Expect(report.Measurements).To(BeEmpty())
	g.Expect(report.Untested[0]).To(ContainSubstring("degenerate output"))

	_, rerun, _ := strings.Cut(output.String(), "Rerun:")
	g.Expect(rerun).To(And(ContainSubstring("runtime.serves"), Not(ContainSubstring("--measure"))))
}

func TestNoRoomForTheEvidenceOfMeasuringDoesNotLoseTheRun(t *testing.T) {
	g := NewWithT(t)
	options := measuredStub(t, unchanged)
	t.Setenv("TMPDIR", filepath.Join(t.TempDir(), "absent"))
	report, _, failure := measured(t.Context(), t, options)
	g.Expect(failure).To(MatchError(ContainSubstring("the evidence could not be kept")))
	wantTheChecksToStand(g, report)
	g.Expect(report.Measurements).To(BeEmpty())
}

func TestGoTestMeasuresTooUnlessItFailedFast(t *testing.T) {
	g := NewWithT(t)
	endpoint := measuredStub(t, unchanged).Endpoint
	flags := []string{"-device=nvidia", "-level=runtime", "-endpoint=" + endpoint, "-measure", "-samples=1"}
	report, output, passed := signedByGoTest(t, append(flags, "-only="+withoutDevice)...)
	g.Expect(passed).To(BeTrue(), output)
	g.Expect(report.Measurements).To(HaveLen(6))

	t.Setenv("PATH", os.DevNull) // with no vendor's tool, the inventory goes wrong
	report, output, passed = signedByGoTest(t, append(flags, "-fail-fast")...)
	g.Expect(passed).To(BeFalse(), output)
	g.Expect(report.Measurements).To(BeEmpty())
	g.Expect(report.Untested[0]).To(ContainSubstring("could not be measured"))
}

func TestOptionsThatCannotBeMeasuredAreRefused(t *testing.T) {
	for want, options := range map[string]Options{
		"nothing to measure":           {Measure: true},
		"add -measure":                 {Level: "runtime", Samples: 5},
		"samples is 51, expected 1 to": {Level: "runtime", Measure: true, Samples: 51},
		"samples is -1, expected 1 to": {Level: "runtime", Measure: true, Samples: -1},
	} {
		_, err := config.Parse(config.Options(options), nil)
		wantError(t, err, want)
	}
}

func TestMeasuringSetsUpWhatItNeedsWhateverChecksAreChosen(t *testing.T) {
	g := NewWithT(t)
	for level, want := range map[string]config.Needs{
		"runtime":       {Cluster: true, Devices: true, EnginePod: true},
		"scale-to-zero": {Cluster: true, Devices: true, Stack: true},
	} {
		c, err := config.Parse(config.Options{Level: level, Only: []string{"rendering.probes"}, Measure: true}, nil)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(c.Needs).To(Equal(want), level)
	}
}
