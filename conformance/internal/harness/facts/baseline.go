package facts

import (
	"cmp"
	"fmt"
	"os"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/reports"
)

const labSetUp = "the set-up of the embedded lab"

// baseline gathers items. Each is the first reading that has a value, or unknown with the reason.
type baseline struct {
	*Facts
	// tool is empty if the vendor's tool did not run.
	tool  Inventory
	items []reports.BaselineItem
}

// baseline describes the stack that the run used.
func (f *Facts) baseline() []reports.BaselineItem {
	b := baseline{Facts: f}
	if f.inventory != nil {
		b.tool = *f.inventory
	}
	b.addAccelerator()
	b.addHost()
	b.addDriver()
	b.addCluster()
	b.addModel()
	if !f.atEndpoint {
		b.addService()
	}
	for _, pod := range f.rejectedPods() {
		b.add("cluster", "failed backend pod "+pod, reading{cmp.Or(f.rejected[pod], "ended"), "the pod's status"})
	}
	return b.items
}

func (b *baseline) addAccelerator() {
	b.add("accelerator", "profile", reading{b.origin.Kind, "a comparison with the built-in profiles"})
	b.add("accelerator", "profile digest", reading{b.origin.Digest, "the values in the profile's folder"})

	var product, memory string
	if len(b.tool.Devices) > 0 {
		first := b.tool.Devices[0]
		product = first.Product
		if first.MemoryMiB > 0 {
			memory = fmt.Sprintf("%d MiB", first.MemoryMiB)
		}
	}
	b.add("accelerator", "product", b.fromTool(product), b.fromLabel(b.running.NodeLabels.Product))
	b.add("accelerator", "count", b.counts()...)
	b.add("accelerator", "memory", b.fromTool(memory), b.fromLabel(b.running.NodeLabels.Memory))

	var links []string
	for _, link := range b.tool.Links {
		links = append(links, fmt.Sprintf("%s-%s %s", link.From, link.To, link.Kind))
	}
	b.add("accelerator", "topology",
		b.fromTool(strings.Join(links, "; ")), reading{b.topology, "the profile's topology command"})

	var mode string
	if len(b.backendDevices) > 0 {
		first := b.backendDevices[0]
		if first.Sharing != "" || first.Physical != "" {
			mode = cmp.Or(first.Sharing, "whole devices")
		}
	}
	b.add("accelerator", "allocation mode", reading{mode, "the backend's device IDs"})
}

// counts prefers the node's word, because in a pod the tool sees only that pod's devices.
func (b *baseline) counts() []reading {
	if b.atEndpoint && len(b.tool.Devices) > 0 {
		return []reading{b.fromTool(strconv.Itoa(len(b.tool.Devices)))}
	}
	if b.running.Allocation() == devices.AllocationDRA {
		published := reading{source: "the node's ResourceSlices"}
		if count, known := b.capacity[b.node.Name]; known {
			published.value = strconv.Itoa(count)
		}
		return []reading{b.fromLabel(b.running.NodeLabels.Count), published}
	}
	var advertised string
	if capacity, ok := b.node.Status.Capacity[b.running.Resource()]; ok {
		advertised = capacity.String()
	}
	return []reading{b.fromLabel(b.running.NodeLabels.Count), b.fromNode(advertised)}
}

func (b *baseline) addHost() {
	model := b.fromLabel("nvidia.com/gpu.machine")
	if model.value == "" {
		model = b.fromLabel(corev1.LabelInstanceTypeStable)
	}
	info, from := b.node.Status.NodeInfo, b.fromNode
	if b.atEndpoint && b.inventory != nil { // the tool runs only if the endpoint is on this host
		from = func(value string) reading { return reading{value, "the endpoint's host"} }
		root := os.DirFS("/")
		info, model = systemAt(root), from(textOf(root, "sys/class/dmi/id/product_name"))
	}
	b.add("host", "model", model)
	b.add("host", "architecture", from(info.Architecture))
	b.add("host", "OS", from(info.OSImage))
	b.add("host", "kernel", from(info.KernelVersion))
}

func (b *baseline) addDriver() {
	b.add("driver", "firmware", b.fromTool(b.tool.Firmware))
	b.add("driver", "version", b.fromTool(b.tool.Driver), b.fromLabel(b.running.NodeLabels.Driver))
	b.add("driver", "vendor runtime", b.fromTool(b.tool.Runtime), b.fromLabel(b.running.NodeLabels.Runtime))
	if !b.atEndpoint {
		b.add("driver", "allocation", fromManifests(string(b.running.Allocation())))
	}
	if b.running.Allocation() == devices.AllocationDRA {
		b.add("driver", "DRA driver", b.fromImageTag(RolePlugin))
		b.add("driver", "device class", fromManifests(b.running.DeviceClass()))
	} else {
		plugin := b.fromImageTag(RolePlugin)
		if b.lab.DevicesOrigin != "" {
			plugin = reading{"Assay's, with CDI from " + b.lab.DevicesOrigin, labSetUp}
		}
		b.add("driver", "device plugin", plugin)
		b.add("driver", "resource name", reading{string(b.running.Resource()), "the profile"})
	}
	b.add("driver", "node labels", b.fromNode(labels.Set(PublicNode(&b.node, b.running).Labels).String()))
}

func (b *baseline) addCluster() {
	info := b.node.Status.NodeInfo
	b.add("cluster", "Kubernetes", reading{b.kubernetes, "an API server"})
	b.add("cluster", "kubelet", b.fromNode(info.KubeletVersion))
	b.add("cluster", "container runtime", b.fromNode(info.ContainerRuntimeVersion))
	b.add("cluster", "Helm", reading{b.helm, "the helm that installed the operator for this run"})
	b.add("cluster", "KEDA", b.fromImageTag(RoleKEDA))
	b.add("cluster", "HPA sync period",
		reading{b.lab.HPASyncPeriod, "the flags of the embedded lab (Kubernetes' default is 15s)"})
	if b.lab.ContainerdOrigin != "" {
		b.add("cluster", "containerd origin", reading{b.lab.ContainerdOrigin, labSetUp})
	}
	if b.lab.KEDAOrigin != "" {
		b.add("cluster", "KEDA origin", reading{b.lab.KEDAOrigin, labSetUp})
	}
	if b.lab.StackOrigin != "" {
		b.add("cluster", "stack origin", reading{b.lab.StackOrigin, labSetUp})
	}
}

func (b *baseline) addModel() {
	engine := reading{source: "an engine, as none answered"}
	if len(b.engines) > 0 {
		last := b.engines[len(b.engines)-1]
		engine = reading{strings.TrimSpace(last.Name + " " + last.Version), "the engine's /version and /v1/models"}
	}
	b.add("model", "engine", engine)
	if b.running.Engine != nil {
		b.add("model", "engine family", reading{b.running.FamilyName(), "the profile's own description"})
	}
	if b.atEndpoint {
		b.add("model", "ID", reading{b.endpointModel, "the endpoint's /v1/models"})
		return
	}
	b.add("model", "engine arguments", fromManifests(strings.Join(append(b.sent.Command(), b.sent.Args()...), " ")))
	if b.lab.ImageOrigin != "" {
		b.add("model", "image origin", reading{b.lab.ImageOrigin, labSetUp})
	}
	if b.lab.ModelOrigin != "" {
		b.add("model", "origin", reading{b.lab.ModelOrigin, labSetUp})
	}
	source := b.sent.Model()
	b.add("model", "ID", fromManifests(source.URI))
	revisions := []reading{fromManifests(source.Revision), {b.revision, "the prewarmed cache"}}
	if b.weights.value != "" {
		revisions = []reading{b.weights}
	}
	b.add("model", "revision", revisions...)
	_, mirror, fromHub := b.sent.Hub()
	if fromHub && mirror != "" {
		b.add("model", "hub mirror", fromManifests(mirror))
	}
}

func (b *baseline) addService() {
	b.add("service", "devices per replica", fromManifests(strconv.Itoa(b.sent.Accelerators())))

	scheduler, _ := b.sent.Scheduler()
	b.add("service", "scheduler", fromManifests(cmp.Or(scheduler, corev1.DefaultSchedulerName)))

	cache := b.sent.Cache()
	b.add("service", "cache",
		fromManifests(fmt.Sprintf("%s, size %s, prewarm %t", cache.Strategy, cache.Size, cache.Prewarm)))

	scaling := b.sent.Scaling()
	scaler := fmt.Sprintf("target %d, activation timeout %s, stabilization %s, drain timeout %s",
		scaling.Target, scaling.ActivationTimeout, scaling.Stabilization, scaling.DrainTimeout)
	if !b.judged.FromFiles() {
		scaler = string(scaling.Mode) + ", " + scaler
	}
	b.add("service", "scaler", fromManifests(scaler))
	b.add("service", "replicas", fromManifests(fmt.Sprintf("%d to %d", scaling.Min, scaling.Max)))
}
