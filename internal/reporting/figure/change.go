package figure

import (
	"fmt"
	"math"
	"slices"

	"github.com/assay-project/assay/reports"
)

// smallest stands in for a sample of zero, which has no logarithm. Two tokens can arrive in one packet.
const smallest = 1e-6

// Change estimates the relative change from one run to another: 0.3 is a rise of 30 %. An error says which run has
// too few samples.
func Change(before, after reports.Measurement, statistic Statistic) (Estimate, error) {
	to, err := Of(after, statistic)
	if err != nil {
		return Estimate{}, fmt.Errorf("the run has %w", err)
	}
	from, err := Of(before, statistic)
	if err != nil {
		return Estimate{}, fmt.Errorf("the baseline has %w", err)
	}
	if statistic == Tail {
		rise := func(from, to float64) float64 { return max(to, smallest)/max(from, smallest) - 1 }
		return Estimate{Value: rise(from.Value, to.Value), Low: rise(from.High, to.Low), High: rise(from.Low, to.High)}, nil
	}
	return shift(pairs{sortedLogs(before.Samples), sortedLogs(after.Samples)}), nil
}

// shift is the Hodges-Lehmann estimate, the median of the ratios of all pairs, with the interval of the Mann-Whitney
// test. With five samples a side, one outlier cannot drag either end with it.
func shift(p pairs) Estimate {
	count := len(p.before) * len(p.after)
	outer := pairsByChance(len(p.before), len(p.after))
	middle := (p.difference((count+1)/2) + p.difference(count/2+1)) / 2
	return Estimate{
		Value: math.Expm1(middle),
		Low:   math.Expm1(p.difference(outer + 1)),
		High:  math.Expm1(p.difference(count - outer)),
	}
}

func sortedLogs(samples []float64) []float64 {
	logs := make([]float64, len(samples))
	for i, sample := range samples {
		logs[i] = math.Log(max(sample, smallest))
	}
	slices.Sort(logs)
	return logs
}

// pairs are each sample of one run with each of the other. Both lists are sorted.
type pairs struct{ before, after []float64 }

// difference returns the difference of the given rank, counted from 1. It bisects, since runs with thousands of
// samples have too many pairs to list.
func (p pairs) difference(rank int) float64 {
	low := p.after[0] - p.before[len(p.before)-1]
	high := p.after[len(p.after)-1] - p.before[0]
	for high-low > 1e-12 {
		middle := (low + high) / 2
		if p.countUpTo(middle) >= rank {
			high = middle
		} else {
			low = middle
		}
	}
	return high
}

// countUpTo counts the pairs whose difference is at most limit.
func (p pairs) countUpTo(limit float64) int {
	count, within := 0, 0
	for _, before := range p.before {
		for within < len(p.after) && p.after[within]-before <= limit {
			within++
		}
		count += within
	}
	return count
}

// maxExactPairs is where the normal approximation of the Mann-Whitney distribution takes over.
const maxExactPairs = 400

// pairsByChance returns the critical value of the Mann-Whitney statistic: between equal runs of n and m samples, the
// chance that so few pairs or fewer show a rise is at most risk.
func pairsByChance(n, m int) int {
	if n*m > maxExactPairs {
		deviation := math.Sqrt(float64(n) * float64(m) * float64(n+m+1) / 12)
		z := math.Sqrt2 * math.Erfinv(1-2*risk)
		return int(float64(n*m)/2 - z*deviation - 0.5)
	}
	// ways[u] counts the orders of the samples in which u pairs show a rise. These are the coefficients of the
	// Gaussian binomial: the product, for i up to n, of (1 - x^(m+i)) / (1 - x^i).
	ways := make([]float64, n*m+1)
	ways[0] = 1
	orders := 1.0
	for i := 1; i <= n; i++ {
		for u := len(ways) - 1; u >= m+i; u-- {
			ways[u] -= ways[u-m-i]
		}
		for u := i; u < len(ways); u++ {
			ways[u] += ways[u-i]
		}
		orders = orders * float64(m+i) / float64(i)
	}
	u, total := 0, ways[0]
	for total+ways[u+1] <= risk*orders {
		u++
		total += ways[u]
	}
	return u
}
