package devices

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
)

// maxNameLength leaves room for the prefixes of the objects that are named after a profile.
const maxNameLength = 40

// memoryTolerance is the part by which one product's memory varies with its driver, its ECC mode and its chip.
const memoryTolerance = 0.1

// cautions are products on which a vendor's usual image is known not to run.
var cautions = []struct {
	vendor  string
	product *regexp.Regexp
	why     string
}{
	{
		"nvidia",
		regexp.MustCompile(`\b([KMP]\d{1,4}m?|G?[PV]100[SDX]*|GTX (7|9|10)\d0|TITAN (V|Xp?))\b`),
		"CUDA 13 has no support for GPUs older than the T4",
	},
	{"ascend", regexp.MustCompile(`^(910(A|B|Pro\w+|Premium\w+)|310(B\d)?)$`), "vllm-ascend has no build for this chip"},
	{"ascend", regexp.MustCompile(`^(Ascend)?950`), "this chip has an image of its own, and the resource huawei.com/npu"},
	{"intel", regexp.MustCompile(`^HL 20\d`), "vllm-gaudi starts at Gaudi 2"},
}

// derive returns a profile for a product that has none, made from the nearest of the candidates.
func derive(candidates []*Profile, seen product) (*Profile, error) {
	base := nearest(candidates, seen.name)
	p := builtInProfile(base.Name) // a copy that shares nothing with base
	name := derivedName(p.Vendor, seen)
	p.handDown(name)
	p.Name, p.Title, p.DerivedFrom = name, seen.title(), base.Name
	match, err := seen.match()
	if err != nil {
		return nil, err
	}
	p.Match = match
	if seen.sharing != "" {
		p.Runtime.Spec.Accelerator.Sharing.Supported = true
	}
	p.imitate(seen)
	if err := validate(p, folder{name: name}); err != nil {
		return nil, fmt.Errorf("no profile can be derived for %s: %w", seen, err)
	}
	p.Warnings = p.warningsOfDerived(seen)
	return p, nil
}

// nearest prefers a profile that accepts the product's name, then the one whose own product starts most like it,
// and then the vendor's default. Products of a family start alike, as the 310P1 and the 310P3 do.
func nearest(candidates []*Profile, name string) *Profile {
	name = spaces.Replace(name)
	likeness := func(p *Profile) int {
		own, alike := spaces.Replace(p.Simulation.Hardware.Product), 0
		for alike < min(len(own), len(name)) && own[alike] == name[alike] {
			alike++
		}
		if p.Match.product(name) {
			alike = len(name) + 1
		}
		if p.Default {
			return 2*alike + 1
		}
		return 2 * alike
	}
	return slices.MaxFunc(candidates, func(a, b *Profile) int { return likeness(a) - likeness(b) })
}

var (
	notInAName = regexp.MustCompile(`[^a-z0-9]+`)
	// plainProduct is one that loses nothing but punctuation in a profile's name.
	plainProduct = regexp.MustCompile(`^[ -~]*$`)
)

// derivedName is a DNS label that no built-in profile has. That of a share ends with its kind.
func derivedName(vendor string, seen product) string {
	slug := func(text string) string {
		return strings.Trim(notInAName.ReplaceAllString(strings.ToLower(text), "-"), "-")
	}
	name := slug(vendor + " " + strings.TrimPrefix(slug(seen.name), vendor))
	var ending string
	if seen.sharing != "" {
		ending = "-" + slug(seen.sharing+" "+seen.size)
	}
	if slices.Contains(builtInNames(), name+ending) && seen.memoryMiB > 0 {
		name += fmt.Sprintf("-%dgb", seen.memoryGiB())
	}
	taken := name+ending == vendor || slices.Contains(builtInNames(), name+ending)
	if taken || len(name+ending) > maxNameLength || !plainProduct.MatchString(seen.name) {
		ending = fmt.Sprintf("-%.3x%.20s", sha256.Sum256([]byte(seen.title())), ending)
		name = name[:min(len(name), maxNameLength-len(ending))]
	}
	return slug(name + ending)
}

// imitate makes the simulation one of the product. It drops the simulation where the stub cannot show the product.
func (p *Profile) imitate(seen product) {
	s := p.Simulation
	if p.Match.product(s.Hardware.WrongProduct) {
		s.Hardware.WrongProduct = s.Hardware.Product
	}
	if p.Match.product(s.Hardware.WrongProduct) {
		s.Hardware.WrongProduct = "Other"
	}
	s.Hardware.Product = seen.name
	if seen.memoryMiB > 0 {
		s.Hardware.MemoryMiB = seen.memoryMiB
	}
	label := strings.ReplaceAll(seen.name, " ", "-")
	s.Labels[p.NodeLabels.Product] = label
	delete(s.Labels, p.NodeLabels.Memory)

	var m mistakes
	m.simulation(p)
	if len(m.all) > 0 || seen.sharing != "" || len(validation.IsValidLabelValue(label)) > 0 {
		p.Simulation = nil
	}
}

func (p *Profile) warningsOfDerived(seen product) []string {
	image := p.Runtime.Spec.Container.Image
	warnings := []string{fmt.Sprintf("no built-in profile is for %s, so %s was derived from %s, with its image %s",
		seen, p.Name, p.DerivedFrom, image)}
	for _, caution := range cautions {
		if caution.vendor == p.Vendor && caution.product.MatchString(spaces.Replace(seen.name)) {
			warnings = append(warnings, fmt.Sprintf("%s is unlikely to run on %q: %s; write a profile with `extends: %s`, "+
				"and another image in its %s", image, seen.name, caution.why, p.DerivedFrom, runtimeFile))
		}
	}
	if seen.sharing != "" {
		warnings = append(warnings, fmt.Sprintf("the devices are shares (%s), whose counters prove nothing, "+
			"so this run cannot claim hardware; for that, turn the sharing off", seen.sharing))
	}
	return warnings
}
