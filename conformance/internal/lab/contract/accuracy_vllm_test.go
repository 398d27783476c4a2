//go:build vllm

package contract

import (
	"fmt"
	"testing"

	"github.com/assay-project/assay/conformance/internal/lab/engines"
	"github.com/assay-project/assay/internal/hub"
	"github.com/assay-project/assay/reports"
)

// This test logs the figures of docs/validate/accuracy.md.
func TestHonestSetUpsAgreeWithVLLMAndPerturbedOnesDoNot(t *testing.T) {
	for _, precision := range []string{"float32", "float16", "bfloat16"} {
		t.Run("vllm "+precision, func(t *testing.T) {
			p := vllm(t)
			children, cache := prewarmed(t, p, hub.HuggingFace)
			p.start(t, children, cache, "--enforce-eager", "--dtype="+precision, "--served-model-name="+engines.Model.ID).
				wantAccuracy(t, reports.StatusPassed)
		})
	}
	for _, honest := range []struct {
		precision string
		flags     []string
	}{
		{"F32", nil},
		{"Q8_0", nil},
		{"Q8_0", []string{"--parallel", "1"}},
		{"Q8_0", []string{"--cache-type-k", "q8_0", "--cache-type-v", "q8_0", "--flash-attn", "on"}},
	} {
		t.Run(fmt.Sprint("llama.cpp ", honest), func(t *testing.T) {
			weights{precision: honest.precision}.serve(t, honest.flags...).wantAccuracy(t, reports.StatusPassed)
		})
	}
	for _, noise := range []float64{0.02, 0.03, 0.05} {
		for seed := 1; seed <= 3; seed++ {
			t.Run(fmt.Sprint("noise ", noise, " seed ", seed), func(t *testing.T) {
				weights{"Q8_0", noise, seed}.serve(t).wantAccuracy(t, reports.StatusFailed)
			})
		}
	}
}
