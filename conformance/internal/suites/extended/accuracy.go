package extended

import (
	"context"
	"errors"
	"fmt"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/harness/accuracy"
	"github.com/assay-project/assay/conformance/internal/probe"
	"github.com/assay-project/assay/reports"
)

// Accuracy checks that the engine computes what a trusted one does, and not only something that reads well.
var Accuracy = harness.Check{
	ID:    "extended.accuracy",
	Level: reports.LevelRuntime,
	Summary: "For a fixed set of prompts, the engine's probabilities of the next token are within the tolerances of a " +
		"trusted engine's",
	Uses: harness.UsesEngine,
	Faults: []harness.Fault{
		harness.StubFault("skewed-logprobs", "The engine gives the same tokens with other probabilities",
			"the mean distance"),
	},
	Run: compareWithReference,
}

func compareWithReference(ctx context.Context, t *harness.T) (string, error) {
	reference := t.Reference
	if reference == nil {
		return "", harness.Skip("there is no reference; record one with `assay reference`, and name it with -reference")
	}
	t.Keep(reference.Encode(), "accuracy", "reference.json")
	engine, err := t.Engine(ctx)
	if err != nil {
		return "", harness.Unobserved(err)
	}

	t.Waiting(ctx, "the engine to answer the reference's prompts")
	answers, err := accuracy.Record(ctx, engine.Client, engine.Name, engine.Limit)
	if errors.Is(err, probe.ErrNoLogprobs) {
		return "", harness.Unobserved(err)
	}
	if err != nil {
		return "", fmt.Errorf("%s: %w", engine.Via, err)
	}
	comparison := accuracy.Compare(reference.Answers, answers)
	t.KeepJSON(answers, "accuracy", "answers.json")
	t.KeepJSON(comparison, "accuracy", "comparison.json")

	source := fmt.Sprintf("the reference is %.200q, recorded from %.60q (%.19s)",
		reference.Model, reference.Engine, reference.Digest())
	if err := comparison.Err(); err != nil {
		return "", fmt.Errorf("%w; %s; check the weights, their precision, and the engine's kernels", err, source)
	}
	return fmt.Sprintf("%s; %s", comparison, source), nil
}
