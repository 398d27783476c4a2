package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Phase sums up the state of a service.
//
// +kubebuilder:validation:Enum=Pending;Loading;Ready;ScaledToZero;Degraded
type Phase string

// The phases.
const (
	PhasePending      Phase = "Pending"
	PhaseLoading      Phase = "Loading"
	PhaseReady        Phase = "Ready"
	PhaseScaledToZero Phase = "ScaledToZero"
	PhaseDegraded     Phase = "Degraded"
)

// Condition types.
const (
	// ConditionReady is true while the gateway and at least one backend are ready.
	ConditionReady = "Ready"
	// ConditionDegraded is true while something is wrong, even if another replica still serves.
	ConditionDegraded = "Degraded"
	// ConditionAutoscalingReady is true once KEDA has accepted the ScaledObject and reaches the gateway.
	ConditionAutoscalingReady = "AutoscalingReady"
	// ConditionWaitingForDevice is there, and true, only while a backend pod waits because no device is free.
	ConditionWaitingForDevice = "WaitingForDevice"
)

// Reasons that report progress.
const (
	ReasonAvailable         = "Available"
	ReasonAsExpected        = "AsExpected"
	ReasonScaledToZero      = "ScaledToZero"
	ReasonActivating        = "Activating"
	ReasonStarting          = "Starting"
	ReasonModelLoading      = "ModelLoading"
	ReasonSchedulingDelayed = "SchedulingDelayed"
	ReasonPrewarming        = "Prewarming"
	ReasonDraining          = "Draining"
	ReasonGatewayStarting   = "GatewayStarting"
	ReasonAwaitingRemoval   = "AwaitingRemoval"
)

// Reasons that report how devices are shared.
const (
	// ReasonNoDeviceFree is that of ConditionWaitingForDevice, and of its event.
	ReasonNoDeviceFree = "NoDeviceFree"
	// ReasonCacheOnFullNode takes its place if devices are free, but not on the node to which the cache ties the pod.
	ReasonCacheOnFullNode = "CacheOnFullNode"
	// ReasonYielded is that of the event for a backend that was released for another service.
	ReasonYielded = "Yielded"
	// ReasonScaledOut is that of the event for replicas that were asked for ahead of the autoscaler.
	ReasonScaledOut = "ScaledOut"
)

// Reasons that report a failure.
const (
	ReasonImagePullFailed          = "ImagePullFailed"
	ReasonOOMKilled                = "OOMKilled"
	ReasonCrashLoopBackOff         = "CrashLoopBackOff"
	ReasonContainerRestarting      = "ContainerRestarting"
	ReasonProgressDeadlineExceeded = "ProgressDeadlineExceeded"
	ReasonPrewarmFailed            = "PrewarmFailed"
	ReasonContainerConfigError     = "ContainerConfigError"
	ReasonPodRejected              = "PodRejected"
	ReasonRuntimeNotFound          = "RuntimeNotFound"
	ReasonRuntimeAmbiguous         = "RuntimeAmbiguous"
	ReasonInvalidConfiguration     = "InvalidConfiguration"
	ReasonNameConflict             = "NameConflict"
	ReasonCacheMismatch            = "CacheMismatch"
	ReasonClaimNotFound            = "ClaimNotFound"
	ReasonTooFewDevices            = "TooFewDevices"
	ReasonRolledBack               = "RolledBack"
	ReasonApplyFailed              = "ApplyFailed"
)

// Reasons of ConditionAutoscalingReady.
const (
	ReasonScalerReady      = "ScalerReady"
	ReasonScalerPending    = "ScalerPending"
	ReasonScalerFailed     = "ScalerFailed"
	ReasonKEDANotInstalled = "KEDANotInstalled"
)

// LLMServiceStatus is what the operator last observed.
type LLMServiceStatus struct {
	// Phase sums up the conditions. ScaledToZero means that no backend pod is left, not even a terminating one.
	// +optional
	Phase Phase `json:"phase,omitempty"`
	// ResolvedRuntime is the InferenceRuntime in use.
	// +optional
	ResolvedRuntime string `json:"resolvedRuntime,omitempty"`
	// Replicas is the number of ready backends.
	// +optional
	Replicas int32 `json:"replicas"`
	// Devices is how many the backends hold, whether they load, serve or drain.
	// +optional
	Devices int32 `json:"devices"`

	// Nodes are those of the backends, with commas between them.
	// +optional
	Nodes string `json:"nodes,omitempty"`

	// WaitingRequests is how many requests wait because no backend is ready.
	// +optional
	WaitingRequests int32 `json:"waitingRequests"`

	// LoadTime is how long the last backend took from the start of its engine until it was ready.
	// +optional
	LoadTime metav1.Duration `json:"loadTime,omitzero"`

	// LoadBegan is when that engine started.
	// +optional
	LoadBegan metav1.Time `json:"loadBegan,omitzero"`

	// EndpointURL is the base URL for OpenAI clients inside the cluster.
	// +optional
	EndpointURL string `json:"endpointURL,omitempty"`
	// ServedModels are the names that clients may send as the model, as far as the engine's arguments tell.
	// +optional
	// +listType=atomic
	ServedModels []string `json:"servedModels,omitempty"`

	// ObservedGeneration is the generation that this status describes.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// Conditions are Ready, Degraded, AutoscalingReady and, while it is true, WaitingForDevice.
	// +optional
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}
