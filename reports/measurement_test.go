package reports_test

import (
	"math"
	"testing"

	"github.com/assay-project/assay/internal/reporting/sample"
	"github.com/assay-project/assay/reports"
	"github.com/assay-project/assay/reports/view"
)

func TestTheTailIsTheSlowEndOfTheSamples(t *testing.T) {
	samples := []float64{30, 10, 50, 20, 40}
	for name, tail := range map[reports.Metric]float64{reports.MetricColdStart: 48, reports.MetricTokensPerSecond: 12} {
		m := reports.NewMeasurement(name, 0, samples, "")
		if m.Median != 30 || math.Abs(m.Tail-tail) > 1e-9 || m.Samples[0] != 30 {
			t.Errorf("got %+v, want the median 30, the tail %g and the samples in their order", m, tail)
		}
	}
}

func TestASignatureDoesNotExcuseAMalformedMeasurement(t *testing.T) {
	key := sample.Key(t)
	// The first measurement is the cold start, and the fourth is the first with a concurrency.
	for reason, forge := range map[string]func([]reports.Measurement){
		"an unknown name":             func(m []reports.Measurement) { m[0].Name = "warm-start" },
		`the unit "tokens/s"`:         func(m []reports.Measurement) { m[0].Unit = reports.UnitTokensPerSecond },
		"expected none for a time":    func(m []reports.Measurement) { m[0].Concurrency = 1 },
		"the concurrency 0":           func(m []reports.Measurement) { m[3].Concurrency = 0 },
		"the concurrency -1":          func(m []reports.Measurement) { m[3].Concurrency = -1 },
		"0 samples":                   func(m []reports.Measurement) { m[0].Samples = nil },
		"100001 samples":              func(m []reports.Measurement) { m[1].Samples = make([]float64, 100_001) },
		"the sample -1":               func(m []reports.Measurement) { m[0].Samples[1] = -1 },
		"but its samples give 5":      func(m []reports.Measurement) { m[0].Median = 4.999 },
		"the tail 5, but its samples": func(m []reports.Measurement) { m[0].Tail = 5 },
		"listed twice":                func(m []reports.Measurement) { m[4].Concurrency = 1 },
	} {
		r := sample.Measured()
		dir := sample.Folder(t, r, key)
		forge(r.Measurements)
		sample.Must(t, reports.Seal(dir, r, key))
		t.Run(reason, func(t *testing.T) { wantRefused(t, dir, key, reason) })
	}
}

func TestAFigureMayDifferInItsLastDigit(t *testing.T) {
	key, r := sample.Key(t), sample.Measured()
	r.Measurements[0].Tail = math.Nextafter(r.Measurements[0].Tail, 0)
	_, err := reports.Verify(sample.Folder(t, r, key), key.Public())
	sample.Must(t, err)
}

func TestFinishNamesAMeasurementThatIsNotFinite(t *testing.T) {
	for _, value := range []float64{math.NaN(), math.Inf(1)} {
		r := sample.Measured()
		r.Measurements[0].Samples[0] = value
		sample.WantError(t, view.Finish(t.TempDir(), r, sample.Key(t)), `"cold-start" has the sample`)
	}
}
