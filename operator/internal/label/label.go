// Package label names the labels that are on every child of a service and on every pod, and by which the operator
// finds them again.
package label

// Keys.
const (
	// ManagedBy has the value Operator.
	ManagedBy = "app.kubernetes.io/managed-by"
	// Instance is the name of the LLMService.
	Instance = "app.kubernetes.io/instance"
	// Component is Backend, Gateway, Prewarm, Cache or Router.
	Component = "app.kubernetes.io/component"
)

// Operator is the value of ManagedBy. It also names the operator's lease and its events.
const Operator = "assay-operator"

// Values of Component.
const (
	Backend = "backend"
	Gateway = "gateway"
	Prewarm = "prewarm"
	Cache   = "cache"
	Router  = "router"
)

// Labels of backend pods.
const (
	// Revision is a hash of the pod's template.
	Revision = "serving.noctaya.io/revision"
	// Devices is how many the pod takes.
	Devices = "serving.noctaya.io/devices"
)

// Authenticated marks a gateway pod that asks for a key.
const Authenticated = "serving.noctaya.io/authenticated"

// WeightsGate is the scheduling gate of a backend pod whose weights are not cached yet.
const WeightsGate = "serving.noctaya.io/weights"

// VolcanoQueue is the annotation that names a pod's queue.
const VolcanoQueue = "scheduling.volcano.sh/queue-name"
