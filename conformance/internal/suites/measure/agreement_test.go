package measure_test

import (
	"fmt"
	"io"
	"math"
	"net"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/assay-project/assay/conformance"
	"github.com/assay-project/assay/conformance/internal/lab/engines"
	"github.com/assay-project/assay/conformance/internal/suites/measure"
	"github.com/assay-project/assay/internal/hub"
	"github.com/assay-project/assay/internal/programs"
	"github.com/assay-project/assay/reports"
)

type figure struct {
	metric      reports.Metric
	concurrency int
}

// samples are those of one tool.
type samples map[figure][]float64

func (s samples) add(f figure, values ...float64) { s[f] = append(s[f], values...) }

// concurrencies are those at which the profile is measured.
var concurrencies = []int{1, 2}

// BenchmarkAgreementWithGuideLLM has the two tools time the very same streams of one llama.cpp, which compares their
// definitions. Streams of their own would compare the engine with itself: it reads prompts one after the other, so
// the times to the first token fall into two groups, and their median is not steady.
func BenchmarkAgreementWithGuideLLM(b *testing.B) {
	g := NewWithT(b)
	g.Expect(programs.Install(b.Context(), func(line string) { b.Log(line) }, guideLLM)).To(Succeed())
	g.Expect(engines.Model.Cached()).To(BeTrue(), "the model is not in Assay's cache; run: make setup")
	model, err := engines.Model.Dir()
	g.Expect(err).NotTo(HaveOccurred())
	engine := startLlama(b, model)
	rounds := measure.Plan{Samples: 1}.Rounds()

	ours, theirs := samples{}, samples{}
	for b.Loop() {
		leader, follower := startTee(b, engine)
		assay := startAssay(b, leader)
		for _, streams := range concurrencies {
			withGuideLLM(b, follower, model, streams, rounds, theirs)
		}
		assay.addTo(ours)
	}
	compare(b, ours, theirs)
}

func compare(b *testing.B, ours, theirs samples) {
	const target = 0.10
	b.ReportMetric(0, "ns/op")
	for _, concurrency := range concurrencies {
		for _, metric := range []reports.Metric{
			reports.MetricTimeToFirstToken, reports.MetricTimeBetweenTokens, reports.MetricTokensPerSecond,
		} {
			f := figure{metric, concurrency}
			our, their := ours.typical(b, f), theirs.typical(b, f)
			difference := our/their - 1
			line := fmt.Sprintf("%s at concurrency %d: Assay %.4g, GuideLLM %.4g, %+.1f %%",
				metric, concurrency, our, their, 100*difference)
			b.Log(line)
			if math.Abs(difference) > target {
				b.Errorf("that is beyond %.0f %%; the samples are %.3g and %.3g", 100*target, ours[f], theirs[f])
			}
		}
	}
}

// typical is the median of a time. For a rate it is all the tokens over all the time, since GuideLLM gives one rate
// for a whole run. All samples of a rate have the same number of tokens, so that is their harmonic mean.
func (s samples) typical(b *testing.B, f figure) float64 {
	NewWithT(b).Expect(s).To(HaveKey(f))
	if !f.metric.HigherIsBetter() {
		return reports.NewMeasurement(f.metric, f.concurrency, s[f], "").Median
	}
	var secondsPerToken float64
	for _, rate := range s[f] {
		secondsPerToken += 1 / rate
	}
	return float64(len(s[f])) / secondsPerToken
}

// assayRun is a whole run, as a user would start it.
type assayRun struct {
	*WithT
	wait func() (*conformance.Result, error)
}

func startAssay(b *testing.B, url string) assayRun {
	g, keys := NewWithT(b), b.TempDir()
	g.Expect(reports.GenerateKeyPair(keys, "")).To(Succeed())
	options := conformance.Options{
		Level: "runtime", Device: "nvidia", Endpoint: url, Only: []string{string(reports.CheckRuntimeServes)},
		Measure: true, Samples: 1, Out: b.TempDir(), Key: filepath.Join(keys, reports.PrivateKeyFile),
	}
	run := sync.OnceValues(func() (*conformance.Result, error) {
		return conformance.Run(b.Context(), options, io.Discard)
	})
	wait := func() { _, _ = run() }
	go wait()
	b.Cleanup(wait)
	return assayRun{g, run}
}

// addTo waits for the run to end.
func (a assayRun) addTo(all samples) {
	result, err := a.wait()
	a.Expect(err).NotTo(HaveOccurred())
	a.Expect(result.Failure).To(Succeed())
	for _, m := range result.Report.Measurements {
		all.add(figure{m.Name, m.Concurrency}, m.Samples...)
	}
}

// startLlama serves the lab's model on loopback, through the lab's launcher and with one thread.
func startLlama(b *testing.B, model string) (url string) {
	g, home := NewWithT(b), b.TempDir()
	server, err := programs.Find("llama-server")
	g.Expect(err).NotTo(HaveOccurred())
	tools, err := programs.ModelTools.Dir()
	g.Expect(err).NotTo(HaveOccurred())
	mirror := httptest.NewServer(hub.Mirror(engines.Model, model))
	defer mirror.Close()
	free, err := net.Listen("tcp", "127.0.0.1:0")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(free.Close()).To(Succeed())

	launcher := exec.CommandContext(b.Context(), filepath.Join(tools, "bin", "python3"), "-B",
		"../../lab/engines/launcher/serve.py", server, engines.Model.ID, "--revision="+engines.Model.Revision,
		"--served-model-name=model", "--host", "127.0.0.1", "--port", strconv.Itoa(free.Addr().(*net.TCPAddr).Port),
		"--threads", "1", "--parallel", "4", "--ctx-size", "4096", "--cache-ram", "0")
	launcher.Env = []string{
		"HOME=" + home, "TMPDIR=" + home, hub.EnvHuggingFace + "=" + mirror.URL,
		"HF_HUB_DISABLE_TELEMETRY=1", "MKL_NUM_THREADS=1",
	}
	ended := make(chan error, 1)
	go func() {
		defer close(ended)
		_, err := programs.Output(launcher)
		ended <- err
	}()
	b.Cleanup(func() { <-ended }) // the benchmark's context has ended, which kills it

	url = "http://" + free.Addr().String()
	g.Eventually(func() (int, error) {
		if len(ended) > 0 {
			return 0, StopTrying("the engine exited").Wrap(<-ended)
		}
		response, err := http.Get(url + "/health")
		if err != nil {
			return 0, err
		}
		return response.StatusCode, response.Body.Close()
	}, 5*time.Minute, 100*time.Millisecond).Should(Equal(http.StatusOK))
	return url
}
