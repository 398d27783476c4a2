package sample

import "github.com/assay-project/assay/reports"

// Measured returns Hardware with each measurement of a run with -measure.
func Measured() *reports.Report {
	r := Hardware()
	add := func(name reports.Metric, concurrency int, samples ...float64) {
		r.Measurements = append(r.Measurements, reports.NewMeasurement(name, concurrency, samples, "made up for a test"))
	}
	add(reports.MetricColdStart, 0, 5, 4.8, 5.4, 5.1, 4.9)
	add(reports.MetricScaleOut, 0, 13)
	add(reports.MetricRelease, 0, 14, 15, 14.5)
	add(reports.MetricTimeToFirstToken, 1, 0.041, 0.044, 0.042, 0.052, 0.04)
	add(reports.MetricTimeToFirstToken, 4, 0.09, 0.12, 0.11, 0.2, 0.1)
	add(reports.MetricTimeBetweenTokens, 1, 0.0081, 0.008, 0.0083, 0.0082, 0.009)
	add(reports.MetricTimeBetweenTokens, 4, 0.011, 0.0112, 0.0109, 0.013, 0.0111)
	add(reports.MetricTokensPerSecond, 1, 118, 121, 119, 109, 120)
	add(reports.MetricTokensPerSecond, 4, 344, 351, 348, 310, 350)
	return r
}
