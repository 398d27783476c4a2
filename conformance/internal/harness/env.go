package harness

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/assay-project/assay/conformance/internal/harness/accuracy"
	"github.com/assay-project/assay/conformance/internal/harness/allocation"
	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/probe"
	"github.com/assay-project/assay/conformance/internal/stack"
	"github.com/assay-project/assay/devices"
)

// Env is the place in which checks run, as its target opened it. Nothing changes it afterwards: it is handed around
// by value, and what it points to is only read.
type Env struct {
	RunID string
	// Profile is what runs, and Declared is the same profile before simulation and placement changed it.
	Profile, Declared *devices.Profile
	// Stack is the one under test. Deploys is true if the run deploys services on it.
	Stack   stack.Stack
	Deploys bool
	// Reference is what a trusted engine answered for the model that runs, or nil.
	Reference *accuracy.Reference

	// Endpoint, if set, is a server that takes the place of the runtime level's pod.
	Endpoint *probe.Client

	// The fields below are empty if the run has no cluster.
	Cluster   *kube.Cluster
	Namespace *corev1.Namespace
	Allocator allocation.Allocator
	// MayCordon is true in the embedded lab, and where the user has allowed it.
	MayCordon bool
	// NoDeviceCgroup is true if only its device files keep a pod from other devices, as in a lab on real ones. A tool
	// that lists devices from sysfs then shows them all.
	NoDeviceCgroup bool
	// SpareDevices is true if there were free devices for two replicas when the run began.
	SpareDevices bool
	// ReadsIdle is true if some check needs the devices to be read before the runtime level's engine starts.
	ReadsIdle bool
	// EngineClaim, if set, names a claim that keeps the weights of the runtime level's pod for a later run.
	EngineClaim string
	// StagerImage unpacks an oci:// model for a pod that no operator made.
	StagerImage string
	// InheritedClaim, if set, names the cache of an earlier run's main service, which this run's takes over.
	InheritedClaim string
}
