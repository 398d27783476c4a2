package v1alpha1

// Labels on the pods of a service. Select backend pods by LabelService and LabelRuntime together: prewarm pods carry
// the first too.
const (
	LabelService = "serving.noctaya.io/llmservice"
	LabelRuntime = "serving.noctaya.io/runtime"
	LabelGateway = "serving.noctaya.io/gateway"
	LabelPrewarm = "serving.noctaya.io/prewarm"
)

// ServingContainer is the name of the engine's container in a backend pod.
const ServingContainer = "serving"

// VendorAscend is the one vendor with defaults of its own: see [Accelerator.HostMounts].
const VendorAscend = "ascend"

// BackendName is the name of a service's backend Deployment.
func BackendName(service string) string { return service }

// BackendServiceName is the name of the Service in front of the backend pods.
func BackendServiceName(service string) string { return service + "-backend" }

// GatewayName is the name of a service's gateway Deployment and of its ServiceAccount.
func GatewayName(service string) string { return service + "-gateway" }

// ScalerServiceName is the name of the Service through which KEDA reaches the gateway.
func ScalerServiceName(service string) string { return service + "-scaler" }

// CacheName is the name of a service's cache claim.
func CacheName(service string) string { return service + "-cache" }

// PrewarmName is how the name of a service's prewarm Job begins; a suffix follows.
func PrewarmName(service string) string { return service + "-prewarm" }
