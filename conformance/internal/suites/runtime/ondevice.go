package runtime

import (
	"context"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/suites/faults"
	"github.com/assay-project/assay/reports"
)

// OnDevice checks, by the device's own counters, that the engine computes there and not on the CPU.
var OnDevice = harness.Check{
	ID:    reports.CheckRuntimeOnDevice,
	Level: reports.LevelRuntime,
	Summary: "Each of the engine's devices has at least 256 MiB more memory in use than in the idle reading. " +
		"Each shows load during a long stream. " +
		"At an endpoint, and on a device with no counter of memory, there is no load before the stream, and load " +
		"in most readings during it",
	Uses:   harness.UsesEngine | harness.UsesIdleReading,
	Faults: []harness.Fault{faults.IdleDevice, faults.OneDevice},
	Run:    onDevice,
}

func onDevice(ctx context.Context, t *harness.T) (string, error) {
	engine, err := t.Engine(ctx)
	if err != nil {
		return "", harness.Unobserved(err)
	}
	return engine.CheckOnDevice(ctx)
}
