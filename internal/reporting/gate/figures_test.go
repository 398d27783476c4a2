package gate

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/assay-project/assay/internal/reporting/sample"
	"github.com/assay-project/assay/reports"
)

// The places of the measurements in measuredRun.
const (
	coldStart = iota
	firstToken
	rateAlone
	rateLoaded
)

// measuredRun returns made-up figures, from a run that started so many hours after the other samples.
func measuredRun(hours time.Duration) *reports.Report {
	r := sample.Hardware()
	r.Run.Started, r.Run.Ended = r.Run.Started.Add(hours*time.Hour), r.Run.Ended.Add(hours*time.Hour)
	r.Baseline = []reports.BaselineItem{
		reports.Known("driver", "version", "24.10", "a test"),
		reports.Known("model", "ID", "hf://qwen", "a test"),
		reports.Known("model", "revision", "abc", "a test"),
		reports.Known("service", "devices per replica", "1", "a test"),
		reports.Known("accelerator", "product", "910B3", "a test"),
	}
	firstTokens := slices.Repeat([]float64{0.1, 0.11, 0.12, 0.13, 0.14}, 10)
	r.Measurements = []reports.Measurement{
		reports.NewMeasurement(reports.MetricColdStart, 0, []float64{10, 9.8, 10.3, 9.9, 10.1}, "made up"),
		reports.NewMeasurement(reports.MetricTimeToFirstToken, 1, firstTokens, "made up"),
		reports.NewMeasurement(reports.MetricTokensPerSecond, 1, []float64{100, 98, 103, 99, 101}, "made up"),
		reports.NewMeasurement(reports.MetricTokensPerSecond, 4, []float64{300, 294, 309, 297, 303}, "made up"),
	}
	return r
}

func resample(r *reports.Report, place int, samples ...float64) {
	m := r.Measurements[place]
	r.Measurements[place] = reports.NewMeasurement(m.Name, m.Concurrency, samples, m.Method)
}

func scale(r *reports.Report, place int, factor float64) {
	samples := slices.Clone(r.Measurements[place].Samples)
	for i := range samples {
		samples[i] *= factor
	}
	resample(r, place, samples...)
}

func figuresPolicy(t *testing.T, key *reports.SigningKey) *Policy {
	policy, err := LoadPolicy("testdata/figures.yaml")
	sample.Must(t, err)
	policy.Keys = []string{key.PublicPath()}
	return policy
}

// wantRefusals checks that the rows that are not met hold the texts, one each, as "requirement: reason".
func wantRefusals(t *testing.T, decision *Decision, want ...string) {
	t.Helper()
	var got []string
	for _, row := range decision.Rows {
		if !row.Met {
			got = append(got, row.Requirement+": "+row.Reason)
		}
	}
	if !slices.EqualFunc(got, want, strings.Contains) || decision.Allowed != (len(want) == 0) {
		t.Errorf("allowed is %t, with the refusals\n%s\nwant %q", decision.Allowed, strings.Join(got, "\n"), want)
	}
}

func TestBoundsOnFigures(t *testing.T) {
	key := sample.Key(t)
	type R = reports.Report
	for name, c := range map[string]struct {
		change func(baseline, r *R)
		want   []string
	}{
		"equal":        {func(_, _ *R) {}, nil},
		"at the bound": {func(_, r *R) { scale(r, coldStart, 1.2); scale(r, rateAlone, 0.8) }, nil},
		"much better":  {func(_, r *R) { scale(r, coldStart, 0.3); scale(r, rateAlone, 3) }, nil},
		"a slower start": {func(_, r *R) { scale(r, coldStart, 1.3) }, []string{
			"cold-start at most 20% worse: the median went from 10.0 s to 13.0 s, " +
				"and 5 and 5 samples show a change of +30.0% (+27.4% to +32.6%), which is beyond the bound",
		}},
		"just beyond": {func(_, r *R) { scale(r, coldStart, 1.21) }, []string{"though noise may be the cause"}},
		"a lower rate at one concurrency": {func(_, r *R) { scale(r, rateLoaded, 0.7) }, []string{
			"at concurrency 4, the median went from 300 tokens/s to 210 tokens/s",
		}},
		"another method": {func(b, _ *R) { b.Measurements[coldStart].Method = "through a tunnel" }, []string{
			`the baseline's method is "through a tunnel", and the run's is "made up"`,
		}},
		"one outlier": {func(b, _ *R) { resample(b, coldStart, 10, 9.8, 3, 9.9, 10.1) }, nil},
		"a stall, which only an absolute limit minds": {func(_, r *R) { resample(r, coldStart, 10, 9.8, 30, 9.9, 10.1) },
			[]string{"cold-start at most 15.0 s: the median of 5 samples is 10.0 s (9.80 s to 30.0 s), so there are too few"}},
		"a slow baseline": {func(b, r *R) { scale(b, coldStart, 2); scale(r, coldStart, 2) }, []string{
			"cold-start at most 15.0 s: the median of 5 samples is 20.0 s (19.6 s to 20.6 s), which is beyond the bound",
		}},
		"a low rate in both": {func(b, r *R) { scale(b, rateLoaded, 0.6); scale(r, rateLoaded, 0.6) }, []string{
			"tokens-per-second at concurrency 4 at least 200 tokens/s: the median of 5 samples is 180 tokens/s",
		}},
		"only the tail is slower": {func(_, r *R) {
			resample(r, firstToken, slices.Repeat([]float64{0.1, 0.11, 0.12, 0.13, 0.28}, 10)...)
		}, []string{"tail of time-to-first-token at concurrency 1 at most 250 ms", "+100.0%"}},
		"the same median in much noise": {func(_, r *R) { resample(r, coldStart, 6, 8, 10, 14, 18) }, []string{
			"too few samples for their noise", "rule out a figure well beyond the bound; measure again with a higher -samples",
		}},
		"four samples": {func(_, r *R) { resample(r, coldStart, 1, 1, 1, 1) }, []string{
			"the run has too few samples: 4, and the median needs 5; measure again", "the run has too few samples",
		}},
		"one sample in the baseline": {func(b, _ *R) { resample(b, coldStart, 10) }, []string{
			"the baseline has too few samples: 1",
		}},
		"too few for a tail": {func(_, r *R) { resample(r, firstToken, 0.1, 0.1, 0.1, 0.1, 0.1) }, []string{
			"the tail needs 45", "the tail needs 45",
		}},
		"not measured": {func(_, r *R) { r.Measurements = nil }, slices.Repeat([]string{"run with -measure"}, 6)},
		"measured by neither": {func(b, r *R) { b.Measurements, r.Measurements = b.Measurements[1:], r.Measurements[1:] },
			[]string{"the run did not measure cold-start", "the run did not measure cold-start"}},
		"a concurrency that the run lacks": {func(_, r *R) { r.Measurements = r.Measurements[:rateLoaded] }, []string{
			"at concurrency 4, the run measured only tokens-per-second at concurrency 1", "the run measured only",
		}},
		"a concurrency that the baseline lacks": {func(b, _ *R) { b.Measurements = b.Measurements[:rateLoaded] },
			[]string{"at concurrency 4, the baseline measured only"}},
	} {
		t.Run(name, func(t *testing.T) {
			baseline, r := measuredRun(0), measuredRun(1)
			c.change(baseline, r)
			dirs, baselines := []string{sample.Folder(t, r, key)}, []string{sample.Folder(t, baseline, key)}
			decision, err := checkFolders(figuresPolicy(t, key), dirs, baselines)
			sample.Must(t, err)
			wantRefusals(t, decision, c.want...)
		})
	}
}

// uncompared are the rows of testdata/figures.yaml that need a baseline.
var uncompared = slices.Repeat([]string{"there is no baseline to compare with"}, 3)

func TestABaselineMustHaveDoneTheSameWork(t *testing.T) {
	key := sample.Key(t)
	dirs := []string{sample.Folder(t, measuredRun(1), key)}
	for want, change := range map[string]func(*reports.Report){
		"is for the device nvidia-a10":         func(b *reports.Report) { b.Device = "nvidia-a10" },
		"model/ID hf://llama, and the run has": func(b *reports.Report) { b.Baseline[1].Value = "hf://llama" },
		"model/revision def":                   func(b *reports.Report) { b.Baseline[2].Value = "def" },
		"model/revision unknown":               func(b *reports.Report) { b.Baseline = b.Baseline[:2] },
		"devices per replica 2":                func(b *reports.Report) { b.Baseline[3].Value = "2" },
		"accelerator/product 910B4":            func(b *reports.Report) { b.Baseline[4].Value = "910B4" },
		"does not say which model":             func(b *reports.Report) { b.Baseline = nil },
		"was simulated":                        func(b *reports.Report) { b.Observations.Simulated = true },
		"is no hardware evidence":              func(b *reports.Report) { b.Observations.RealEngine = nil },
		"faults were injected":                 func(b *reports.Report) { b.Run.InjectedFaults = []string{"abort"} },
		"FAILED: scale.drain failed":           setStatus(reports.CheckScaleDrain, reports.StatusFailed),
		"extended.accuracy failed":             setStatus("extended.accuracy", reports.StatusFailed),
		"scale.drain could not observe":        setStatus(reports.CheckScaleDrain, reports.StatusError),
		"PARTIAL":                              setStatus(reports.CheckScaleDrain, reports.StatusNotRun),
		"the run was interrupted":              func(b *reports.Report) { b.Run.Interrupted = true },
		"is this very run":                     func(b *reports.Report) { *b = *measuredRun(1) },
	} {
		baseline := measuredRun(0)
		change(baseline)
		decision, err := checkFolders(figuresPolicy(t, key), dirs, []string{sample.Folder(t, baseline, key)})
		sample.Must(t, err)
		wantRefusals(t, decision, slices.Concat([]string{want}, uncompared)...)
	}
}

func TestWhichBaselineCounts(t *testing.T) {
	key := sample.Key(t)
	slow, otherDevice := measuredRun(-1), measuredRun(2)
	scale(slow, coldStart, 1.4)
	otherDevice.Device = "nvidia-a10"
	candidate := measuredRun(3)
	scale(candidate, coldStart, 1.4)
	older, newer := sample.Folder(t, slow, key), sample.Folder(t, measuredRun(0), key)
	changed := sample.Folder(t, measuredRun(0), key)
	sample.Write(t, filepath.Join(changed, sample.Log), "another log")
	dirs := []string{sample.Folder(t, candidate, key)}
	decide := func(dirs []string, baselines ...string) *Decision {
		decision, err := checkFolders(figuresPolicy(t, key), dirs, baselines)
		sample.Must(t, err)
		return decision
	}
	wantRefusals(t, decide(dirs, older))
	wantRefusals(t, decide(dirs, older, sample.Folder(t, otherDevice, key), newer), "+40.0%")
	wantRefusals(t, decide(dirs, older, changed), "authentic baseline: ")
	wantRefusals(t, decide(dirs), slices.Concat([]string{"name one with --baseline"}, uncompared)...)
	// A pattern such as reports/*/ may name the baseline among the candidate's reports.
	wantRefusals(t, decide(append(dirs, newer), newer), "+40.0%")

	stranger := sample.Folder(t, slow, sample.Key(t))
	wantRefusals(t, decide(dirs, stranger), slices.Concat([]string{"not signed", "--baseline"}, uncompared)...)

	_, err := checkFolders(fullPolicy(t, key), dirs, []string{older})
	sample.WantError(t, err, "the policy compares nothing with it")
}

func TestMalformedBoundsAreErrors(t *testing.T) {
	const rate = "name: tokens-per-second, concurrency: 1, "
	for bound, want := range map[string]string{
		"name: cold-start":                          "it bounds nothing",
		"name: coldstart, max: 1s":                  "one of [cold-start scale-out",
		"max: 1s":                                   "expected the name",
		"name: cold-start, max: 30":                 "with its unit",
		"name: cold-start, max: -1s":                "a positive time",
		"name: cold-start, min: 1":                  "takes max and not min",
		"name: cold-start, concurrency: 1, max: 1s": "has no concurrency",
		"name: cold-start, maxRegression: 0.2":      "such as 20%",
		"name: cold-start, maxRegression: -20%":     "such as 20%",
		"name: cold-start, maxRegression: '7,5%'":   "or 7.5%",
		"name: cold-start, maxRegression: inf%":     "such as 20%",
		"name: cold-start, maxRegression: NaN%":     "such as 20%",
		"name: time-to-first-token, max: 1s":        "need the concurrency",
		"name: tokens-per-second, concurrency: -1":  "expected 1 or more",
		"name: tokens-per-second, concurrency: 1.5": "a whole number",
		rate + "max: 1s":                            "takes min and not max",
		rate + "min: 0":                             "it bounds nothing",
		rate + "min: .nan":                          "a positive number",
		rate + "min: 100 tokens/s":                  "without quotes or a unit",
		rate + "maxRegression: 100%":                "a rate cannot fall",
	} {
		_, err := parsePolicy([]byte(minimal + "measurements: [{" + bound + "}]"))
		sample.WantError(t, err, want)
	}
	_, err := parsePolicy([]byte(minimal + "measurements: [{name: Cold-Start, max: 1 M 30 s, maxRegression: 20 %}]"))
	sample.Must(t, err)
}
