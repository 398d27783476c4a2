package extended

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/suites/faults"
	"github.com/assay-project/assay/reports"
)

const podKilled harness.Moment = "the pod has been killed"

// BackendKilled checks what a client sees when a backend dies in the middle of a stream.
var BackendKilled = harness.Check{
	ID:    "extended.backend-killed",
	Level: reports.LevelScaleToZero,
	Summary: "The client can tell that the stream of a killed pod failed. " +
		"The next request is served",
	Uses: harness.UsesMainService,
	Faults: []harness.Fault{{
		Name: "broken-replacement", Does: "The pod that replaces a killed one answers `!!!!`", Cause: "!!!!",
		When: podKilled, Act: breakReplacement, NeedsStub: true,
	}},
	Run: harness.OnMain(backendKilled),
}

func backendKilled(ctx context.Context, t *harness.T, service *harness.Service) (string, error) {
	stream, err := service.StartStream(ctx)
	if err != nil {
		return "", harness.Unobserved(err)
	}
	if err := t.Cluster.Delete(ctx, stream.Pod, client.GracePeriodSeconds(1)); err != nil {
		return "", harness.Unobserved(err)
	}
	t.Waiting(ctx, "the stream of the killed pod to end")
	t.Reach(ctx, podKilled)
	record := stream.Wait()
	failure := record.Complete()
	switch {
	case errors.Is(record.TransportErr(), kube.ErrDropped):
		return "", harness.Unobserved(failure)
	case failure == nil && record.Tokens() >= record.MaxTokens*9/10:
		tooShort := errors.New("the stream finished before the kill took effect; " + harness.LengthenStreams)
		return "", harness.Inconclusive(tooShort)
	case failure == nil:
		return "", fmt.Errorf("the stream looks complete, with %d of %d tokens", record.Tokens(), record.MaxTokens)
	case record.ErrorEvent == "" && record.TransportError == "" && record.FinishReason == "":
		return "", fmt.Errorf("the stream stopped after %d chunks with no error, no finish reason and a clean end",
			record.Chunks)
	}
	_, err = service.Wake(ctx, harness.AsJSON)
	return fmt.Sprintf("the client could tell that its stream failed (%v), and the next request was served",
		failure), err
}

// breakReplacement gives the runtime the fault garbage-output, and returns when only a backend with that fault runs.
func breakReplacement(ctx context.Context, t *harness.T) error {
	service, err := t.Main(ctx)
	if err != nil {
		return err
	}
	if err := service.Edit(ctx, faults.GarbageOutput.Tamper); err != nil {
		return err
	}
	return kube.Await(ctx, "only a broken backend", t.Profile.Limits.ColdStart.Duration, func(ctx context.Context) error {
		answer := service.Gateway.Question(ctx, harness.AsJSON)
		pods, err := service.Replicas(ctx)
		if len(pods) != 1 || !strings.Contains(answer.Content, faults.GarbageOutput.Cause) {
			return cmp.Or(err, errors.New(kube.Describe(pods...)))
		}
		return nil
	})
}
