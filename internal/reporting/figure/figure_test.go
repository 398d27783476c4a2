package figure

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/assay-project/assay/reports"
)

func times(samples ...float64) reports.Measurement {
	return reports.Measurement{Name: reports.MetricColdStart, Samples: samples}
}

func draw(random *rand.Rand, n int) reports.Measurement {
	samples := make([]float64, n)
	for i := range samples {
		samples[i] = math.Exp(random.NormFloat64())
	}
	return times(samples...)
}

func near(a, b Estimate) bool {
	return max(math.Abs(a.Value-b.Value), math.Abs(a.Low-b.Low), math.Abs(a.High-b.High)) < 1e-6
}

// The expected values are those of SciPy's mannwhitneyu with method="exact", for a one-sided p of at most 0.1.
func TestCriticalValuesOfMannWhitney(t *testing.T) {
	for sizes, want := range map[[2]int]int{
		{5, 5}: 5, {5, 10}: 13, {10, 5}: 13, {10, 10}: 32, {20, 20}: 151, {5, 80}: 129, {25, 25}: 245,
	} {
		if got := pairsByChance(sizes[0], sizes[1]); got != want {
			t.Errorf("%v: got %d, want %d", sizes, got, want)
		}
	}
}

func TestTheChangeIsThatOfListingEveryPair(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		before, after := draw(random, 5+random.IntN(30)), draw(random, 5+random.IntN(30))
		var ratios []float64
		for _, from := range before.Samples {
			for _, to := range after.Samples {
				ratios = append(ratios, to/from)
			}
		}
		slices.Sort(ratios)
		n, outer := len(ratios), pairsByChance(len(before.Samples), len(after.Samples))
		want := Estimate{math.Sqrt(ratios[(n-1)/2]*ratios[n/2]) - 1, ratios[outer] - 1, ratios[n-1-outer] - 1}
		got, err := Change(before, after, Median)
		if err != nil || !near(got, want) {
			t.Fatalf("got %+v, %v, want %+v", got, err, want)
		}
	}
}

func TestEachEndOfAnIntervalHoldsNineTimesInTen(t *testing.T) {
	const trials = 2000
	random := rand.New(rand.NewPCG(3, 4))
	for statistic, truth := range map[Statistic]float64{Median: 1, Tail: math.Exp(1.6449)} {
		for _, n := range []int{statistic.MinSamples(), 70} {
			var misses [4]int
			for range trials {
				before, after := draw(random, n), draw(random, n)
				level, _ := Of(after, statistic)
				change, _ := Change(before, after, statistic)
				for i, missed := range []bool{level.Low > truth, level.High < truth, change.Low > 0, change.High < 0} {
					if missed {
						misses[i]++
					}
				}
			}
			// 12 % is three standard deviations above the 10 % that 2,000 trials estimate.
			if worst := slices.Max(misses[:]); worst > trials*12/100 || worst < trials*2/100 {
				t.Errorf("the %s of %d samples: the ends missed %v of %d times", statistic, n, misses, trials)
			}
		}
	}
}

func TestTheTailOfARateIsItsLowEnd(t *testing.T) {
	rate := reports.Measurement{Name: reports.MetricTokensPerSecond}
	for i := range 101 {
		rate.Samples = append(rate.Samples, float64(i))
	}
	if got, err := Of(rate, Tail); err != nil || !near(got, Estimate{5, 1, 8}) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestTiesZerosAndLongRuns(t *testing.T) {
	for name, m := range map[string]reports.Measurement{
		"ties":  times(3, 3, 3, 3, 3),
		"zeros": times(0, 0, 0, 0, 0),
		"long":  times(slices.Repeat([]float64{0, 0.01, 0.02}, 30_000)...),
	} {
		if got, err := Change(m, m, Median); err != nil || !near(got, Estimate{}) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestTooFewSamplesGiveNoEstimate(t *testing.T) {
	five, four := times(1, 2, 3, 4, 5), times(1, 2, 3, 4)
	_, before := Change(four, five, Median)
	_, after := Change(five, times(), Median)
	_, tail := Of(five, Tail)
	for want, err := range map[string]error{
		"the baseline has too few samples: 4, and the median needs 5": before,
		"the run has too few samples: 0":                              after,
		"the tail needs 45":                                           tail,
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestFormats(t *testing.T) {
	for want, got := range map[string]string{
		"3.60 s":                  Format(reports.MetricColdStart, 3.6),
		"41.2 ms":                 Format(reports.MetricTimeToFirstToken, 0.04123),
		"0.50 tokens/s":           Format(reports.MetricTokensPerSecond, 0.5),
		"1180 tokens/s":           Format(reports.MetricTokensPerSecond, 1180.4),
		"0.0% (-2.5% to +130.0%)": FormatChange(Estimate{-1e-12, -0.025, 1.3}),
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
