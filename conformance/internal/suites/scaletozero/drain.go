package scaletozero

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/assay-project/assay/conformance/internal/harness"
)

// overlap is how long tokens must still come after kubelet began to stop the engine. An engine that
// is not drained has been signalled, and has aborted, well within it.
const overlap = 500 * time.Millisecond

// kubeletReaction is far more than kubelet takes to act on a deletion.
const kubeletReaction = 3 * time.Second

// drain: a stream that is provably in flight when its pod's termination starts completes within the drain timeout.
func drain(ctx context.Context, run *harness.Run, service *harness.Service) (string, error) {
	if _, err := service.Wake(ctx, harness.AsJSON); err != nil {
		return "", harness.Unobserved(err)
	}
	stream, err := service.StartStream(ctx)
	if err != nil {
		return "", harness.Unobserved(err)
	}
	deleted := time.Now()
	if err := run.Cluster.Delete(ctx, stream.Pod); err != nil {
		return "", harness.Unobserved(err)
	}
	stopping, proofErr := inFlightWhileStopping(ctx, run, service, stream.Pod)

	run.Waiting("the stream to end")
	record := stream.Wait()
	if err := record.NotDegenerate(); err != nil {
		return "", fmt.Errorf("the stream did not survive the termination of %s: %w", stream.Pod.Name, err)
	}
	if proofErr != nil || record.LastToken.Sub(stopping) < overlap {
		return "", harness.Unobserved(errors.Join(errors.New(
			"the stream was complete, but not provably in flight when termination started; raise longStream.tokens in the profile"), proofErr))
	}
	took, limit := record.End.Sub(deleted), service.Scaling().DrainTimeout.Duration
	if took > limit {
		return "", fmt.Errorf("the stream ended %s after its pod was deleted, expected within the drain timeout of %s", took, limit)
	}
	if err := run.RemovePod(ctx, stream.Pod); err != nil {
		return "", err
	}
	return fmt.Sprintf("a stream of %d chunks went on for %s into the termination of %s, and was complete",
		record.Chunks, record.LastToken.Sub(stopping).Round(10*time.Millisecond), stream.Pod.Name), nil
}

// inFlightWhileStopping returns a time at which kubelet had begun to stop the pod, and after which
// the engine itself was still generating: tokens out of a gateway's buffer prove nothing.
func inFlightWhileStopping(ctx context.Context, run *harness.Run, service *harness.Service, pod *corev1.Pod) (time.Time, error) {
	// Older kubelets drop a pod's events once a long load has failed many probes.
	_ = run.Await(ctx, "kubelet to begin stopping "+pod.Name, kubeletReaction, service.KubeletSaid("Killing", pod))
	stopping := time.Now()
	if running, err := service.Running(ctx, pod); err != nil || running == 0 {
		return stopping, cmp.Or(err, errors.New("the engine had already finished"))
	}
	return stopping, nil
}
