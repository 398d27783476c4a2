package engines

import (
	"bytes"
	_ "embed"

	"github.com/assay-project/assay/conformance/internal/harness/accuracy"
)

// modelReference was recorded by `assay reference` from VLLM, with --dtype=float32.
//
//go:embed reference.json
var modelReference []byte

// Reference is what Model answers at full precision.
func Reference() (*accuracy.Reference, error) {
	return accuracy.Decode(bytes.NewReader(modelReference))
}
