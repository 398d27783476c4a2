package devices

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// cluster is the nodes, as a device plugin or a DRA driver shows their devices.
type cluster struct {
	nodes []corev1.Node
	// has reports whether a node has the profile's device, for all that is known.
	has func(*Profile, *corev1.Node) bool
	// names lists the products that a node offers in the profile's way. An unknown product is empty.
	names func(*Profile, *corev1.Node) []string
	// component should have shown the devices, and absent says what is missing if it has not.
	component, absent string
}

// choose returns the profile that a vendor's name stands for.
func (c cluster) choose(ofVendor []*Profile) (*Profile, error) {
	matches := slices.DeleteFunc(slices.Clone(ofVendor), func(p *Profile) bool {
		return !slices.ContainsFunc(c.nodes, func(node corev1.Node) bool { return c.has(p, &node) })
	})
	switch len(matches) {
	case 0:
		return c.derive(ofVendor)
	case 1:
		p := matches[0]
		if advice := c.labelAdvice(p); advice != "" {
			p.Warnings = []string{"the devices are taken for those of " + p.Name + advice}
		}
		return p, nil
	}
	return nil, fmt.Errorf("several %s profiles match the cluster's nodes: name one of %s as the device%s",
		ofVendor[0].Vendor, names(matches), c.labelAdvice(matches[0]))
}

// derive makes a profile for the one product that the nodes have.
func (c cluster) derive(ofVendor []*Profile) (*Profile, error) {
	var offered []*Profile
	var products []product
	for _, p := range ofVendor {
		for _, node := range c.nodes {
			for _, name := range c.names(p, &node) {
				offered = append(offered, p)
				products = append(products, p.productOn(&node, name))
			}
		}
	}
	noMatch := "no " + ofVendor[0].Vendor + " profile matches the cluster's nodes"
	if len(offered) == 0 {
		return nil, fmt.Errorf("%s (%s): check that the %s runs, or name one of %s, or a folder of your own, as the device",
			noMatch, c.absent, c.component, names(ofVendor))
	}
	if advice := c.labelAdvice(offered[0]); advice != "" {
		return nil, fmt.Errorf("%s%s", noMatch, advice)
	}
	only, err := onlyProduct(products)
	if err != nil {
		return nil, fmt.Errorf("%s: %w; write a profile for one of them, with `extends: %s`",
			noMatch, err, defaultOf(offered).Name)
	}
	if usual := defaultOf(offered); !usual.labelNamesProduct() {
		return nil, fmt.Errorf("%s, whose product %s has another name in %s; write a profile with `extends: %s`, "+
			"and both names in match.product", noMatch, only, usual.Tool.Command[0], usual.Name)
	}
	return derive(offered, only)
}

// labelAdvice ends a sentence if a node has the profile's kind of device, and does not name the product.
func (c cluster) labelAdvice(p *Profile) string {
	for _, node := range c.nodes {
		if slices.Contains(c.names(p, &node), "") {
			key := p.NodeLabels.Product
			return fmt.Sprintf("; the node %s does not name its product, which you can add in the form "+
				"`kubectl label node %[1]s %s=%s`", node.Name, key, p.Simulation.Labels[key])
		}
	}
	return ""
}

// labelNamesProduct reports whether the vendor's node label has the name that its tool prints. Gaudi's has not.
func (p *Profile) labelNamesProduct() bool {
	label := moduleSuffix.ReplaceAllString(p.Simulation.Labels[p.NodeLabels.Product], "")
	return spaces.Replace(label) == spaces.Replace(p.Simulation.Hardware.Product)
}

// CheckNodes returns an error if the profile stands for whole devices, and the nodes that advertise its resource
// have only shares. A time-sliced share looks whole from inside a pod, so no later check would tell.
func (p *Profile) CheckNodes(nodes []corev1.Node) error {
	var err error
	for _, node := range nodes {
		if p.MatchesNode(&node) {
			return nil
		}
		seen := p.productOn(&node, node.Labels[p.NodeLabels.Product])
		if p.advertisedBy(&node) && seen.sharing != "" && p.standsForWhole() {
			err = p.errShare("the node "+node.Name+" offers", seen.sharing)
		}
	}
	return err
}
