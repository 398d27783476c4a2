package probe_test

import (
	"testing"

	"github.com/assay-project/assay/conformance/internal/probe"
	"github.com/assay-project/assay/internal/llamatest"
)

func TestRealEngineWithRandomWeightsPassesTheProtocolAndFailsTheKnownAnswer(t *testing.T) {
	client := probe.Client{BaseURL: llamatest.Start(t)}
	if e := client.Engine(t.Context()); e.Kind != probe.Real || e.Name != "llamacpp" || e.Models[0].ID != llamatest.Model {
		t.Errorf("engine = %+v, want the real llamacpp", e)
	}
	for _, stream := range []bool{false, true} {
		record := client.Chat(t.Context(), probe.Request{
			Model: llamatest.Model, Prompt: question, MaxTokens: 24, IgnoreEOS: true, Stream: stream,
		})
		if err := record.Complete(); err != nil || record.FinishReason != "length" {
			t.Errorf("stream=%v: finish reason %q, error %v", stream, record.FinishReason, err)
		}
		if stream && record.Chunks != 24 {
			t.Errorf("%d chunks, want one for each of 24 tokens", record.Chunks)
		}
		wantError(t, record.KnownAnswer([]string{"Paris"}), "wrong answer")
	}
}
