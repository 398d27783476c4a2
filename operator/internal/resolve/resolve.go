// Package resolve finds the InferenceRuntime that a service asks for.
package resolve

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/operator/api/v1alpha1"
)

// The ways in which a choice can fail to name one runtime.
var (
	ErrNotFound  = errors.New("no InferenceRuntime")
	ErrAmbiguous = errors.New("several InferenceRuntimes")
)

// Runtime returns the runtime of that name, or the one with the highest priority from the first vendor that has any.
func Runtime(
	ctx context.Context, reader client.Reader, choice v1alpha1.RuntimeChoice,
) (*v1alpha1.InferenceRuntime, error) {
	if choice.Selector == nil {
		rt := &v1alpha1.InferenceRuntime{}
		err := reader.Get(ctx, client.ObjectKey{Name: choice.Name}, rt)
		if apierrors.IsNotFound(err) {
			return nil, fmt.Errorf("%w is named %q; create it or change runtime.name", ErrNotFound, choice.Name)
		}
		return rt, err
	}

	var all v1alpha1.InferenceRuntimeList
	if err := reader.List(ctx, &all); err != nil {
		return nil, err
	}
	for _, vendor := range choice.Selector.Vendor {
		var best *v1alpha1.InferenceRuntime
		var tied []string
		for i := range all.Items {
			switch rt := &all.Items[i]; {
			case !strings.EqualFold(rt.Spec.Vendor, vendor):
			case best == nil || rt.Spec.Priority > best.Spec.Priority:
				best, tied = rt, []string{rt.Name}
			case rt.Spec.Priority == best.Spec.Priority:
				tied = append(tied, rt.Name)
			}
		}
		if len(tied) > 1 {
			slices.Sort(tied)
			return nil, fmt.Errorf("%w of vendor %s share priority %d (%s); raise one or set runtime.name",
				ErrAmbiguous, vendor, best.Spec.Priority, strings.Join(tied, ", "))
		}
		if best != nil {
			return best, nil
		}
	}
	return nil, fmt.Errorf("%w has vendor %s; create one or change runtime.selector",
		ErrNotFound, strings.Join(choice.Selector.Vendor, " or "))
}
