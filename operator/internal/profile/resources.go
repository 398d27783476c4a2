package profile

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/assay-project/assay/operator/internal/quota"
)

func (j *injection) fillResources(t *target, v values, added *targetRecord) error {
	devices := j.deviceResources()
	for _, b := range j.bounds {
		request, limit := t.find(v, requests, b.name), t.find(v, limits, b.name)
		countsDevices := t.shortFields && slices.Contains(devices, b.name)

		// A short field counts as the user's value, and is checked even if the maps hold one too.
		var shortValue *value
		switch {
		case countsDevices:
			shortValue = t.find(v, short, "accelerators")
		case b.name == corev1.ResourceCPU || b.name == corev1.ResourceMemory:
			shortValue = t.find(v, short, b.name)
		}
		if err := b.check(shortValue); err != nil {
			return err
		}
		request = cmp.Or(request, shortValue)
		if b.name != corev1.ResourceCPU {
			limit = cmp.Or(limit, shortValue)
		}

		// Whatever the target lacks is written into it, even if it would inherit the same.
		lacksRequest, lacksLimit := request == nil, limit == nil
		request = cmp.Or(request, t.inherited.requests[b.name])
		limit = cmp.Or(limit, t.inherited.limits[b.name])
		j.warnOfCopy(t, limit, request)
		count, err := t.multiNode.count(b, devices)
		if err != nil {
			return err
		}
		if request == nil && limit == nil {
			limit = count
		}

		if request == nil && limit == nil && b.def.IsZero() && quota.Exact(b.name) {
			// Nothing is written, so an LLMService would get its own default of one device.
			if countsDevices && b.name == j.Accelerator {
				one := &value{Quantity: resource.MustParse("1"), field: "the default of " + t.field(short, "accelerators")}
				if err := b.check(one); err != nil {
					return err
				}
			}
			continue
		}
		fullRequest, fullLimit, err := b.complete(request, limit)
		if err != nil {
			return err
		}
		if lacksRequest {
			within(t.container, "resources", requests)[string(b.name)] = fullRequest.String()
			put(&added.Requests, b.name, fullRequest.String())
		}
		if lacksLimit {
			within(t.container, "resources", limits)[string(b.name)] = fullLimit.String()
			put(&added.Limits, b.name, fullLimit.String())
		}
	}
	j.warnOfUnlisted(t, v)
	return nil
}

// checkMaximums has no minimums: they describe the model's pod, and a transformer needs no accelerator.
func (j *injection) checkMaximums(t *target) error {
	v, err := t.read()
	if err != nil {
		return err
	}
	for _, b := range j.bounds {
		b.min = resource.Quantity{}
		if err := cmp.Or(b.check(t.find(v, requests, b.name)), b.check(t.find(v, limits, b.name))); err != nil {
			return err
		}
	}
	j.warnOfUnlisted(t, v)
	return nil
}

// deviceResources are those that an LLMService's count of accelerators stands for: its runtime's resource if the
// profile lists it; else the profile's accelerators; else, if it marks none as such, its extended resources.
func (j *injection) deviceResources() []corev1.ResourceName {
	var marked, extended []corev1.ResourceName
	for _, b := range j.bounds {
		switch {
		case b.name == j.Accelerator:
			return []corev1.ResourceName{b.name}
		case b.accelerator:
			marked = append(marked, b.name)
		case quota.Extended(b.name):
			extended = append(extended, b.name)
		}
	}
	if marked != nil {
		return marked
	}
	return extended
}

func (j *injection) warnOfUnlisted(t *target, v values) {
	asked := map[corev1.ResourceName]bool{j.Accelerator: true}
	for _, list := range v.Resources {
		for name := range list {
			asked[name] = true
		}
	}
	for name := range t.inherited.limits {
		asked[name] = true
	}
	where := cmp.Or(t.containerPath, t.name)
	for _, name := range sortedKeys(asked) {
		if quota.Extended(name) && !slices.ContainsFunc(j.bounds, func(b bound) bool { return b.name == name }) {
			j.warn("%s asks for %s, which the profile does not list; it is kept, without bounds", where, name)
		}
	}
}
