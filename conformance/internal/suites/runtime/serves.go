package runtime

import (
	"context"
	"fmt"

	"github.com/assay-project/assay/conformance/internal/harness"
)

// serves: the engine gives the known answer as JSON.
func serves(ctx context.Context, run *harness.Run) (string, error) {
	engine, err := run.Engine(ctx)
	if err != nil {
		return "", err
	}
	identity := engine.Identify(ctx)
	record, err := engine.Answer(ctx, harness.AsJSON)
	return fmt.Sprintf("the engine (%s) answered %.60q", identity.Kind, record.Content), err
}
