// Package integrated checks the operator, the device plugin, the gateway and the engine together.
package integrated

import (
	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/reports"
)

// Suite is the integrated level.
var Suite = harness.Suite{
	Name: string(reports.LevelIntegrated),
	Checks: []harness.Check{
		{ID: reports.CheckIntegratedAllocation, Run: allocation},
		{ID: reports.CheckIntegratedInference, Run: inference},
	},
}
