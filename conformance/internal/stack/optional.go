package stack

import (
	"context"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"

	"github.com/assay-project/assay/conformance/internal/workload"
)

// Where a stack offers more than every stack does, the checks ask for that too.

// Renderer is a Driver that can show what it would make of a Spec, with no cluster.
type Renderer interface {
	// Render calls keep for the evidence: what it was given, and what it made.
	Render(m workload.Spec, keep func(name string, value any)) (Rendered, error)
}

// Rendered is a backend before it runs.
type Rendered struct {
	Template *corev1.PodTemplateSpec
	// Claims are the ResourceClaimTemplates that come with it.
	Claims []*resourcev1.ResourceClaimTemplate
}

// Gateway is a Service with a gateway of its own that shows its state. Such a gateway is held to more: it refuses
// with Retry-After, counts its refusals, and honours [workload.Spec.Rejects].
type Gateway interface {
	// Healthy holds if the gateway answers its health route.
	Healthy(context.Context) error
	// Pending is the number of requests that it holds or relays.
	Pending(context.Context) (int, error)
	// Metrics scrapes it.
	Metrics(context.Context) (Metrics, error)
}

// Metrics is one scrape of a Gateway.
type Metrics struct {
	Text []byte
	// Demand is what the gateway tells the autoscaler.
	Demand float64
	// Refusals has the count of requests that it has refused for each reason.
	Refusals map[Refusal]int
}

// Refusal is a reason for which a Gateway refuses a request.
type Refusal string

// The reasons that checks bring about.
const (
	RefusalQueueFull    Refusal = "queue_full"
	RefusalColdStart    Refusal = "cold_start"
	RefusalTimeout      Refusal = "activation_timeout"
	RefusalUnauthorized Refusal = "unauthorized"
)

// Explainer is a Service whose status says why its backend does not start.
type Explainer interface {
	// SaysPullFailed holds if the status says that the engine's image cannot be pulled.
	SaysPullFailed(context.Context) error
}

// Prewarmer is a Service whose weights a Job fetches.
type Prewarmer interface {
	// PrewarmJob returns that Job, or says why there is none.
	PrewarmJob(context.Context) (*batchv1.Job, error)
}

// Editor is a Service that can be changed while it runs.
type Editor interface {
	// Edit applies a change to the service as it is in the cluster.
	Edit(context.Context, func(workload.Spec)) error
}
