package facts

import (
	"cmp"
	"strings"

	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/reports"
)

// reading is a value and where it was looked for.
type reading struct{ value, source string }

func (b *baseline) add(group, name string, readings ...reading) {
	var tried []string
	for _, r := range readings {
		if r.value != "" {
			b.items = append(b.items, reports.Known(group, name, r.value, r.source))
			return
		}
		tried = append(tried, r.source)
	}
	b.items = append(b.items, reports.Unknown(group, name, "not given by "+strings.Join(tried, ", nor by ")))
}

func fromManifests(value string) reading { return reading{value, "the manifests"} }

func (b *baseline) fromTool(value string) reading {
	return reading{value, cmp.Or(b.tool.Source, "the vendor's tool, which did not run")}
}

func (b *baseline) fromNode(value string) reading {
	if b.node.Name == "" {
		return reading{source: "a node, as the engine ran on none"}
	}
	return reading{value, "the node " + b.node.Name}
}

func (b *baseline) fromLabel(key string) reading {
	if key == "" {
		return reading{source: "a node label, as the profile names none"}
	}
	return reading{b.node.Labels[key], "the node label " + key}
}

func (b *baseline) fromImageTag(role string) reading {
	found, ok := b.components[role]
	if !ok {
		return reading{source: "a pod of the " + role + ", as none was seen"}
	}
	return reading{kube.ImageTag(found.Image), "the image tag of the " + role + " in " + found.Namespace}
}
