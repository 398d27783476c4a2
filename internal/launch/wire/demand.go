package wire

import "time"

// DemandAnnotation is on each gateway pod. The gateway keeps a [Demand] in it, as JSON, for the operator to read.
const DemandAnnotation = "serving.noctaya.io/demand"

// Demand is what one gateway replica knows of the demand of all. It changes seldom enough for the API server to carry.
type Demand struct {
	// Replicas is the number of backends that the admitted requests call for, before the service's bounds apply.
	// It is zero while the service is idle.
	Replicas int32 `json:"replicas"`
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
