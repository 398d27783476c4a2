package measure

import (
	"errors"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/assay-project/assay/reports"
)

func reportOf(sheet *Sheet) *reports.Report {
	report := &reports.Report{Untested: []string{"the rest"}}
	sheet.AddTo(report)
	return report
}

func tookOne(sheet *Sheet, p part, name reports.Metric) {
	sheet.took(p, reports.NewMeasurement(name, 0, []float64{1}, "a method"))
}

func TestASheetAlwaysSaysWhyAFigureIsMissing(t *testing.T) {
	g := NewWithT(t)
	sheet := NewSheet(Plan{Level: reports.LevelScaleToZero, Samples: 1, Target: 1})
	g.Expect(reportOf(sheet).Untested).To(Equal([]string{
		"serving at concurrency 1, cold-start, scale-out and release, which could not be measured: " +
			"the run ended before that",
		"the rest",
	}))

	tookOne(sheet, partServing(1), reports.MetricTokensPerSecond)
	sheet.impossible(partScaleOut, "one replica")
	sheet.End(errors.New("interrupted"))
	tookOne(sheet, partColdStart, reports.MetricColdStart) // too late
	g.Expect(reportOf(sheet).Measurements).To(ConsistOf(HaveField("Name", reports.MetricTokensPerSecond)))
	g.Expect(reportOf(sheet).Untested).To(ContainElement("scale-out, which could not be measured: one replica"))
	g.Expect(sheet.Failure()).To(MatchError("cold-start and release could not be measured: interrupted"))

	sheet.Discard(errors.New("no room"))
	g.Expect(reportOf(sheet).Measurements).To(BeEmpty())
	g.Expect(sheet.Failure()).To(MatchError(HavePrefix("serving at concurrency 1, cold-start")))
}

func TestAFigureThatTheServiceCannotHaveIsNoFailure(t *testing.T) {
	g := NewWithT(t)
	sheet := NewSheet(Plan{Level: reports.LevelScaleToZero, Samples: 1, Target: 1})
	tookOne(sheet, partServing(1), reports.MetricTokensPerSecond)
	tookOne(sheet, partColdStart, reports.MetricColdStart)
	tookOne(sheet, partRelease, reports.MetricRelease)
	sheet.impossible(partScaleOut, "one replica")
	g.Expect(sheet.Failure()).To(Succeed())
	g.Expect(reportOf(sheet).Untested).To(HaveLen(2))
	g.Expect(reportOf(sheet).Measurements[0].Name).To(Equal(reports.MetricColdStart))
}
