//go:build lab

package labtest

import (
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/assay-project/assay/reports"
)

// The stub loads for 1 s, sends its first token at once and takes 20 ms for each other. Its service has a target of 2
// and a stabilization time of 5 s. A busy machine only makes things slower, so each bound on the fast side is tight.
func TestTheStubIsMeasuredAtItsKnownTiming(t *testing.T) {
	g := NewWithT(t)
	run, dir := startRun(t, "--level=scale-to-zero", "--device=nvidia", "--only=scale.cold", "--measure", "--samples=2")
	run.exits(0, "cycle 2 of 2")
	report := verified(t, dir)

	const rate = 64 / (63 * 0.020)
	known := map[string]struct {
		samples     int
		least, most float64
	}{
		"cold-start":                           {2, 1, 15},
		"scale-out":                            {2, 1, 30},
		"release":                              {2, 5, 20},
		"time-to-first-token at concurrency 1": {20, 0, 0.2},
		"time-to-first-token at concurrency 2": {40, 0, 0.2},
		"time-between-tokens at concurrency 1": {20, 0.0195, 0.026},
		"time-between-tokens at concurrency 2": {40, 0.0195, 0.026},
		"tokens-per-second at concurrency 1":   {20, 0.7 * rate, rate},
		"tokens-per-second at concurrency 2":   {20, 0.7 * 2 * rate, 2 * rate},
	}
	g.Expect(report.Measurements).To(HaveLen(len(known)), "untested: %q", report.Untested)
	for _, m := range report.Measurements {
		t.Logf("%s: %g %s", m.Label(), m.Samples, m.Unit)
		want := known[m.Label()]
		g.Expect(m.Samples).To(HaveLen(want.samples), m.Label())
		g.Expect(m.Median).To(And(BeNumerically(">=", want.least), BeNumerically("<=", want.most)), m.Label())
	}

	// The check saw one replica. Those that the measuring started are in its own evidence, and nowhere else.
	g.Expect(report.Observations.Timeline).To(HaveEach(HaveField("Replicas", BeNumerically("<=", 1))))
	g.Expect(report.Claim.Lifecycle).NotTo(ContainElement(2))
	g.Expect(filepath.Glob(filepath.Join(dir, "evidence/logs/backend/*"))).To(HaveLen(1))
	logs, err := filepath.Glob(filepath.Join(dir, "evidence/measure/logs/backend/*/serving.log"))
	must(t, err)
	g.Expect(len(logs)).To(BeNumerically(">=", 4))
	g.Expect(strings.Count(readFile(t, dir, "evidence/measure/cycles.jsonl"), "scaleOut")).To(Equal(2))
}

func TestAServiceOfOneReplicaIsMeasuredWithoutScaleOut(t *testing.T) {
	g := NewWithT(t)
	run, dir := startRun(t, "--level=scale-to-zero", "--device=ascend", "--max-replicas=1", "--only=rendering.probes",
		"--measure", "--samples=1")
	run.exits(0)
	report := verified(t, dir)
	g.Expect(report.Measurements).To(And(HaveLen(8), Not(ContainElement(HaveField("Name", reports.MetricScaleOut)))))
	g.Expect(report.Untested[0]).To(Equal("scale-out, which could not be measured: the service has at most one replica"))
}
