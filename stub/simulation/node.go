package simulation

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"text/template"
)

// Node is the devices that a Config describes. It does not change once made.
type Node struct {
	config  Config
	devices []device
}

type device struct {
	id, visible, output string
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
			return nil, fmt.Errorf("id, shareID: two devices are both called %q: use {{.Index}} in id and {{.Share}} in shareID", d.id)
		}
		node.devices = append(node.devices, d)
	}
	return node, nil
}

func (c Config) device(i int) (d device, err error) {
	h, perCard := c.Hardware, max(c.Hardware.ChipsPerCard, 1)
	data := chip{Index: i, Card: i / perCard, OnCard: i % perCard, Product: h.Product, MemoryMiB: h.MemoryMiB}
	switch c.Fault {
	case NoAllocation:
		return device{id: fmt.Sprint("void::", i), visible: "void"}, nil
	case SharedDevice:
		data.Index, data.Card, data.OnCard, data.Share = 0, 0, 0, i
	case WrongDevice:
		data.Product = h.WrongProduct
	}
	render := func(field, text string) string {
		out, failure := data.render(text)
		if failure != nil && err == nil {
			err = fmt.Errorf("%s: %w", field, failure)
		}
		return out
	}
	data.ID = render("id", h.ID)
	d = device{id: data.ID, visible: render("visibleID", cmp.Or(h.VisibleID, h.ID)), output: render("toolOutput.device", h.ToolOutput.Device)}
	if c.Fault == SharedDevice {
		d.id = render("shareID", h.ShareID)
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

// Environment returns the variables of a container that is given these devices. Shares of one device merge.
func (n *Node) Environment(ids []string) (map[string]string, error) {
	advertised := n.IDs()
	if i := slices.IndexFunc(ids, func(id string) bool { return !slices.Contains(advertised, id) }); i >= 0 {
		return nil, fmt.Errorf("unknown device %q: this node has %q", ids[i], advertised)
	}
	var visible, outputs []string
	for _, d := range n.devices {
		if slices.Contains(ids, d.id) {
			visible, outputs = append(visible, d.visible), append(outputs, withNewline(d.output))
		}
	}
	h, env := n.config.Hardware, map[string]string{}
	if h.VisibleEnv != "" {
		env[h.VisibleEnv] = strings.Join(slices.Compact(visible), ",")
	}
	if output := strings.Join(slices.Compact(outputs), ""); output != "" {
		env[EnvToolOutput] = withNewline(h.ToolOutput.Head) + output
	}
	return env, nil
}

func withNewline(text string) string {
	if text == "" {
		return ""
	}
	return strings.TrimSuffix(text, "\n") + "\n"
}
