package devices

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// Select returns the profile that device names: a built-in profile or a vendor, in any letter case, or a folder.
//
// A vendor with no nodes gives its default profile. With nodes it gives the one profile that matches them; none
// or several is an error that lists the choices. A built-in name wins over a folder, which "./" then selects.
func Select(device string, nodes []corev1.Node) (*Profile, error) {
	return selectBy(device, func(ofVendor []*Profile) (*Profile, error) {
		i := slices.IndexFunc(ofVendor, func(p *Profile) bool { return p.Default })
		if i >= 0 && len(nodes) == 0 {
			return ofVendor[i], nil
		}
		return matching(ofVendor, nodes, (*Profile).MatchesNode, "device plugin", describeNodes(ofVendor, nodes))
	})
}

// selectBy leaves the choice among a vendor's profiles to choose.
func selectBy(device string, choose func(ofVendor []*Profile) (*Profile, error)) (*Profile, error) {
	wanted := strings.ToLower(strings.TrimSpace(device))
	if slices.Contains(builtInNames(), wanted) {
		return builtInFolder(wanted).load()
	}
	all := All()
	var ofVendor []*Profile
	var vendors []string
	for _, p := range all {
		if p.Vendor == wanted {
			ofVendor = append(ofVendor, p)
		}
		vendors = append(vendors, p.Vendor)
	}
	if len(ofVendor) > 0 {
		return choose(ofVendor)
	}
	if info, err := os.Stat(device); err == nil && info.IsDir() {
		return Load(device)
	} else if err == nil && filepath.Base(device) == profileFile {
		return Load(filepath.Dir(device))
	}
	return nil, fmt.Errorf("unknown device %q: use a vendor (%s), a profile (%s), or the path of a folder that holds %s",
		device, strings.Join(slices.Compact(vendors), ", "), names(all), profileFile)
}

// matching returns the profile that some node has. If there is none, the error says what was seen, and names the
// component that should have shown the devices.
func matching(
	ofVendor []*Profile, nodes []corev1.Node, has func(*Profile, *corev1.Node) bool, component, seen string,
) (*Profile, error) {
	matches := slices.DeleteFunc(slices.Clone(ofVendor), func(p *Profile) bool {
		return !slices.ContainsFunc(nodes, func(node corev1.Node) bool { return has(p, &node) })
	})
	switch len(matches) {
	case 1:
		return matches[0], nil
	case 0:
		return nil, fmt.Errorf("no %s profile matches the cluster's nodes (%s): check that the %s runs, "+
			"or name one of %s, or a folder of your own, as the device",
			ofVendor[0].Vendor, seen, component, names(ofVendor))
	}
	return nil, fmt.Errorf("several %s profiles match the cluster's nodes: name one of %s as the device", ofVendor[0].Vendor, names(matches))
}

// describeNodes says which of the vendor's devices the nodes advertise.
func describeNodes(ofVendor []*Profile, nodes []corev1.Node) string {
	var seen, resources []string
	for _, p := range ofVendor {
		resources = append(resources, string(p.Resource()))
		for _, node := range nodes {
			if p.advertisedBy(&node) {
				seen = append(seen, fmt.Sprintf("%s of the product %q", p.Resource(), node.Labels[p.NodeLabels.Product]))
			}
		}
	}
	slices.Sort(seen)
	slices.Sort(resources)
	if len(seen) == 0 {
		return "none advertises " + strings.Join(slices.Compact(resources), " or ")
	}
	return "they advertise " + strings.Join(slices.Compact(seen), ", ")
}

func names(profiles []*Profile) string {
	list := make([]string, len(profiles))
	for i, p := range profiles {
		list[i] = p.Name
	}
	return strings.Join(list, ", ")
}
