package figure

import (
	"fmt"
	"math"

	"github.com/assay-project/assay/reports"
)

// Format writes a value of the metric with its unit, to at least three digits: "3.60 s", "41.2 ms", "118 tokens/s".
func Format(metric reports.Metric, value float64) string {
	unit := string(reports.UnitSeconds)
	switch {
	case metric.HigherIsBetter():
		unit = string(reports.UnitTokensPerSecond)
	case value < 1:
		value, unit = value*1000, "ms"
	}
	decimals := 2
	switch {
	case value >= 100:
		decimals = 0
	case value >= 10:
		decimals = 1
	}
	return fmt.Sprintf("%.*f %s", decimals, value, unit)
}

// Percent writes a relative change with its sign: "+30.5%".
func Percent(change float64) string {
	rounded := math.Round(change*1000) / 10
	if rounded == 0 {
		return "0.0%"
	}
	return fmt.Sprintf("%+.1f%%", rounded)
}

// FormatChange writes what [Change] returned: "+30.5% (+24.0% to +37.1%)".
func FormatChange(change Estimate) string {
	return fmt.Sprintf("%s (%s to %s)", Percent(change.Value), Percent(change.Low), Percent(change.High))
}
