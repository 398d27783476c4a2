// Package stack is the seam between the suite and the serving stack that it judges. A [Stack] says what it consists
// of, and its [Driver] deploys a [Service]. What only some stacks offer is an optional interface.
//
// Each folder below is one kind of stack.
package stack

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/workload"
)

// Stack is one way to serve a model with scale to zero.
type Stack struct {
	Driver
	Name string
	// Digest stands for the files that describe the stack. It is empty for an operator of the profiles' own API.
	Digest string
	// Reference is true for Assay's own operator. It is the only stack that a run installs on a user's cluster.
	Reference bool
	Features  []Feature
	// Prewarms is true if the stack fetches the weights before any engine starts. Its services are then Prewarmers.
	Prewarms bool

	// ControlPlane is the pods that the stack has before any run. The first is its controller, and gives its version.
	ControlPlane []Component
	// CRDs are those that it needs, and Install says how to get them.
	CRDs    []string
	Install string
	// Rights are what a run needs to deploy its services, and ExtendedRights what the extended checks need besides.
	Rights, ExtendedRights []Right

	// Pods are those that it makes for a service. One kind has the role RoleBackend.
	Pods []PodKind
	// Container is the name of the engine's container in a backend.
	Container string
	// Kinds are those of the objects that are worth keeping as evidence, each as "API-VERSION KIND".
	Kinds []string
}

// Component is some pods of a control plane.
type Component struct {
	// Role names its logs and its image in a report.
	Role string `json:"role"`
	// Namespace may be empty, for any.
	Namespace string `json:"namespace,omitempty"`
	// Selector is a label selector, as kubectl takes it.
	Selector string `json:"selector"`
}

// Pods lists the component's pods.
func (c Component) Pods(ctx context.Context, cluster *kube.Cluster) ([]corev1.Pod, error) {
	return cluster.PodsMatching(ctx, c.Namespace, c.Selector)
}

// Ready holds if some pod of the component is ready.
func (c Component) Ready(ctx context.Context, cluster *kube.Cluster) error {
	pods, err := c.Pods(ctx, cluster)
	if err == nil && len(kube.ReadyOnly(pods)) == 0 {
		return fmt.Errorf("the %s (%s) is not ready: %s", c.Role, c.Selector, kube.Describe(pods...))
	}
	return err
}

// Right is some verbs on a resource, spelt as for `kubectl auth can-i`.
type Right struct{ Verbs, Resource string }

// PodKind is the pods that do one job for the services of a namespace.
type PodKind struct {
	Role, Selector string
	// ServiceLabel is the label whose value is the name of a pod's service.
	ServiceLabel string
}

// The roles of a service's pods.
const (
	RoleBackend = "backend"
	RoleGateway = "gateway"
	RolePrewarm = "prewarm"
)

// FromFiles reports whether the stack is described by a folder.
func (s Stack) FromFiles() bool { return s.Digest != "" }

// UsesKEDA reports whether KEDA is part of the stack.
func (s Stack) UsesKEDA() bool { return slices.Contains(s.CRDs, kube.KEDACRD) }

// Controller is the first component of the control plane.
func (s Stack) Controller() Component { return s.ControlPlane[0] }

// PodsWith returns the first kind of pods with a role. It is the zero PodKind if the stack makes none.
func (s Stack) PodsWith(role string) PodKind {
	i := slices.IndexFunc(s.Pods, func(kind PodKind) bool { return kind.Role == role })
	if i < 0 {
		return PodKind{}
	}
	return s.Pods[i]
}

// Classify returns a pod's role and the name of its service. Both are empty for a pod that the stack did not make.
func (s Stack) Classify(pod *corev1.Pod) (role, service string) {
	for _, kind := range s.Pods {
		if selector, err := labels.Parse(kind.Selector); err == nil && selector.Matches(labels.Set(pod.Labels)) {
			return kind.Role, pod.Labels[kind.ServiceLabel]
		}
	}
	return "", ""
}

// EngineIn returns the engine's container in a backend or a plain pod, or nil.
func (s Stack) EngineIn(pod *corev1.PodSpec) *corev1.Container {
	return cmp.Or(kube.Container(pod, s.Container), kube.Container(pod, workload.Container))
}
