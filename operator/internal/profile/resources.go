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

		if request == nil && limit == nil && b.def.IsZero() && quota.Exact(b.name) {
			// Nothing is written, so an LLMService would get its own default of one device.
			if countsDevices && b.name == j.Accelerator {
				if err := b.check(&value{resource.MustParse("1"), "the default of " + t.field(short, "accelerators")}); err != nil {
					return err
				}
			}
			continue
		}
		fullRequest, fullLimit, err := b.complete(request, limit)
		if err != nil {
			return err
		}
		if request == nil {
			within(t.container, "resources", requests)[string(b.name)] = fullRequest.String()
			put(&added.Requests, b.name, fullRequest.String())
		}
		if limit == nil {
			within(t.container, "resources", limits)[string(b.name)] = fullLimit.String()
			put(&added.Limits, b.name, fullLimit.String())
		}
	}
	j.warnOfUnlisted(t, v)
	return nil
}

// deviceResources are those that an LLMService's count of accelerators stands for: its runtime's resource if the profile
// lists it; else the profile's accelerators; else, if it marks none as such, its extended resources.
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
	for _, name := range sortedKeys(asked) {
		if quota.Extended(name) && !slices.ContainsFunc(j.bounds, func(b bound) bool { return b.name == name }) {
			j.warn("%s asks for %s, which the profile does not list; it is kept, without bounds", t.containerPath, name)
		}
	}
}
