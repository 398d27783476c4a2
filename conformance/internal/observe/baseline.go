package observe

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/devices/inventory"
	"github.com/assay-project/assay/reports"
)

// baseline gathers items. Each is the first reading that has a value, or unknown with the reason.
type baseline struct {
	run   *harness.Run
	items []reports.BaselineItem
	// node is the one on which the engine ran, and empty if it did not.
	node  corev1.Node
	tool  inventory.Inventory
	stack map[string]component
}

// Baseline describes the stack that a run used. observer is nil if there was no cluster.
// extra holds what only the caller knows, such as the Helm that installed the operator.
func Baseline(ctx context.Context, run *harness.Run, observer *Observer, extra Installation) []reports.BaselineItem {
	b := baseline{run: run}
	if run.Seen.Inventory != nil {
		b.tool = *run.Seen.Inventory
	}
	if observer != nil {
		b.stack = observer.stack
		if node := observer.node(ctx, run.Seen.Node); node != nil {
			b.node = *node
		}
	}
	b.add("accelerator", "profile", reading{extra.Profile, "a comparison with the built-in profiles"})
	b.add("accelerator", "profile digest", reading{extra.ProfileDigest, "the values in the profile's folder"})
	b.accelerator()
	b.host()
	b.driver()
	b.cluster(extra)
	b.service()
	if observer != nil {
		for _, pod := range slices.Sorted(maps.Keys(observer.rejected)) {
			b.add("cluster", "failed backend pod "+pod, reading{cmp.Or(observer.rejected[pod], "ended"), "the pod's status"})
		}
	}
	return b.items
}

// Installation is what is known of a run only from having set it up.
type Installation struct {
	// Profile says whether the profile is a built-in one, as it was shipped, and ProfileDigest stands for its content.
	Profile, ProfileDigest string
	// Helm is the version that installed the operator, if this run did.
	Helm string
	// HPASyncPeriod is set for the embedded lab.
	HPASyncPeriod string
	// LabEngine names the real engine that the lab ran, if it ran one.
	LabEngine string
}

func (b *baseline) accelerator() {
	profile := b.run.Profile
	var product, memory, count, topology, mode string
	if len(b.tool.Devices) > 0 {
		product = b.tool.Devices[0].Product
		if mib := b.tool.Devices[0].MemoryMiB; mib > 0 {
			memory = fmt.Sprintf("%d MiB", mib)
		}
	}
	b.add("accelerator", "product", b.fromTool(product), b.fromLabel(profile.NodeLabels.Product))
	if capacity, ok := b.node.Status.Capacity[profile.Resource()]; ok {
		count = capacity.String()
	}
	if b.run.Endpoint != nil && len(b.tool.Devices) > 0 {
		b.add("accelerator", "count", b.fromTool(strconv.Itoa(len(b.tool.Devices))))
	} else {
		b.add("accelerator", "count", b.fromLabel(profile.NodeLabels.Count), b.fromNode(count))
	}
	b.add("accelerator", "memory", b.fromTool(memory), b.fromLabel(profile.NodeLabels.Memory))
	for _, link := range b.tool.Links {
		topology += fmt.Sprintf("%s-%s %s; ", link.From, link.To, link.Kind)
	}
	b.add("accelerator", "topology", b.fromTool(strings.TrimSuffix(topology, "; ")),
		reading{b.run.Seen.Topology, "the profile's topology command"})
	if held := b.run.Seen.Devices; len(held) > 0 && (held[0].Sharing != "" || held[0].Physical != "") {
		mode = cmp.Or(held[0].Sharing, "whole devices")
	}
	b.add("accelerator", "allocation mode", reading{mode, "the backend's device IDs"})
}

func (b *baseline) host() {
	info := b.node.Status.NodeInfo
	if machine := b.fromLabel("nvidia.com/gpu.machine"); machine.value != "" {
		b.add("host", "model", machine)
	} else {
		b.add("host", "model", b.fromLabel(corev1.LabelInstanceTypeStable))
	}
	if b.run.Endpoint != nil && b.run.Seen.Inventory != nil {
		b.add("host", "architecture", reading{runtime.GOARCH, "the endpoint's host"})
	} else {
		b.add("host", "architecture", b.fromNode(info.Architecture))
	}
	b.add("host", "OS", b.fromNode(info.OSImage))
	b.add("host", "kernel", b.fromNode(info.KernelVersion))
}

func (b *baseline) driver() {
	profile := b.run.Profile
	b.add("driver", "firmware", b.fromTool(b.tool.Firmware))
	b.add("driver", "version", b.fromTool(b.tool.Driver), b.fromLabel(profile.NodeLabels.Driver))
	b.add("driver", "vendor runtime", b.fromTool(b.tool.Runtime), b.fromLabel(profile.NodeLabels.Runtime))
	b.add("driver", "device plugin", b.fromImageTag(rolePlugin))
	b.add("driver", "resource name", reading{string(profile.Resource()), "the profile"})
	b.add("driver", "node labels", b.fromNode(labels.Set(b.node.Labels).String()))
}

func (b *baseline) cluster(installed Installation) {
	var server string
	if b.run.Cluster != nil {
		if version, err := b.run.Cluster.Clientset.Discovery().ServerVersion(); err == nil {
			server = version.GitVersion
		}
	}
	b.add("cluster", "Kubernetes", reading{server, "an API server"})
	b.add("cluster", "kubelet", b.fromNode(b.node.Status.NodeInfo.KubeletVersion))
	b.add("cluster", "container runtime", b.fromNode(b.node.Status.NodeInfo.ContainerRuntimeVersion))
	b.add("cluster", "Helm", reading{installed.Helm, "the helm that installed the operator for this run"})
	b.add("cluster", "KEDA", b.fromImageTag(roleKEDA))
	b.add("cluster", "HPA sync period", reading{installed.HPASyncPeriod, "the flags of the embedded lab (Kubernetes' default is 15s)"})
}

func (b *baseline) service() {
	m := b.run.Sent(harness.MainManifests(b.run.Profile))
	spec, scaling := m.Service.Spec, m.Scaling()
	manifest := func(value string) reading { return reading{value, "the manifests"} }
	engine := reading{source: "an engine, as none answered"}
	if seen := b.run.Seen.Engine; seen != nil {
		engine = reading{strings.TrimSpace(seen.Name + " " + seen.Version), "the engine's /version and /v1/models"}
	}
	b.add("model", "engine", engine)
	if b.run.Endpoint != nil {
		b.add("model", "ID", reading{b.run.Seen.EndpointModel, "the endpoint's /v1/models"})
		return
	}
	b.add("model", "ID", manifest(spec.Model.Source.URI))
	b.add("model", "revision", manifest(spec.Model.Source.Revision), reading{b.run.Seen.Revision, "the prewarmed cache"})
	if _, mirror, fromHub := m.Hub(); fromHub && mirror != "" {
		b.add("model", "hub mirror", manifest(mirror))
	}
	b.add("service", "scheduler", manifest(cmp.Or(m.Runtime.Spec.Accelerator.Scheduler.Name, corev1.DefaultSchedulerName)))
	b.add("service", "cache", manifest(fmt.Sprintf("%s, size %s, prewarm %t", m.CacheStrategy(), cmp.Or(spec.Cache.Size, &defaultCacheSize), spec.Cache.Prewarm)))
	b.add("service", "scaler", manifest(fmt.Sprintf("%s, target %d, activation timeout %s, stabilization %s, drain timeout %s",
		scaling.ScalerMode, scaling.Target, scaling.ActivationTimeout.Duration, scaling.ScaleDownStabilization.Duration, scaling.DrainTimeout.Duration)))
	b.add("service", "replicas", manifest(fmt.Sprintf("%d to %d", scaling.Min, scaling.Max)))
}

var defaultCacheSize = resource.MustParse("50Gi")
