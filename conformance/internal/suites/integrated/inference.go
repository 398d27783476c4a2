package integrated

import (
	"context"
	"fmt"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/suites/faults"
	"github.com/assay-project/assay/reports"
)

// Inference checks that a client gets its answer from a backend that runs.
var Inference = harness.Check{
	ID:      reports.CheckIntegratedInference,
	Level:   reports.LevelIntegrated,
	Summary: "Real output comes through the gateway, as JSON and as a complete stream",
	Uses:    harness.UsesMainService,
	Faults:  []harness.Fault{faults.GarbageOutput, faults.AbortedStream},
	Run:     harness.OnMain(inference),
}

func inference(ctx context.Context, t *harness.T, service *harness.Service) (string, error) {
	record, err := service.Wake(ctx, harness.AsJSON)
	if err != nil {
		return "", err
	}
	if _, err := service.Wake(ctx, harness.AsStream); err != nil {
		return "", err
	}
	// The backend must say what it is too: the runtime level's pod cannot vouch for it.
	ready, stop, err := service.Warm(ctx)
	if err != nil {
		return "", err
	}
	defer stop()
	if _, err := service.Replica(&ready[0]).Identify(ctx); err != nil {
		return "", err
	}
	service.NoteTrigger(ctx)
	service.KeepState(ctx)
	return fmt.Sprintf("the gateway gave %.60q, as JSON and as a complete stream", record.Content), nil
}
