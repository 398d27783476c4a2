package devices

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/assay-project/assay/stub/simulation"
)

// LabelSimulated, with the value "true", marks the simulated plugin and the nodes that it serves.
const LabelSimulated = "assay.dev/simulated"

const (
	pluginNameLabel = "app.kubernetes.io/name"
	pluginName      = "assay-simulated-device-plugin"
	pluginContainer = "device-plugin"
)

// Node is what a node needs, besides the plugin, to pass for one with the profile's devices.
type Node struct {
	// Labels include LabelSimulated and all that the runtime and the service select.
	Labels map[string]string
	// Taints are only PreferNoSchedule, since the node may have to hold the gateway, the operator and KEDA too.
	Taints    []corev1.Taint
	HostFiles []HostFile
}

// SimulatedNode returns the labels, taints and driver files of a node with the profile's devices.
func (p *Profile) SimulatedNode() Node {
	node := Node{Labels: map[string]string{LabelSimulated: "true"}}
	if s := p.Simulation; s != nil {
		maps.Copy(node.Labels, s.Labels)
		node.HostFiles = slices.Clone(s.HostFiles)
		if s.Taint != nil {
			node.Taints = []corev1.Taint{{Key: s.Taint.Key, Value: s.Taint.Value, Effect: corev1.TaintEffectPreferNoSchedule}}
		}
	}
	maps.Copy(node.Labels, p.Runtime.Spec.Accelerator.NodeSelector)
	maps.Copy(node.Labels, p.Service.Spec.NodeSelector)
	return node
}

// PluginOptions are what PluginDaemonSet needs besides the profile.
type PluginOptions struct {
	Image     string
	Namespace string
	// Devices is how many each node advertises.
	Devices int
	Fault   simulation.Fault
	// StubOnNode, if set, is the stub's path on the node, which the plugin mounts into containers as the vendor's tool.
	StubOnNode string
}

// PluginDaemonSet returns the simulated device plugin or, if the runtime uses DRA, the simulated DRA driver. It runs
// only on nodes that carry LabelSimulated, so it never takes a resource name from a real plugin.
func (p *Profile) PluginDaemonSet(o PluginOptions) (*appsv1.DaemonSet, error) {
	if p.Simulation == nil {
		return nil, fmt.Errorf("the profile %s cannot be simulated: add the section simulation to its %s, or name a "+
			"cluster that has the device", p.Name, profileFile)
	}
	config := simulation.Config{
		Resource: string(p.Resource()), Count: o.Devices, Fault: o.Fault, Hardware: p.Simulation.Hardware,
		StubOnNode: o.StubOnNode,
	}
	if p.Allocation() == AllocationDRA {
		if err := p.CheckDRADriver(); err != nil {
			return nil, err
		}
		config = p.asDriver(config)
	}
	if _, err := simulation.NewNode(config); err != nil {
		return nil, fmt.Errorf("the profile %s cannot be simulated: %w", p.Name, err)
	}
	encoded, _ := json.Marshal(config)
	pod := corev1.PodSpec{
		NodeSelector:                  map[string]string{LabelSimulated: "true"},
		Tolerations:                   []corev1.Toleration{{Operator: corev1.TolerationOpExists}},
		AutomountServiceAccountToken:  new(false),
		TerminationGracePeriodSeconds: new(int64(5)),
		Containers: []corev1.Container{{
			Name: pluginContainer, Image: o.Image, Command: []string{stubPath, "device-plugin"},
			Env: []corev1.EnvVar{{Name: simulation.EnvConfig, Value: strings.ReplaceAll(string(encoded), "$", `\u0024`)}},
			// Kubelet's sockets belong to root.
			SecurityContext: &corev1.SecurityContext{
				RunAsUser: new(int64(0)), RunAsGroup: new(int64(0)), AllowPrivilegeEscalation: new(false),
			},
		}},
	}
	mountHostDir(&pod, "device-plugins", simulation.PluginDir, corev1.HostPathDirectory)
	if o.Fault == simulation.LeakedDevice {
		mountHostDir(&pod, "pod-resources", simulation.PodResourcesDir, corev1.HostPathDirectory)
	}
	labels := func() map[string]string {
		return map[string]string{pluginNameLabel: pluginName, "app.kubernetes.io/instance": p.Name, LabelSimulated: "true"}
	}
	set := &appsv1.DaemonSet{
		TypeMeta:   metav1.TypeMeta{APIVersion: appsv1.SchemeGroupVersion.String(), Kind: "DaemonSet"},
		ObjectMeta: metav1.ObjectMeta{Name: "simulated-" + p.Name, Namespace: o.Namespace, Labels: labels()},
		Spec: appsv1.DaemonSetSpec{
			Selector: &metav1.LabelSelector{MatchLabels: labels()},
			Template: corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: labels()}, Spec: pod},
		},
	}
	if p.Allocation() == AllocationDRA {
		p.runDriver(set)
	}
	return set, nil
}
