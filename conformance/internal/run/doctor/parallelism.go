package doctor

import (
	"context"
	"fmt"
	"strings"
)

// The built-in profiles' model has 14 attention heads and 2 key-value heads. vLLM gives each device a whole number of
// both, or copies the key-value heads evenly, and finds out only once it has been pulled and given its devices.
const (
	builtInModel       = "Qwen/Qwen2.5-0.5B-Instruct"
	builtInModelSplits = 2
)

func tensorParallelism(_ context.Context, needs Needs) (Verdict, string) {
	m := needs.Spec
	size := m.TensorParallelism()
	if !strings.EqualFold(m.ModelPath(), builtInModel) || size <= builtInModelSplits {
		return OK, fmt.Sprintf("each replica gets %d devices", m.Accelerators())
	}
	detail := fmt.Sprintf("vLLM can split the attention heads of %s over %d devices, but not over %d; extend the "+
		"profile with a model whose heads divide by %[3]d, or with --pipeline-parallel-size in runtime.argsOverride",
		builtInModel, builtInModelSplits, size)
	if needs.Simulated {
		return Warning, "on hardware, " + detail
	}
	return Problem, detail
}
