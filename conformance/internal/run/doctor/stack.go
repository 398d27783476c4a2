package doctor

import (
	"cmp"
	"context"
	"strings"

	"github.com/assay-project/assay/conformance/internal/prose"
)

func baseAPI(_ context.Context, needs Needs) (Verdict, string) {
	notes, err := needs.Stack.Accepts(needs.Spec)
	switch {
	case err != nil:
		return Problem, prose.Clauses(err.Error())
	// The notes are about downloads and drivers, and a simulation has neither.
	case len(notes) > 0 && !needs.Simulated:
		return Warning, "the operator is sent only the base API: " + strings.Join(notes, "; ")
	}
	return OK, "the operator is sent none of Assay's own fields"
}

// controlPlane finds what any stack but Assay's own lacks. A run installs none of it.
func controlPlane(ctx context.Context, needs Needs) (Verdict, string) {
	var lacking []string
	for _, name := range needs.Stack.CRDs {
		present, err := needs.Cluster.HasCRD(ctx, name)
		if err != nil {
			return unreadable(err)
		}
		if !present {
			lacking = append(lacking, "the CRD "+name+" is missing")
		}
	}
	for _, component := range needs.Stack.ControlPlane {
		if err := component.Ready(ctx, needs.Cluster); err != nil {
			lacking = append(lacking, err.Error())
		}
	}
	if len(lacking) > 0 {
		return Problem, strings.Join(lacking, "; ") + "; " + cmp.Or(needs.Stack.Install, "install the stack")
	}
	return OK, needs.Stack.Name + " is ready"
}
