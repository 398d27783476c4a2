package harness

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/probe"
)

// Wake gets the known answer through the gateway. In reject mode it retries, as a client would.
func (s *Service) Wake(ctx context.Context, delivery Delivery) (record probe.Record, err error) {
	began := time.Now()
	rejects := s.Rejects()
	waitErr := s.t.Await(ctx, "an answer from "+s.Name(), s.Gateway.Limit, func(ctx context.Context) error {
		record, err = s.Gateway.Answer(ctx, delivery)
		if rejects && record.Status == http.StatusServiceUnavailable {
			return err
		}
		return nil
	})
	err = cmp.Or(waitErr, err)

	// A request that failed early did not give the backend its time to start.
	hadTime := time.Since(began) >= min(s.Scaling().ActivationTimeout, s.Gateway.Limit)
	if err == nil || hadTime {
		s.noteStart(ctx, err)
	}
	return record, err
}

// Warm wakes the backend without judging any answer, and returns its ready pods. They stay awake until stop is called.
//
// It also waits for pods that are leaving to go. An answer does not show that a backend will stay: it may come from
// such a pod, and nothing wakes the next unless the demand is kept up.
func (s *Service) Warm(ctx context.Context) (ready []corev1.Pod, stop func(), err error) {
	stop = s.KeepAwake(ctx)
	ready, err = s.awaitSteady(ctx)
	if err != nil {
		stop()
		return nil, nil, err
	}
	return ready, stop, nil
}

// awaitSteady returns the ready pods at a moment when none is leaving.
func (s *Service) awaitSteady(ctx context.Context) ([]corev1.Pod, error) {
	limits := s.t.Profile.Limits
	// Each replica may be scaled away in turn.
	for range s.Scaling().Max + 2 {
		// A pod that leaves may hold the only device, so its time does not count against the start of the next.
		if s.noneLeaving(ctx) != nil {
			if err := s.t.Await(ctx, "the pods that are leaving to go", limits.Drain.Duration, s.noneLeaving); err != nil {
				return nil, Unobserved(err)
			}
		}
		ready, err := s.AwaitReplicas(ctx, "a backend to be ready", 1, limits.ColdStart.Duration)
		s.noteStart(ctx, err)
		if err != nil || s.noneLeaving(ctx) == nil {
			return ready, err
		}
	}
	return nil, Unobserved(errors.New("the backend's pods keep being removed, although it has requests"))
}

// An autoscaler that polls sees only requests that are in flight, so KeepAwake leaves hardly a gap between its own.
const (
	requestPeriod      = 250 * time.Millisecond
	periodAfterFailure = time.Second
)

// KeepAwake sends one small request after another, unjudged, until stop is called or ctx ends.
func (s *Service) KeepAwake(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var sender sync.WaitGroup
	sender.Go(func() {
		for ctx.Err() == nil {
			record := s.Gateway.Question(ctx, AsJSON)
			period := requestPeriod
			switch {
			case record.Status != http.StatusOK:
				period = periodAfterFailure
			case !s.ShowsGateway():
				period = 0 // a steady beat could fall in step with a stack's samples, and never be seen
			}
			select {
			case <-ctx.Done():
			case <-time.After(time.Until(record.Start.Add(period))):
			}
		}
	})
	return func() { cancel(); sender.Wait() }
}

// Settle returns the pods of a steady backend which has just given the known answer, and has no other request.
func (s *Service) Settle(ctx context.Context) ([]corev1.Pod, error) {
	ready, stop, err := s.Warm(ctx)
	if err != nil {
		return nil, err
	}
	stop()
	_, err = s.Wake(ctx, AsJSON)
	return ready, err
}

// SettleForStreams is Settle for a check that is about to judge streams. It also finds out how long those should be.
func (s *Service) SettleForStreams(ctx context.Context) ([]corev1.Pod, StreamLengths, error) {
	ready, stop, err := s.Warm(ctx)
	if err != nil {
		return nil, StreamLengths{}, err
	}
	lengths := s.MeasureStreams(ctx, &ready[0])
	stop()
	ready, err = s.Settle(ctx) // a spare replica may have left meanwhile
	return ready, lengths, err
}

// Stream is a long stream in flight through the gateway.
type Stream struct {
	// Pod is generating it.
	Pod *corev1.Pod
	// Wait returns once the stream has ended.
	Wait func() probe.Record
}

// StartStream wakes the backend. It returns once a long stream has its first token, and the pod that generates it is
// known. Nothing else may be in flight.
func (s *Service) StartStream(ctx context.Context) (Stream, error) {
	limits := s.t.Profile.Limits
	ready, lengths, err := s.SettleForStreams(ctx)
	if err != nil {
		return Stream{}, err
	}
	gateway := s.Gateway.WithStreamsOf(lengths.Long)
	started, ended := make(chan struct{}), make(chan probe.Record, 1)
	go func() { ended <- gateway.LongStream(ctx, sync.OnceFunc(func() { close(started) })) }()
	stream := Stream{Wait: sync.OnceValue(func() probe.Record { return <-ended })}
	select {
	case <-started:
	case record := <-ended:
		return stream, endedUnseen(record, nil)
	}
	// A fast engine fills its context within two seconds, so no time goes on a question whose answer is known.
	if len(ready) == 1 {
		stream.Pod = &ready[0]
		return stream, nil
	}
	what := "a pod to be generating the stream"
	err = kube.Await(ctx, what, limits.Request.Duration, func(ctx context.Context) (err error) {
		stream.Pod, err = s.generatingPod(ctx)
		if err != nil && len(ended) > 0 {
			return kube.Final(endedUnseen(stream.Wait(), err))
		}
		return err
	})
	return stream, err
}

// endedUnseen is Inconclusive for a stream that was complete. cause, if set, says what the engines showed meanwhile.
func endedUnseen(record probe.Record, cause error) error {
	unseen := errors.Join(errors.New("the stream ended before it was seen in flight"), record.Complete(), cause)
	if record.Complete() == nil {
		return Inconclusive(unseen)
	}
	return unseen
}

// generatingPod returns a ready pod whose engine has a request.
func (s *Service) generatingPod(ctx context.Context) (*corev1.Pod, error) {
	pods, err := s.Replicas(ctx)
	for _, pod := range kube.ReadyOnly(pods) {
		var running int
		running, err = s.Running(ctx, &pod)
		if running > 0 {
			return &pod, nil
		}
	}
	return nil, cmp.Or(err, errors.New("none has a request"))
}

// Load keeps a number of long streams in flight until stop is called or ctx ends. stop lets them finish, and
// returns how many there were and what was wrong with the first that was cut or degenerate.
func (m Model) Load(ctx context.Context, streams int) (stop func() (completed int, err error)) {
	sending, stopSending := context.WithCancel(ctx)
	var (
		workers   sync.WaitGroup
		mu        sync.Mutex // guards completed and first
		completed int
		first     error
	)
	tokens := cmp.Or(m.streamTokens, m.t.Profile.LongStream.Tokens)
	for i := range streams {
		// Streams of one length would all end at once, and the demand would fall to nothing each time.
		own := m.WithStreamsOf(tokens - tokens*i/(4*streams))
		workers.Go(func() {
			for sending.Err() == nil {
				err := own.LongStream(ctx, nil).NotDegenerate()
				mu.Lock()
				if err == nil {
					completed++
				} else if first == nil {
					first = fmt.Errorf("a stream under load, %s: %w", m.Via, err)
					stopSending()
				}
				mu.Unlock()
			}
		})
	}
	return func() (int, error) {
		stopSending()
		workers.Wait()
		return completed, first
	}
}
