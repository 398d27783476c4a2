package simulation

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"text/template"
)

// Node is the devices that a Config describes. It does not change once made.
type Node struct {
	config  Config
	devices []device
	// published is empty for a device plugin.
	published []Published
}

type device struct {
	id, visible string
	// advertised is the device that Kubernetes is told of.
	advertised chip
	// inside is what a container gets. It is nil if that is nothing.
	inside *Allocated
}

// NewNode renders the devices. An error in a template starts with the name of its field.
func NewNode(c Config) (*Node, error) {
	if err := c.validate(); err != nil {
		return nil, err
	}
	node := &Node{config: c}
	for i := range c.Count {
		d, err := c.device(i)
		if err != nil {
			return nil, err
		}
		if slices.Contains(node.IDs(), d.id) {
			return nil, fmt.Errorf("id, shareID: two devices are both called %q: use {{.Index}} in id and {{.Share}} in shareID",
				d.id)
		}
		if i > 0 && d.inside != nil && c.Fault != SharedDevice && d.inside.File == node.devices[0].inside.File {
			return nil, fmt.Errorf("deviceFile: two devices are both at %s: use {{.Index}}", d.inside.File)
		}
		node.devices = append(node.devices, d)
	}
	if c.Driver != nil {
		if err := node.publishAll(); err != nil {
			return nil, err
		}
	}
	return node, nil
}

func (c Config) device(i int) (d device, err error) {
	render := func(data chip, field, text string) string {
		out, failure := data.render(text)
		if failure != nil && err == nil {
			err = fmt.Errorf("%s: %w", field, failure)
		}
		return out
	}
	h, perCard := c.Hardware, max(c.Hardware.ChipsPerCard, 1)
	chipAt := func(index int) chip {
		data := chip{Index: index, Card: index / perCard, OnCard: index % perCard, Product: h.Product, MemoryMiB: h.MemoryMiB}
		data.ID = render(data, "id", h.ID)
		return data
	}

	data := chipAt(i)
	d.id, d.advertised = data.ID, data
	switch c.Fault {
	case NoAllocation:
		d.id, d.visible = fmt.Sprint("void::", i), "void"
		return d, err
	case SharedDevice:
		data = chipAt(0)
		data.Share = i
		d.id, d.advertised = render(data, "shareID", h.ShareID), data
	case WrongDevice:
		data.Product = h.WrongProduct
	case ForeignDevice:
		data = chipAt(i + c.Count) // one that the plugin does not advertise
	}
	d.visible = render(data, "visibleID", cmp.Or(h.VisibleID, h.ID))
	d.inside = &Allocated{Chip: data, File: render(data, "deviceFile", cmp.Or(h.DeviceFile, "/dev/simulated{{.Index}}"))}
	render(data, "toolOutput.device", h.ToolOutput.Device)
	if err == nil && (!strings.HasPrefix(d.inside.File, "/dev/") || path.Clean(d.inside.File) != d.inside.File) {
		err = fmt.Errorf("deviceFile: expected a clean path under /dev, got %q", d.inside.File)
	}
	return d, err
}

func (c chip) render(text string) (string, error) {
	if text == "" {
		return "", fmt.Errorf("required: a template such as %q", "device-{{.Index}}")
	}
	parsed, err := template.New("").Parse(text)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	err = parsed.Execute(&out, c)
	return out.String(), err
}

// IDs returns what the plugin advertises.
func (n *Node) IDs() []string {
	ids := make([]string, len(n.devices))
	for i, d := range n.devices {
		ids[i] = d.id
	}
	return ids
}

// Allocation describes these devices as a container gets them. Shares of one device merge.
func (n *Node) Allocation(ids []string) Allocation {
	allocation := Allocation{ToolOutput: n.config.Hardware.ToolOutput, Fault: n.config.Fault}
	for _, d := range n.devices {
		if slices.Contains(ids, d.id) && d.inside != nil {
			allocation.Devices = append(allocation.Devices, *d.inside)
		}
	}
	allocation.Devices = slices.CompactFunc(allocation.Devices, func(a, b Allocated) bool { return a.File == b.File })
	return allocation
}

// Environment returns the variables of a container that is given these devices, apart from EnvDevices.
func (n *Node) Environment(ids []string) (map[string]string, error) {
	advertised := n.IDs()
	if i := slices.IndexFunc(ids, func(id string) bool { return !slices.Contains(advertised, id) }); i >= 0 {
		return nil, fmt.Errorf("unknown device %q: this node has %q", ids[i], advertised)
	}
	var visible []string
	for _, d := range n.devices {
		if slices.Contains(ids, d.id) {
			visible = append(visible, d.visible)
		}
	}
	env := map[string]string{}
	if name := n.config.Hardware.VisibleEnv; name != "" {
		env[name] = strings.Join(slices.Compact(visible), ",")
	}
	allocation := n.Allocation(ids)
	if len(allocation.Devices) == 0 {
		return env, nil
	}
	idle, err := allocation.Output(func(string) (Activity, error) { return Activity{}, nil })
	env[EnvToolOutput] = idle
	return env, err
}

func withNewline(text string) string {
	if text == "" {
		return ""
	}
	return strings.TrimSuffix(text, "\n") + "\n"
}
