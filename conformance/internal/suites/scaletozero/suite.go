// Package scaletozero checks the whole life of a service: rest, wake, scale out, release, drain and failure.
package scaletozero

import (
	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/reports"
)

// Suite is the scale-to-zero level. scale.prewarm follows the checks that start backends, so that it judges all their starts.
var Suite = harness.Suite{
	Name: string(reports.LevelScaleToZero),
	Checks: []harness.Check{
		{ID: reports.CheckScaleIdle, Run: harness.OnMain(idle)},
		{ID: reports.CheckScaleCold, Run: harness.OnMain(cold)},
		{ID: reports.CheckScaleOut, Run: harness.OnMain(out)},
		{ID: reports.CheckScaleRelease, Run: harness.OnMain(release)},
		{ID: reports.CheckScaleDrain, Run: harness.OnMain(drain)},
		{ID: reports.CheckScalePrewarm, Run: harness.OnMain(prewarm)},
		{ID: reports.CheckScaleAdmission, Run: admission},
		{ID: reports.CheckScaleActivationFailure, Run: activationFailure},
	},
}
