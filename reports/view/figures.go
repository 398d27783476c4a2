package view

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/assay-project/assay/internal/reporting/figure"
	"github.com/assay-project/assay/internal/reporting/text"
	"github.com/assay-project/assay/reports"
)

// metricWords has each metric's name and meaning for a reader who does not know the field.
var metricWords = map[reports.Metric]struct{ title, meaning string }{
	reports.MetricColdStart:         {"Cold start", "From zero replicas to the first token"},
	reports.MetricScaleOut:          {"Scale-out", "To add a replica under load"},
	reports.MetricRelease:           {"Release", "From the last response to zero replicas"},
	reports.MetricTimeToFirstToken:  {"Time to first token", "Until a warm service begins to answer"},
	reports.MetricTimeBetweenTokens: {"Time between tokens", "The pace of an answer once it has begun"},
	reports.MetricTokensPerSecond:   {"Tokens a second", "The output of all requests together"},
}

// timingMetrics ties the single timings of every run to the metrics that -measure takes more samples of.
var timingMetrics = map[string]reports.Metric{
	"cold start": reports.MetricColdStart, "scale-down": reports.MetricRelease,
}

// timingMeanings says what the other timings span.
var timingMeanings = map[string]string{
	"readiness":  "From the pod's creation until kubelet called it ready, which may be after its first token",
	"prewarm":    "The Job that fetched the weights",
	"image pull": "Kubelet's longest pull of the engine's image",
	"lab start":  "Starting the embedded lab",
}

// figureCard is one metric, with a value for each concurrency.
type figureCard struct {
	Title, Meaning string
	Values         []figureValue
}

type figureValue struct {
	// Load is empty for a time of scaling.
	Load, Value, Detail string
}

// figures are the measurements. A metric that was not measured falls back on the run's single timing, if it has one.
func figures(r *reports.Report) []figureCard {
	var figures []figureCard
	for _, metric := range reports.Metrics() {
		f := figureCard{Title: metricWords[metric].title, Meaning: metricWords[metric].meaning}
		for _, m := range measurementsOf(r, metric) {
			median := figure.Format(m.Name, m.Median)
			f.Values = append(f.Values, figureValue{concurrencyText(m), median, spreadText(m)})
		}
		i := slices.IndexFunc(r.Timings, func(t reports.Timing) bool { return timingMetrics[t.Name] == metric })
		if len(f.Values) == 0 && i >= 0 {
			f.Values = []figureValue{{Value: r.Timings[i].Duration.String(), Detail: "one sample"}}
		}
		if len(f.Values) > 0 {
			figures = append(figures, f)
		}
	}
	return figures
}

// measurementsOf returns them in order of concurrency.
func measurementsOf(r *reports.Report, metric reports.Metric) []reports.Measurement {
	other := func(m reports.Measurement) bool { return m.Name != metric }
	found := slices.DeleteFunc(slices.Clone(r.Measurements), other)
	slices.SortFunc(found, func(a, b reports.Measurement) int { return cmp.Compare(a.Concurrency, b.Concurrency) })
	return found
}

// figuresTitle keeps a figure from being quoted as the device's, unless the device was shown at work.
func figuresTitle(r *reports.Report) string {
	switch {
	case r.Observations.Simulated:
		return "Figures of a simulated run, not of the device"
	case !r.Claim.Hardware:
		return "Figures, not shown to be the device's"
	}
	return "Figures"
}

// measurementTable has no rows for a run without -measure.
func measurementTable(r *reports.Report) text.Table {
	table := text.Table{Header: []string{"Figure", "Load", "Median", "Slowest 5%", "Samples"}}
	for _, metric := range reports.Metrics() {
		for _, m := range measurementsOf(r, metric) {
			tail := ""
			if len(m.Samples) > 1 {
				tail = figure.Format(m.Name, m.Tail)
			}
			median := figure.Format(m.Name, m.Median)
			table.Add(metricWords[metric].title, concurrencyText(m), median, tail, strconv.Itoa(len(m.Samples)))
		}
	}
	return table
}

// methodTable says how each measurement was taken.
func methodTable(r *reports.Report) text.Table {
	table := text.Table{Header: []string{"Measurement", "Method"}}
	for _, metric := range reports.Metrics() {
		for _, m := range measurementsOf(r, metric) {
			table.Add(m.Label(), m.Method)
		}
	}
	return table
}

// timingTable leaves out what was also measured, so that a view has one value for each figure.
func timingTable(r *reports.Report) text.Table {
	table := text.Table{Header: []string{"Step", "What it spans", "Time"}}
	for _, timing := range r.Timings {
		if len(measurementsOf(r, timingMetrics[timing.Name])) > 0 {
			continue
		}
		meaning := cmp.Or(timingMeanings[timing.Name], metricWords[timingMetrics[timing.Name]].meaning)
		table.Add(timing.Name, meaning, timing.Duration.String())
	}
	return table
}

func concurrencyText(m reports.Measurement) string {
	switch m.Concurrency {
	case 0:
		return ""
	case 1:
		return "1 request"
	}
	return fmt.Sprintf("%d requests", m.Concurrency)
}

func spreadText(m reports.Measurement) string {
	if len(m.Samples) == 1 {
		return "one sample"
	}
	return fmt.Sprintf("median of %d; slowest 5%%: %s", len(m.Samples), figure.Format(m.Name, m.Tail))
}
