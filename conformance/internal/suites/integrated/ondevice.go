package integrated

import (
	"context"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/suites/faults"
	"github.com/assay-project/assay/reports"
)

// OnDevice checks that the backend computes on the device too. The stack made its pod, so the runtime level's
// plain pod cannot vouch for it.
var OnDevice = harness.Check{
	ID:      reports.CheckIntegratedOnDevice,
	Level:   reports.LevelIntegrated,
	Summary: "The stack's backend shows work on its devices, as in `runtime.on-device`",
	Uses:    harness.UsesMainService | harness.UsesIdleReading,
	Faults:  []harness.Fault{faults.BackendOnCPU, faults.IdleDevice, faults.OneDevice},
	Run:     harness.OnMain(onDevice),
}

func onDevice(ctx context.Context, _ *harness.T, service *harness.Service) (string, error) {
	if _, err := service.ReadIdle(ctx); err != nil {
		return "", err
	}
	ready, stop, err := service.Warm(ctx)
	if err != nil {
		return "", harness.Unobserved(err)
	}
	defer stop()
	return service.Replica(&ready[0]).CheckOnDevice(ctx)
}
