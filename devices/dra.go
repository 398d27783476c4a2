package devices

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/assay-project/assay/devices/identity"
)

// Allocation is a way in which Kubernetes hands out devices.
type Allocation string

// The allocations.
const (
	// AllocationDevicePlugin is an extended resource, such as nvidia.com/gpu.
	AllocationDevicePlugin Allocation = "device-plugin"
	// AllocationDRA is Dynamic Resource Allocation: a claim on a DeviceClass.
	AllocationDRA Allocation = "dra"
)

// ParseAllocation accepts any letter case. The empty Allocation stands for the profile's own.
func ParseAllocation(name string) (Allocation, error) {
	switch parsed := Allocation(strings.ToLower(strings.TrimSpace(name))); parsed {
	case "", AllocationDevicePlugin, AllocationDRA:
		return parsed, nil
	}
	return "", unknownAllocation(name)
}

func unknownAllocation(name string) error {
	return fmt.Errorf("unknown allocation %q: use %s or %s", name, AllocationDevicePlugin, AllocationDRA)
}

// DRA describes the vendor's DRA driver, which Identity.DRADriver names.
type DRA struct {
	// DeviceClass is the class of whole devices. It defaults to the driver's name.
	DeviceClass string `json:"deviceClass,omitempty"`
	// ProductAttribute is the attribute of a device, if any, that match.product is held against.
	ProductAttribute string `json:"productAttribute,omitempty"`
	// DriverPods are the ways in which the driver may be installed.
	DriverPods []PluginPods `json:"driverPods,omitempty"`
}

// DeviceClass returns the class on which the runtime makes its claim. It is empty with a device plugin.
func (p *Profile) DeviceClass() string { return p.Runtime.Spec.Accelerator.DeviceClassName }

// Allocation returns the one that the runtime asks for.
func (p *Profile) Allocation() Allocation {
	if p.DeviceClass() != "" {
		return AllocationDRA
	}
	return AllocationDevicePlugin
}

// WithAllocation returns the profile with a runtime that asks for its devices in that way. The runtime is a copy.
func (p *Profile) WithAllocation(allocation Allocation) (*Profile, error) {
	changed := *p
	changed.Runtime = p.Runtime.DeepCopy()
	accelerator := &changed.Runtime.Spec.Accelerator
	switch cmp.Or(allocation, p.Allocation()) {
	case AllocationDevicePlugin:
		accelerator.DeviceClassName = ""
		if accelerator.ResourceName == "" {
			return nil, fmt.Errorf("the profile %s names no device plugin's resource; "+
				"set spec.accelerator.resourceName in its %s, or use -allocation=%s", p.Name, runtimeFile, AllocationDRA)
		}
	case AllocationDRA:
		accelerator.DeviceClassName = cmp.Or(p.DeviceClass(), p.DRA.DeviceClass, p.Identity.DRADriver)
		if accelerator.DeviceClassName == "" {
			return nil, p.CheckDRADriver()
		}
		changed.PluginPods = p.DRA.DriverPods
	default:
		return nil, unknownAllocation(string(allocation))
	}
	return &changed, nil
}

// CheckDRADriver returns nil if the profile names the driver, without which no claimed device can be named.
func (p *Profile) CheckDRADriver() error {
	if p.Identity.DRADriver != "" {
		return nil
	}
	return fmt.Errorf("the profile %s names no DRA driver; set identity.draDriver in its %s to the driver "+
		"that `kubectl get resourceslices` shows", p.Name, profileFile)
}

// PublishedOn reports whether the profile's DRA driver publishes a device for the node, and neither that device nor
// a label says that it is another product.
func (p *Profile) PublishedOn(node *corev1.Node, published []resourcev1.ResourceSlice) bool {
	return p.matchesLabels(node) && slices.ContainsFunc(p.productsOn(node, published), func(product string) bool {
		return p.acceptsOn(node, product)
	})
}

// productsOn has an entry for each of the driver's devices on the node, which is empty if nothing names its product.
func (p *Profile) productsOn(node *corev1.Node, published []resourcev1.ResourceSlice) (products []string) {
	for _, slice := range published {
		for _, device := range slice.Spec.Devices {
			if slice.Spec.Driver == p.Identity.DRADriver && identity.NodeOf(slice, device) == node.Name {
				attribute := identity.Attribute(slice.Spec.Driver, device, p.DRA.ProductAttribute)
				products = append(products, cmp.Or(attribute, node.Labels[p.NodeLabels.Product]))
			}
		}
	}
	return products
}

// SelectPublished is Select for a cluster whose devices a DRA driver publishes in ResourceSlices.
func SelectPublished(device string, nodes []corev1.Node, published []resourcev1.ResourceSlice) (*Profile, error) {
	if len(nodes) == 0 {
		return Select(device, nil)
	}
	return selectBy(device, func(ofVendor []*Profile) (*Profile, error) {
		return cluster{
			nodes: nodes,
			has:   func(p *Profile, node *corev1.Node) bool { return p.PublishedOn(node, published) },
			names: func(p *Profile, node *corev1.Node) []string { return p.productsOn(node, published) },

			component: "DRA driver",
			absent:    "none has a ResourceSlice of " + ofVendor[0].Identity.DRADriver,
		}.choose(ofVendor)
	})
}

func (m *mistakes) dra(p *Profile) {
	isName := func(name string) bool { return name == "" || len(validation.IsDNS1123Subdomain(name)) == 0 }
	const expected = "expected a lower-case name such as gpu.example.com, got %q"
	m.require(isName(p.Identity.DRADriver), "identity.draDriver", expected, p.Identity.DRADriver)
	m.require(isName(p.DRA.DeviceClass), "dra.deviceClass", expected, p.DRA.DeviceClass)
	m.pods("dra.driverPods", p.DRA.DriverPods)
}
