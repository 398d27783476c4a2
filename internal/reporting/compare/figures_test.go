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
		"| cold-start | 10.0 s (9.80 s to 10.3 s, n=5) | 20.0 s (19.6 s to 20.6 s, n=5) | +100.0% (+96.0% to +104.0%) |",
		"+8.3% (-11.1% to +30.0%), within the noise |",
		"| release | 7.00 s (n=1) | 9.00 s (n=1) | too few samples to tell |",
		"n=5) | measured in different ways |",
		"| tail of time-to-first-token at concurrency 1 | 200 ms | 300 ms | +50.0% (+50.0% to +50.0%) |",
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

func TestMatrixShowsTheStackAndTheHeadlineFigures(t *testing.T) {
	key, measured, plain := sample.Key(t), sample.Spanning(), sample.Simulated()
	measured.Baseline = []reports.BaselineItem{
		reports.Known("driver", "version", "24.10", "a test"),
		reports.Known("model", "engine", "vllm 0.25.1", "a test"),
		reports.Known("model", "ID", "hf://qwen", "a test"),
		reports.Known("service", "devices per replica", "2", "a test"),
	}
	measured.Measurements = []reports.Measurement{
		measurement(reports.MetricColdStart, 0, 9, 10, 14),
		measurement(reports.MetricTimeToFirstToken, 1, 0.04),
		measurement(reports.MetricTimeToFirstToken, 4, 0.09),
		measurement(reports.MetricTokensPerSecond, 1, 100),
		measurement(reports.MetricTokensPerSecond, 4, 300),
	}
	plain.Baseline, plain.Measurements, plain.Observations.DeviceUses = nil, nil, nil
	matrix, err := NewMatrix([]string{sample.Folder(t, plain, key), sample.Folder(t, measured, key)}, key.Public())
	sample.Must(t, err)
	var markdown, terminal strings.Builder
	sample.Must(t, matrix.WriteMarkdown(&markdown))
	sample.Must(t, matrix.WriteText(&terminal))
	wantRows(t, markdown.String(),
		"| 24.10 | vllm 0.25.1 | hf://qwen | 2 | 10.0 s | 40.0 ms | 300 tokens/s at concurrency 4 |",
		"| unknown | unknown | unknown | unknown | not measured | not measured | not measured |")
	wantNarrow(t, terminal.String())
	wantRows(t, terminal.String(),
		"│ 1 │ ascend-910b3 │ assay v1.2.0 │ hardware │ 24.10 │ vllm 0.25.1 │",
		"│ 2 │ ascend-910b3 │ assay v1.2.0 │ simulated │ not measured │")
}
