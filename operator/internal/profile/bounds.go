package profile

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	hardwarev1 "github.com/assay-project/assay/operator/api/hardware/v1"
	"github.com/assay-project/assay/operator/internal/quota"
)

// bound is one identifier of a profile. A nil max is no bound.
type bound struct {
	name        corev1.ResourceName
	accelerator bool
	min, def    resource.Quantity
	max         *resource.Quantity
}

// boundsOf repeats the rules of Assay's CRD, since a cluster may have Open Data Hub's instead.
func boundsOf(p *hardwarev1.HardwareProfile) ([]bound, error) {
	var bounds []bound
	for _, id := range p.Spec.Identifiers {
		b, err := parseBound(id)
		if err == nil && slices.ContainsFunc(bounds, func(other bound) bool { return other.name == b.name }) {
			err = errors.New("it is listed twice")
		}
		if err != nil {
			return nil, fmt.Errorf("the profile's %s is not valid (%w); ask its administrator to fix it",
				id.Identifier, err)
		}
		bounds = append(bounds, b)
	}
	return bounds, nil
}

func parseBound(id hardwarev1.Identifier) (bound, error) {
	b := bound{name: corev1.ResourceName(id.Identifier), accelerator: id.ResourceType == hardwarev1.ResourceAccelerator}
	var minErr, defErr, maxErr error
	b.min, minErr = parseQuantity(id.MinCount.String())
	b.def, defErr = parseQuantity(id.DefaultCount.String())
	if id.MaxCount != nil {
		b.max = &resource.Quantity{}
		*b.max, maxErr = parseQuantity(id.MaxCount.String())
	}
	if err := errors.Join(minErr, defErr, maxErr); err != nil {
		return b, err
	}
	if b.min.Sign() < 0 {
		return b, errors.New("minCount is negative")
	}
	return b, b.check(&value{Quantity: b.def, field: "defaultCount"})
}

// hugeExponent matches what would take the quantity parser minutes.
var hugeExponent = regexp.MustCompile(`[eE][-+]?[0-9]{3}`)

func parseQuantity(text string) (resource.Quantity, error) {
	if len(text) <= 64 && !hugeExponent.MatchString(text) {
		if q, err := resource.ParseQuantity(text); err == nil {
			return q, nil
		}
	}
	return resource.Quantity{}, fmt.Errorf("%.64q is not a quantity such as 2, 500m or 8Gi", text)
}

// check passes a nil value.
func (b bound) check(v *value) error {
	switch {
	case v == nil:
		return nil
	case v.Cmp(b.min) < 0 || (b.max != nil && v.Cmp(*b.max) > 0):
		return fmt.Errorf("%s is %s; the allowed range for %s is %s", v.field, &v.Quantity, b.name, b)
	case quota.Extended(b.name) && !quota.Whole(v.Quantity):
		return fmt.Errorf("%s is %s; %s comes in whole devices, %s", v.field, &v.Quantity, b.name, b)
	}
	return nil
}

func (b bound) String() string {
	if b.max == nil {
		return b.min.String() + " or more"
	}
	return b.min.String() + " to " + b.max.String()
}

// complete checks the user's request and limit, either of which may be nil, and returns the pair to run with.
func (b bound) complete(request, limit *value) (resource.Quantity, resource.Quantity, error) {
	exact := quota.Exact(b.name)
	switch err := cmp.Or(b.check(request), b.check(limit)); {
	case err != nil:
		return b.def, b.def, err
	case request == nil && limit == nil:
		return b.def, b.def, nil
	case request == nil && (exact || limit.Cmp(b.def) < 0):
		return limit.Quantity, limit.Quantity, nil
	case request == nil:
		return b.def, limit.Quantity, nil
	case limit == nil && (exact || request.Cmp(b.def) > 0):
		return request.Quantity, request.Quantity, nil
	case limit == nil:
		return request.Quantity, b.def, nil
	case exact && !request.Equal(limit.Quantity):
		return b.def, b.def, fmt.Errorf("%s is %s but %s is %s; make them equal, in the range %s",
			request.field, &request.Quantity, limit.field, &limit.Quantity, b)
	case request.Cmp(limit.Quantity) > 0:
		return b.def, b.def,
			fmt.Errorf("%s is %s, above %s, which is %s; keep the request at or below the limit, in the range %s",
				request.field, &request.Quantity, limit.field, &limit.Quantity, b)
	}
	return request.Quantity, limit.Quantity, nil
}
