package doctor

import (
	"context"
	"strings"

	"github.com/assay-project/assay/conformance/internal/prose"
)

func baseAPI(_ context.Context, needs Needs) (Verdict, string) {
	base, err := needs.Manifests.InBaseAPI()
	switch {
	case err != nil:
		return Problem, prose.Clauses(err.Error())
	// The notes are about downloads and drivers, and a simulation has neither.
	case len(base.Notes) > 0 && !needs.Simulated:
		return Warning, "the operator is sent only the base API: " + strings.Join(base.Notes, "; ")
	}
	return OK, "the operator is sent none of Assay's own fields"
}
