package devices

import (
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/assay-project/assay/devices/inventory"
)

var spaces = strings.NewReplacer("-", " ", "_", " ")

// product reports whether a name is the profile's product. A tool writes "NVIDIA A10" where a node label has
// "NVIDIA-A10", so "-", "_" and a space are one character, in the name and in the pattern.
func (m Match) product(name string) bool {
	return m.Product.MatchString(name) || withSpaces(m.Product).MatchString(spaces.Replace(name))
}

// withSpaces returns the pattern with a space for each "-" and "_" that stands for itself, unlike the one in [0-9].
func withSpaces(pattern *regexp.Regexp) *regexp.Regexp {
	tree, err := syntax.Parse(pattern.String(), syntax.Perl)
	if err != nil {
		return pattern
	}
	replaceLiterals(tree)
	rewritten, err := regexp.Compile(tree.String())
	if err != nil {
		return pattern
	}
	return rewritten
}

func replaceLiterals(tree *syntax.Regexp) {
	if tree.Op == syntax.OpLiteral {
		tree.Rune = []rune(spaces.Replace(string(tree.Rune)))
	}
	for _, branch := range tree.Sub {
		replaceLiterals(branch)
	}
}

// sameDevices reports whether both accept the same output of a vendor's tool.
func (m Match) sameDevices(other Match) bool {
	return m.Product.String() == other.Product.String() && m.MinMemoryMiB == other.MinMemoryMiB &&
		m.MaxMemoryMiB == other.MaxMemoryMiB
}

// MatchesNode reports whether the node advertises the profile's resource, and no label says that it is another
// product. Product labels are optional, so a node without them matches several profiles.
// Under DRA a node advertises nothing, so only its labels count; see PublishedOn.
func (p *Profile) MatchesNode(node *corev1.Node) bool {
	return p.matchesLabels(node) && (p.Allocation() == AllocationDRA || p.advertisedBy(node))
}

func (p *Profile) matchesLabels(node *corev1.Node) bool {
	if !p.acceptsOn(node, node.Labels[p.NodeLabels.Product]) {
		return false
	}
	for key, pattern := range p.Match.Labels {
		if !pattern.MatchString(node.Labels[key]) {
			return false
		}
	}
	return true
}

// acceptsOn reports whether a node's devices of that name, which may be unknown, can be the profile's.
func (p *Profile) acceptsOn(node *corev1.Node, name string) bool {
	seen := p.productOn(node, name)
	if seen.sharing != "" && p.standsForWhole() {
		return false
	}
	return name == "" || p.Match.product(name) || p.Match.product(seen.name)
}

// standsForWhole reports whether a reader takes the profile's name for that of a whole product. What a name of the
// user's own stands for is the user's affair.
func (p *Profile) standsForWhole() bool {
	return slices.Contains(builtInNames(), p.Name) || p.DerivedFrom != "" && p.Match.Sharing == ""
}

func (p *Profile) errShare(holder, sharing string) error {
	return fmt.Errorf("wrong device: the profile %s is for whole devices, but %s only a share (%s); "+
		"turn the sharing off, or use -device=%s to get a profile for the share", p.Name, holder, sharing, p.Vendor)
}

func (p *Profile) advertisedBy(node *corev1.Node) bool {
	capacity, allocatable := node.Status.Capacity[p.Resource()], node.Status.Allocatable[p.Resource()]
	return !capacity.IsZero() || !allocatable.IsZero()
}

// CheckInventory returns nil if the tool sees a usable device of the profile's product, and no device of another
// product, since the engine might be running on that one.
func (p *Profile) CheckInventory(seen inventory.Inventory) error {
	if len(seen.Devices) == 0 {
		return fmt.Errorf("expected the vendor's tool to see a device of the profile %s, but it sees none", p.Name)
	}
	if err := p.checkProducts(seen); err != nil {
		return err
	}
	if !slices.ContainsFunc(seen.Devices, inventory.Device.Usable) {
		return fmt.Errorf("expected a healthy device, but the health of device %s is %q",
			seen.Devices[0].ID, seen.Devices[0].Health)
	}
	return nil
}

func (p *Profile) checkProducts(seen inventory.Inventory) error {
	for _, device := range seen.Devices {
		if sharing := p.Tool.SharingOf(device); sharing != "" && p.standsForWhole() {
			return p.errShare("device "+device.ID+" is", sharing)
		}
		if err := p.Match.check(device); err != nil {
			return fmt.Errorf("wrong device: the profile %s %w", p.Name, err)
		}
		if p.namesake == nil {
			continue
		}
		if err := p.namesake.check(device); err != nil {
			return fmt.Errorf("wrong device: the built-in profile %s %w; give yours a name of its own", p.Name, err)
		}
	}
	return nil
}

// check returns nil if the device is of the product. Its error completes a sentence about a profile.
func (m Match) check(device inventory.Device) error {
	switch {
	case !m.product(device.Product):
		return fmt.Errorf("expects a product that matches `%s`, but device %s is %q",
			m.Product, device.ID, device.Product)
	case device.MemoryMiB < m.MinMemoryMiB:
		return fmt.Errorf("expects at least %d MiB, but device %s (%s) shows %d",
			m.MinMemoryMiB, device.ID, device.Product, device.MemoryMiB)
	case m.MaxMemoryMiB > 0 && (device.MemoryMiB > m.MaxMemoryMiB || device.MemoryMiB == 0):
		return fmt.Errorf("expects from 1 to %d MiB, but device %s (%s) shows %d",
			m.MaxMemoryMiB, device.ID, device.Product, device.MemoryMiB)
	}
	return nil
}
