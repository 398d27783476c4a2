package devices

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/assay-project/assay/devices/inventory"
)

// Select returns the profile that device names: a built-in profile or a vendor, in any letter case, or a folder.
// A built-in name wins over a folder, which "./" then selects.
//
// A vendor with no nodes gives its default profile. With nodes it gives the one built-in profile that matches them,
// or, if none does, one that is derived for the product in their labels. Several of either is an error.
func Select(device string, nodes []corev1.Node) (*Profile, error) {
	return selectBy(device, func(ofVendor []*Profile) (*Profile, error) {
		if len(nodes) == 0 {
			return defaultOf(ofVendor), nil
		}
		labeled := func(p *Profile, node *corev1.Node) []string {
			if !p.advertisedBy(node) {
				return nil
			}
			return []string{node.Labels[p.NodeLabels.Product]}
		}
		return cluster{
			nodes: nodes, has: (*Profile).MatchesNode, names: labeled,
			component: "device plugin", absent: "none advertises " + strings.Join(resourcesOf(ofVendor), " or "),
		}.choose(ofVendor)
	})
}

// SelectSeen is Select for a machine whose tool shows these devices.
//
// For a vendor, they must all be of one product; their health does not count. A profile or a folder is returned
// whatever they are, and its CheckInventory then judges them.
func SelectSeen(device string, seen inventory.Inventory) (*Profile, error) {
	return selectBy(device, func(ofVendor []*Profile) (*Profile, error) {
		usual := defaultOf(ofVendor)
		if len(seen.Devices) == 0 {
			return nil, fmt.Errorf("expected %s to show a device, but it shows none; check the driver", usual.Tool.Command[0])
		}
		for _, p := range ofVendor {
			if p.checkProducts(seen) == nil {
				return p, nil
			}
		}
		var products []product
		for _, device := range seen.Devices {
			products = append(products, usual.productOf(device))
		}
		only, err := onlyProduct(products)
		if err != nil {
			return nil, fmt.Errorf("%w; a run needs a machine on which %s shows only one", err, usual.Tool.Command[0])
		}
		return derive(ofVendor, only)
	})
}

// OfVendor returns the built-in profiles among which a vendor's name chooses: those with the engine of its default.
// It is empty if device names no vendor.
func OfVendor(device string) []*Profile {
	var profiles []*Profile
	for _, name := range namesByVendor()[strings.ToLower(strings.TrimSpace(device))] {
		profiles = append(profiles, builtInProfile(name))
	}
	if len(profiles) == 0 {
		return nil
	}
	family := defaultOf(profiles).Runtime.Spec.Family
	return slices.DeleteFunc(profiles, func(p *Profile) bool { return p.Runtime.Spec.Family != family })
}

// namesByVendor saves loading every vendor's profiles for each choice.
var namesByVendor = sync.OnceValue(func() map[string][]string {
	byVendor := map[string][]string{}
	for _, p := range All() {
		byVendor[p.Vendor] = append(byVendor[p.Vendor], p.Name)
	}
	return byVendor
})

// defaultOf is the first profile if none is marked.
func defaultOf(ofVendor []*Profile) *Profile {
	return ofVendor[max(0, slices.IndexFunc(ofVendor, func(p *Profile) bool { return p.Default }))]
}

// selectBy leaves the choice among a vendor's profiles to choose.
func selectBy(device string, choose func(ofVendor []*Profile) (*Profile, error)) (*Profile, error) {
	wanted := strings.ToLower(strings.TrimSpace(device))
	if slices.Contains(builtInNames(), wanted) {
		return builtInFolder(wanted).load()
	}
	if ofVendor := OfVendor(device); len(ofVendor) > 0 {
		return choose(ofVendor)
	}
	if info, err := os.Stat(device); err == nil && info.IsDir() {
		return Load(device)
	} else if err == nil && filepath.Base(device) == profileFile {
		return Load(filepath.Dir(device))
	}
	vendors := slices.Sorted(maps.Keys(namesByVendor()))
	return nil, fmt.Errorf("unknown device %q: use a vendor (%s), a profile (%s), or the path of a folder that holds %s",
		device, strings.Join(vendors, ", "), strings.Join(builtInNames(), ", "), profileFile)
}

// onlyProduct returns the product that all of these are. There must be at least one.
func onlyProduct(products []product) (product, error) {
	if other := slices.IndexFunc(products, func(p product) bool { return !products[0].sameAs(p) }); other >= 0 {
		return product{}, fmt.Errorf("expected devices of one product, but there are both %s and %s",
			products[0], products[other])
	}
	return products[0], nil
}

func resourcesOf(profiles []*Profile) (resources []string) {
	for _, p := range profiles {
		resources = append(resources, string(p.Resource()))
	}
	slices.Sort(resources)
	return slices.Compact(resources)
}

func names(profiles []*Profile) string {
	list := make([]string, len(profiles))
	for i, p := range profiles {
		list[i] = p.Name
	}
	return strings.Join(list, ", ")
}
