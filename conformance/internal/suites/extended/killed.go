package extended

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/kube"
)

// backendKilled: when a backend dies in mid-stream, the client can tell, and the next request is served.
func backendKilled(ctx context.Context, run *harness.Run, service *harness.Service) (string, error) {
	if _, err := service.Wake(ctx, harness.AsJSON); err != nil {
		return "", harness.Unobserved(err)
	}
	stream, err := service.StartStream(ctx)
	if err != nil {
		return "", harness.Unobserved(err)
	}
	if err := run.Cluster.Delete(ctx, stream.Pod, client.GracePeriodSeconds(1)); err != nil {
		return "", harness.Unobserved(err)
	}
	run.Waiting("the stream of the killed pod to end")
	record := stream.Wait()
	failure := record.Complete()
	switch {
	case strings.Contains(record.TransportError, kube.ErrDropped.Error()):
		return "", harness.Unobserved(failure)
	case failure == nil && record.Chunks >= record.MaxTokens*9/10:
		return "", harness.Unobserved(errors.New("the stream finished before the kill took effect; raise longStream.tokens in the profile"))
	case failure == nil:
		return "", fmt.Errorf("the stream looks complete, with %d of %d tokens", record.Chunks, record.MaxTokens)
	case record.ErrorEvent == "" && record.TransportError == "" && record.FinishReason == "":
		return "", fmt.Errorf("the stream stopped after %d chunks with no error, no finish reason and a clean end", record.Chunks)
	}
	_, err = service.Wake(ctx, harness.AsJSON)
	return fmt.Sprintf("the client could tell that its stream failed (%v), and the next request was served", failure), err
}
