package compare

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/assay-project/assay/internal/reporting/sample"
	"github.com/assay-project/assay/reports"
)

func measurement(name reports.Metric, concurrency int, samples ...float64) reports.Measurement {
	return reports.NewMeasurement(name, concurrency, samples, "made up")
}

// wantRows looks for each row in Markdown, whatever its padding.
func wantRows(t *testing.T, markdown string, rows ...string) {
	t.Helper()
	for _, row := range rows {
		if !strings.Contains(strings.Join(strings.Fields(markdown), " "), row) {
			t.Errorf("%q is missing from\n%s", row, markdown)
		}
	}
}

func wantNarrow(t *testing.T, terminal string) {
	t.Helper()
	for line := range strings.SplitSeq(terminal, "\n") {
		if utf8.RuneCountInString(line) > 120 {
			t.Fatalf("a line is wider than 120 columns in\n%s", terminal)
		}
	}
}

func TestDiffShowsChangesWithTheirSpread(t *testing.T) {
	before, after := sample.Hardware(), sample.Hardware()
	before.Measurements = []reports.Measurement{
		measurement(reports.MetricColdStart, 0, 10, 9.8, 10.3, 9.9, 10.1),
		measurement(reports.MetricScaleOut, 0, 8, 9, 10, 11, 12),
		measurement(reports.MetricRelease, 0, 7),
		measurement(reports.MetricTimeToFirstToken, 1, slices.Repeat([]float64{0.1, 0.1, 0.1, 0.1, 0.2}, 10)...),
	}
	after.Measurements = []reports.Measurement{
		measurement(reports.MetricColdStart, 0, 20, 19.6, 20.6, 19.8, 20.2),
		measurement(reports.MetricScaleOut, 0, 8, 9, 11, 12, 13),
		measurement(reports.MetricRelease, 0, 9),
		measurement(reports.MetricTimeToFirstToken, 1, slices.Repeat([]float64{0.1, 0.1, 0.1, 0.1, 0.3}, 10)...),
		measurement(reports.MetricTokensPerSecond, 4, 300),
	}
	pace := measurement(reports.MetricTimeBetweenTokens, 1, 1, 1, 1, 1, 1)
	before.Measurements = append(before.Measurements, pace)
	pace.Method = "along another path"
	after.Measurements = append(after.Measurements, pace)
	var markdown strings.Builder
	sample.Must(t, NewDiff(before, after).WriteMarkdown(&markdown))
	wantRows(t, markdown.String(),
		"| cold-start | 10.0 s (9.80 s to 10.3 s, n=5) | 20.0 s (19.6 s to 20.6 s, n=5) | "+
			"worse: +100.0% (+96.0% to +104.0%) |",
		"+8.3% (-11.1% to +30.0%), within the noise |",
		"| release | 7.00 s (n=1) | 9.00 s (n=1) | too few samples to tell |",
		"n=5) | measured in different ways |",
		"| tail of time-to-first-token at concurrency 1 | 200 ms | 300 ms | worse: +50.0% (+50.0% to +50.0%) |",
		"| tokens-per-second at concurrency 4 | (absent) | 300 tokens/s")
}

func TestDiffOfLongValuesFitsATerminal(t *testing.T) {
	before, after := sample.Hardware(), sample.Hardware()
	labels := strings.Repeat("kubernetes.io/arch=amd64,", 12)
	before.Baseline = append(before.Baseline, reports.Known("driver", "node labels", labels+"zone=a", "a test"))
	after.Baseline = append(after.Baseline, reports.Known("driver", "node labels", labels+"zone=b", "a test"))
	after.Images[0].Digest = sample.Digest("d")
	var terminal strings.Builder
	sample.Must(t, NewDiff(before, after).WriteText(&terminal))
	wantNarrow(t, terminal.String())
	wantRows(t, terminal.String(), "zone=a", "zone=b")
}

func TestDiffSaysWhetherAFallIsBetterOrWorse(t *testing.T) {
	before, after := sample.Hardware(), sample.Hardware()
	for r, value := range map[*reports.Report]float64{before: 100, after: 75} {
		samples := slices.Repeat([]float64{value}, 5)
		r.Measurements = []reports.Measurement{
			measurement(reports.MetricColdStart, 0, samples...),
			measurement(reports.MetricTokensPerSecond, 1, samples...),
		}
	}
	after.Timings[1].Duration = 4
	var markdown strings.Builder
	sample.Must(t, NewDiff(before, after).WriteMarkdown(&markdown))
	wantRows(t, markdown.String(), " s, n=5) | better: -25.0%", "tokens/s, n=5) | worse: -25.0%", "| faster: -1.00 s")
}
