package integrated

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/assay-project/assay/conformance/internal/harness"
)

// inference: the known answer comes through the gateway, as JSON and as a complete stream, from a backend that runs.
func inference(ctx context.Context, run *harness.Run) (string, error) {
	service, err := run.Main(ctx)
	if err != nil {
		return "", harness.Unobserved(err)
	}
	record, err := service.Wake(ctx, harness.AsJSON)
	if err != nil {
		return "", err
	}
	if _, err := service.Gateway.Answer(ctx, harness.AsStream); err != nil {
		return "", err
	}
	// What the backend says that it is counts, not what the runtime level's pod did.
	var ready []corev1.Pod
	if err := run.Await(ctx, "the backend that answered to be ready", run.Profile.Limits.Ready.Duration, service.ReadyReplicas(1, &ready)); err != nil {
		return "", err
	}
	service.Replica(&ready[0]).Identify(ctx)
	run.Seen.Trigger = service.Trigger(ctx)
	service.KeepState(ctx)
	return fmt.Sprintf("the gateway gave %.60q, as JSON and as a complete stream", record.Content), nil
}
