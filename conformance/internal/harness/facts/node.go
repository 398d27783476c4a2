package facts

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/assay-project/assay/conformance/internal/harness/redact"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/devices"
)

// PublicNode is what a report shows of a node. The rest would say whose it is, or what else it is used for.
// A label or a taint stays if it is well known, is the device vendor's, or is one that the profile names.
func PublicNode(node *corev1.Node, profile *devices.Profile) *corev1.Node {
	m, keys := workload.Main(profile), profile.NodeLabels
	named := []string{keys.Product, keys.Memory, keys.Count, keys.Driver, keys.Runtime, keys.Sharing}
	named = slices.AppendSeq(named, maps.Keys(m.NodeSelector()))
	named = slices.AppendSeq(named, maps.Keys(profile.Match.Labels))
	for _, toleration := range m.Tolerations() {
		named = append(named, toleration.Key)
	}
	vendor, _, _ := strings.Cut(string(profile.Resource()), "/")
	private := func(key, _ string) bool {
		return !redact.WellKnown(key) && !strings.HasPrefix(key, vendor+"/") && !slices.Contains(named, key)
	}

	public := &corev1.Node{TypeMeta: node.TypeMeta}
	public.Name, public.Labels = node.Name, maps.Clone(node.Labels)
	maps.DeleteFunc(public.Labels, private)
	public.Spec.Unschedulable = node.Spec.Unschedulable
	public.Spec.Taints = slices.DeleteFunc(slices.Clone(node.Spec.Taints), func(taint corev1.Taint) bool {
		return private(taint.Key, taint.Value)
	})
	public.Status = corev1.NodeStatus{
		Capacity: node.Status.Capacity, Allocatable: node.Status.Allocatable,
		Conditions: node.Status.Conditions, NodeInfo: node.Status.NodeInfo,
	}
	return public
}
