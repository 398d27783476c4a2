package runtime

import (
	"context"
	"fmt"

	"github.com/assay-project/assay/conformance/internal/harness"
)

// streams: the engine gives the known answer as a complete stream.
func streams(ctx context.Context, run *harness.Run) (string, error) {
	engine, err := run.Engine(ctx)
	if err != nil {
		return "", err
	}
	record, err := engine.Answer(ctx, harness.AsStream)
	return fmt.Sprintf("the engine streamed %.60q in %d chunks, then %q and [DONE]", record.Content, record.Chunks, record.FinishReason), err
}
