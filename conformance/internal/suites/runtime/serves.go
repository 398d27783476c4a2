package runtime

import (
	"context"
	"fmt"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/suites/faults"
	"github.com/assay-project/assay/reports"
)

// Serves checks that the engine knows the answer, and records what the engine says that it is.
var Serves = harness.Check{
	ID:      reports.CheckRuntimeServes,
	Level:   reports.LevelRuntime,
	Summary: "The engine, in a plain pod or at `-endpoint`, gives real output as JSON",
	Uses:    harness.UsesEngine,
	Faults:  []harness.Fault{faults.GarbageOutput},
	Run:     serves,
}

func serves(ctx context.Context, t *harness.T) (string, error) {
	engine, err := t.Engine(ctx)
	if err != nil {
		return "", err
	}
	identity, err := engine.Identify(ctx)
	if err != nil {
		return "", err
	}
	record, err := engine.Answer(ctx, harness.AsJSON)
	return fmt.Sprintf("the engine (%s) answered %.60q", identity.Kind, record.Content), err
}
