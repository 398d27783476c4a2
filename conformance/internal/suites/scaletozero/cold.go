package scaletozero

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/assay-project/assay/conformance/internal/harness"
)

// cold: a request to a backend at zero wakes it, and gets the known answer as a complete stream.
func cold(ctx context.Context, run *harness.Run, service *harness.Service) (string, error) {
	if err := service.AwaitZero(ctx); err != nil {
		return "", harness.Unobserved(fmt.Errorf("no request can be cold: %w", err))
	}
	start := watchStart(ctx, service)
	record, err := service.Wake(ctx, harness.AsStream)
	if err != nil {
		return "", err
	}
	var ready []corev1.Pod
	if err := run.Await(ctx, "the woken backend to be ready", run.Profile.Limits.Ready.Duration, service.ReadyReplicas(1, &ready)); err != nil {
		return "", err
	}
	start.record(run, record.FirstToken)
	run.SawReplicas(len(ready))
	return fmt.Sprintf("a cold request started the pod %s, and got its first token after %s; the stream was complete: %.60q",
		ready[0].Name, record.FirstToken.Sub(start.sent).Round(10*time.Millisecond), record.Content), nil
}
