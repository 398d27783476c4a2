package devices

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/assay-project/assay/devices/inventory"
)

// product is a kind of device, as a tool, a node's labels or a DRA driver describes it.
type product struct {
	// name is that of the whole device.
	name string
	// memoryMiB is 0 if it is unknown.
	memoryMiB int
	// sharing is the mechanism, such as "mig", if the devices are only shares. size is then, say, "1g.5gb", or empty.
	sharing, size string
	// labels tell the nodes that have these shares from other nodes of the product.
	labels map[string]*regexp.Regexp
}

var (
	// GPU Feature Discovery appends these to the label of a product that is shared.
	shareSuffix = regexp.MustCompile(`(?:-MIG-(.+?))?(?:-SHARED)?$`)
	// AMD's label has the form of the module, which its tool leaves out in some releases.
	moduleSuffix = regexp.MustCompile(`[ _-]OAM$`)
)

// productOf describes a device that the profile's tool shows.
func (p *Profile) productOf(device inventory.Device) product {
	seen := product{name: moduleSuffix.ReplaceAllString(device.Product, ""), sharing: p.Tool.SharingOf(device)}
	if !device.Partitioned { // the tool may then give the memory of the whole, of a part, or none
		seen.memoryMiB = device.MemoryMiB
	}
	return seen
}

// productOn describes the devices of a node, whose label or DRA driver gives them that name.
func (p *Profile) productOn(node *corev1.Node, name string) product {
	seen := p.productOf(inventory.Device{Product: shareSuffix.ReplaceAllString(name, "")})
	seen.sharing = cmp.Or(seen.sharing, p.Identity.SharingOn(node))
	if seen.sharing == "" {
		seen.memoryMiB = labeledMiB(node.Labels[p.NodeLabels.Memory])
		return seen
	}
	if label, ok := node.Labels[p.NodeLabels.Product]; ok {
		seen.size = shareSuffix.FindStringSubmatch(label)[1]
		seen.labels = map[string]*regexp.Regexp{
			p.NodeLabels.Product: regexp.MustCompile("^" + regexp.QuoteMeta(strings.ToValidUTF8(label, "")) + "$"),
		}
	}
	return seen
}

// labeledMiB reads a label such as "23028" or "64G". It is 0 for any other.
func labeledMiB(label string) int {
	number, isGiB := strings.CutSuffix(label, "G")
	amount, err := strconv.ParseUint(number, 10, 20)
	switch {
	case err != nil:
		return 0
	case isGiB:
		return int(amount) << 10
	}
	return int(amount)
}

func (seen product) memoryGiB() int { return int(math.Round(float64(seen.memoryMiB) / 1024)) }

func (seen product) title() string {
	if seen.sharing == "" {
		return spaces.Replace(seen.name)
	}
	return fmt.Sprintf("%s (%s)", spaces.Replace(seen.name), strings.TrimSpace(seen.sharing+" "+seen.size))
}

func (seen product) String() string {
	if seen.memoryMiB == 0 {
		return strconv.Quote(seen.title())
	}
	return fmt.Sprintf("%q with %d MiB", seen.title(), seen.memoryMiB)
}

// memoryBounds are both 0 if the memory is unknown.
func (seen product) memoryBounds() (least, most int) {
	margin := int(float64(seen.memoryMiB) * memoryTolerance)
	return seen.memoryMiB - margin, seen.memoryMiB + margin
}

// sameAs reports whether one profile would serve both.
func (seen product) sameAs(other product) bool {
	least, most := seen.memoryBounds()
	return seen.title() == other.title() && least <= other.memoryMiB && other.memoryMiB <= most
}

// match accepts this product and no other.
func (seen product) match() (Match, error) {
	pattern := "^" + regexp.QuoteMeta(spaces.Replace(seen.name))
	if strings.Contains(seen.name, "Instinct") {
		pattern += "( OAM)?"
	}
	name, err := regexp.Compile(pattern + "$")
	if err != nil {
		return Match{}, fmt.Errorf("expected a product's name, got %.60q", seen.name)
	}
	least, most := seen.memoryBounds()
	return Match{Product: name, MinMemoryMiB: least, MaxMemoryMiB: most, Sharing: seen.sharing, Labels: seen.labels}, nil
}
