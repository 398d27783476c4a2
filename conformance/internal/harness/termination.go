package harness

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/probe"
)

// leastOverlap is how long tokens must still come after kubelet began to stop the engine. An engine that
// is not drained has been signalled, and has aborted, well within it.
const leastOverlap = 500 * time.Millisecond

// kubeletReaction is how long after a deletion kubelet is taken to have acted, if it never says when it did.
// Older kubelets drop a pod's events once a long load has failed many probes.
const kubeletReaction = 3 * time.Second

// LengthenStreams is the advice for a stream that ended before a check could act on it.
const LengthenStreams = "give the engine a longer context, and raise longStream.tokens in the profile"

// Survives judges a stream whose pod has just been deleted or evicted, and returns once that pod is gone.
// The stream must provably have been in flight when the termination began, and be complete within the drain timeout.
func (s *Service) Survives(ctx context.Context, stream Stream, deleted time.Time) (observed string, err error) {
	stopping := s.watchStopping(ctx, stream)
	s.t.Waiting(ctx, "the stream to end")
	record := stream.Wait()
	if err := judgeDrained(record, deleted, s.Scaling().DrainTimeout); err != nil {
		return "", fmt.Errorf("the stream did not survive the termination of %s: %w", stream.Pod.Name, err)
	}
	if err := s.t.RemovePod(ctx, stream.Pod); err != nil {
		return "", err
	}

	if !stopping.announced && s.KubeletSaid("Killing", stream.Pod)(ctx) == nil {
		stopping.doubt = errors.New("kubelet said that it was stopping the pod only after the stream")
	}
	overlap := record.LastToken.Sub(stopping.time)
	if stopping.doubt != nil || overlap < leastOverlap {
		tooShort := errors.New("the stream was complete, but not provably in flight when termination started; " +
			LengthenStreams)
		return "", Inconclusive(errors.Join(tooShort, stopping.doubt))
	}
	return fmt.Sprintf("a stream of %d chunks went on for %s into the termination of %s, and was complete",
		record.Chunks, overlap.Round(10*time.Millisecond), stream.Pod.Name), nil
}

// judgeDrained needs a stream to be complete within the drain timeout. One whose tokens kept coming for all of that
// time was too long for this engine, and shows nothing against the drain.
func judgeDrained(record probe.Record, deleted time.Time, timeout time.Duration) error {
	took := record.End.Sub(deleted)
	switch {
	case took <= timeout:
		return record.NotDegenerate()
	case record.LastToken.Sub(deleted) > timeout*9/10:
		return Unobserved(fmt.Errorf("it needs longer than the drain timeout of %s; "+
			"the engine slowed down after it was timed, so raise scaling.drainTimeout, or lower longStream.tokens", timeout))
	}
	late := fmt.Errorf("it ended %s after its pod was deleted, expected within the drain timeout of %s", took, timeout)
	return errors.Join(record.NotDegenerate(), late)
}

// stopping is a time at which kubelet had begun to stop a pod.
type stopping struct {
	time time.Time
	// announced is true if kubelet had said so by then.
	announced bool
	// doubt is nil if the engine itself was still generating afterwards: tokens out of a gateway's buffer prove nothing.
	doubt error
}

// watchStopping returns once kubelet has said that it stops the stream's pod, or the stream has ended.
func (s *Service) watchStopping(ctx context.Context, stream Stream) stopping {
	look := func(announced bool) stopping {
		now := time.Now()
		running, err := s.Running(ctx, stream.Pod)
		if running == 0 {
			err = cmp.Or(err, errors.New("the engine had already finished"))
		}
		return stopping{time: now, announced: announced, doubt: err}
	}
	what, killing := "kubelet to begin stopping "+stream.Pod.Name, s.KubeletSaid("Killing", stream.Pod)
	if s.t.Await(ctx, what, kubeletReaction, killing) == nil {
		return look(true)
	}

	assumed := look(false)
	streaming, ended := context.WithCancel(ctx)
	go func() {
		defer ended()
		stream.Wait()
	}()
	if kube.Await(streaming, what, s.Gateway.Limit, killing) == nil {
		return look(true) // a busy kubelet was late
	}
	return assumed
}
