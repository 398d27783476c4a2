// Package suites lists the built-in checks. Each has a file of its own in the package of its level.
package suites

import (
	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/stack/noctaya/checks"
	"github.com/assay-project/assay/conformance/internal/suites/extended"
	"github.com/assay-project/assay/conformance/internal/suites/integrated"
	"github.com/assay-project/assay/conformance/internal/suites/rendering"
	"github.com/assay-project/assay/conformance/internal/suites/runtime"
	"github.com/assay-project/assay/conformance/internal/suites/scaletozero"
)

// All lists the checks in the order in which they start. Within a level, a check waits only for the earlier ones
// that use what it uses.
var All = []harness.Check{
	rendering.Workload,
	rendering.Resources,
	rendering.Mounts,
	rendering.Probes,

	runtime.Inventory,
	runtime.Serves,
	runtime.Streams,
	runtime.OnDevice,
	// Accuracy is no part of the level, but uses its engine.
	extended.Accuracy,

	integrated.Allocation,
	integrated.Isolation,
	integrated.Inference,
	integrated.OnDevice,

	// The first three need one replica's devices, so the next two can run beside them.
	scaletozero.Idle,
	scaletozero.Cold,
	scaletozero.Drain,
	scaletozero.ActivationFailure,
	scaletozero.Admission,
	scaletozero.Out,
	// Release follows Out, so that it judges the devices of every replica.
	scaletozero.Release,
	// Prewarm is last, so that it judges what all the starts did to the cache.
	scaletozero.Prewarm,

	extended.StrayPaths,
	extended.ColdStreamError,
	checks.Authentication,
	checks.GatewayRestart,
	checks.Router,
	extended.OperatorRestart,
	extended.KEDARestart,
	extended.BackendKilled,
	checks.BadBackend,
	extended.NodeDrain,
	extended.PromptRelease,
	extended.CancelledStart,
	checks.OfflineWake,
	checks.Yield,
	checks.HardwareProfile,
}
