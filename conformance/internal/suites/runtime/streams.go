package runtime

import (
	"context"
	"fmt"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/suites/faults"
	"github.com/assay-project/assay/reports"
)

// Streams checks that the engine can stream its answer to the end.
var Streams = harness.Check{
	ID:      reports.CheckRuntimeStreams,
	Level:   reports.LevelRuntime,
	Summary: "The engine gives real output as a complete stream",
	Uses:    harness.UsesEngine,
	Faults: []harness.Fault{
		faults.GarbageOutput,
		harness.StubFault("cut-stream", "Streams stop midway", "the stream was cut"),
		faults.AbortedStream,
	},
	Run: streams,
}

func streams(ctx context.Context, t *harness.T) (string, error) {
	engine, err := t.Engine(ctx)
	if err != nil {
		return "", err
	}
	record, err := engine.Answer(ctx, harness.AsStream)
	return fmt.Sprintf("the engine streamed %.60q in %d chunks, then %q and [DONE]",
		record.Content, record.Chunks, record.FinishReason), err
}
