package wire

import (
	"slices"
	"time"
)

// DemandAnnotation is on each gateway pod. The gateway keeps a [Demand] in it, as JSON, for the operator to read.
const DemandAnnotation = "serving.noctaya.io/demand"

// Demand is what one gateway replica knows of the demand of all. It changes seldom enough for the API server to carry.
type Demand struct {
	// Replicas is the number of backends that the admitted requests call for, before the service's bounds apply.
	// It is zero while the service is idle.
	Replicas int32 `json:"replicas"`
	// Waiting is the number of requests that are held because no backend is ready. It may be a second old.
	Waiting int32 `json:"waiting,omitempty"`
	// IdleSince is when the demand ended, or when the gateway started. It is set only while Replicas is zero.
	IdleSince time.Time `json:"idleSince,omitzero"`
}

// Obstacle is what a gateway learns from its LLMService's status of why no backend is ready.
type Obstacle struct {
	// NoDevice is true while the condition WaitingForDevice is.
	NoDevice bool
	// Failure is the reason of the condition Degraded, while that is true.
	Failure string
}

// IsLasting reports whether a wake will come to nothing for as long as nobody acts, or gives up a device.
func (o Obstacle) IsLasting() bool {
	podFailures := []string{"ImagePullFailed", "OOMKilled", "CrashLoopBackOff", "ContainerConfigError"}
	return o.NoDevice || slices.Contains(podFailures, o.Failure)
}
