package workload

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/assay-project/assay/operator/api/v1alpha1"
)

// The methods of this file change a Spec in place. Checks use them on a service of their own, and faults on a copy.

// Disposable makes a service that is quick to come and go: no cache, one gateway, at most one replica.
func (m Spec) Disposable() {
	spec := &m.Service.Spec
	spec.Cache = v1alpha1.Cache{Strategy: v1alpha1.CacheNone}
	spec.Scaling.Min, spec.Scaling.Max, spec.Scaling.ScaleDownStabilization.Duration = 0, 1, 5*time.Second
	spec.Endpoint.Replicas, spec.Endpoint.MaxQueue, spec.Endpoint.ColdStart.Mode = 0, 0, v1alpha1.ColdStartKeepalive
}

// Unschedulable makes the backend fit no node, so that it stays cold and takes no device.
func (m Spec) Unschedulable() { m.KeepTo(labels.Set{"assay.dev/no-such-node": "true"}) }

// KeepTo adds to the labels that a node must have to take the engine.
func (m Spec) KeepTo(nodes labels.Set) {
	accelerator := &m.Runtime.Spec.Accelerator
	accelerator.NodeSelector = labels.Merge(accelerator.NodeSelector, nodes)
}

// SetImage replaces the engine's image.
func (m Spec) SetImage(image string) { m.Runtime.Spec.Container.Image = image }

// AddArgument gives the engine one more argument, after all others.
func (m Spec) AddArgument(argument string) {
	m.Service.Spec.Runtime.ArgsOverride = append(m.Service.Spec.Runtime.ArgsOverride, argument)
}

// SetVariable gives the engine an environment variable, in the place of any of that name in the runtime.
func (m Spec) SetVariable(variable corev1.EnvVar) {
	engine := &m.Runtime.Spec.Container
	others := slices.DeleteFunc(engine.Env, func(old v1alpha1.EnvVar) bool { return old.Name == variable.Name })
	engine.Env = append(others, v1alpha1.EnvVar{Name: variable.Name, Value: variable.Value, ValueFrom: variable.ValueFrom})
}

// SetAccelerators changes the number of devices for each replica, and leaves the engine's arguments alone.
func (m Spec) SetAccelerators(count int) { m.Service.Spec.Resources.Accelerators = new(int32(count)) }

// SetReadiness replaces the engine's readiness probe.
func (m Spec) SetReadiness(probe *corev1.Probe) { m.Runtime.Spec.Health.Readiness = probe }

// SetGateways changes the number of the service's own gateways.
func (m Spec) SetGateways(count int32) {
	setIfChanged(&m.Service.Spec.Endpoint.Replicas, m.Gateways(), count)
}

// DropHostMounts leaves the engine without the driver's files.
func (m Spec) DropHostMounts() { m.Runtime.Spec.Accelerator.HostMounts = []string{} }

// DropDrain has the engine stopped as soon as its pod is deleted, and killed after the grace period.
func (m Spec) DropDrain(grace time.Duration) {
	m.Runtime.Spec.Lifecycle = v1alpha1.Lifecycle{
		PreStopDrain: new(false), TerminationGracePeriodSeconds: new(int64(grace.Seconds())),
	}
}

// Reject has a cold request refused at once, in place of being held.
func (m Spec) Reject() { m.Service.Spec.Endpoint.ColdStart.Mode = v1alpha1.ColdStartReject }
