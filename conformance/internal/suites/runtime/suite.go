// Package runtime checks the engine on the device, without an operator: in a plain pod, or at the user's endpoint.
package runtime

import (
	"context"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/reports"
)

// Suite is the runtime level.
var Suite = harness.Suite{
	Name: string(reports.LevelRuntime),
	Checks: []harness.Check{
		{ID: reports.CheckRuntimeInventory, Run: takeInventory},
		{ID: reports.CheckRuntimeServes, Run: serves},
		{ID: reports.CheckRuntimeStreams, Run: streams},
	},
	Release: func(ctx context.Context, run *harness.Run) error { return run.ReleaseEngine(ctx) },
}
