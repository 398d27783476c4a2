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
	"github.com/assay-project/assay/operator/api/v1alpha1"
)

// Wake gets the known answer through the gateway. In reject mode it retries, as a client would.
func (s *Service) Wake(ctx context.Context, delivery Delivery) (record probe.Record, err error) {
	waitErr := s.run.Await(ctx, "an answer from "+s.Name, s.Gateway.Limit, func(ctx context.Context) error {
		record, err = s.Gateway.Answer(ctx, delivery)
		if record.Status == http.StatusServiceUnavailable && s.Service.Spec.Endpoint.ColdStart.Mode == v1alpha1.ColdStartReject {
			return err
		}
		return nil
	})
	return record, cmp.Or(waitErr, err)
}

// KeepAwake sends one small request after another, unjudged, until stop is called or a cold start's time has passed twice.
func (s *Service) KeepAwake(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithTimeout(ctx, 2*s.Gateway.Limit)
	var sender sync.WaitGroup
	sender.Go(func() {
		for ctx.Err() == nil {
			s.Gateway.Question(ctx, AsJSON)
			select {
			case <-ctx.Done():
			case <-time.After(time.Second):
			}
		}
	})
	return func() { cancel(); sender.Wait() }
}

// Stream is a long stream in flight through the gateway.
type Stream struct {
	// Pod is generating it.
	Pod *corev1.Pod
	// Wait returns once the stream has ended.
	Wait func() probe.Record
}

// StartStream returns once a long stream has its first token, and the pod that generates it is known.
// Nothing else may be in flight.
func (s *Service) StartStream(ctx context.Context) (Stream, error) {
	var ready []corev1.Pod
	if err := s.run.Await(ctx, "a ready backend", s.run.Profile.Limits.ColdStart.Duration, s.ReadyReplicas(1, &ready)); err != nil {
		return Stream{}, err
	}
	started, ended := make(chan struct{}), make(chan probe.Record, 1)
	go func() { ended <- s.Gateway.LongStream(ctx, func() { close(started) }) }()
	stream := Stream{Wait: sync.OnceValue(func() probe.Record { return <-ended })}
	select {
	case <-started:
	case record := <-ended:
		return stream, errors.Join(errors.New("the stream ended before it was seen in flight"), record.Complete())
	}
	err := kube.Await(ctx, "a pod to be generating the stream", s.run.Profile.Limits.Request.Duration, func(ctx context.Context) error {
		pods, err := s.Replicas(ctx)
		for _, pod := range kube.ReadyOnly(pods) {
			var running int
			if running, err = s.Running(ctx, &pod); running > 0 {
				stream.Pod = &pod
				return nil
			}
		}
		if len(ended) > 0 {
			return kube.Final(errors.Join(fmt.Errorf("it ended first"), stream.Wait().Complete(), err))
		}
		return cmp.Or(err, errors.New("none is"))
	})
	return stream, err
}

// Load keeps a number of long streams in flight for at most limit. stop lets them finish, and
// returns how many there were and what was wrong with the first that was unsound.
func (m Model) Load(ctx context.Context, streams int, limit time.Duration) (stop func() (completed int, err error)) {
	sending, stopSending := context.WithTimeout(ctx, limit)
	var (
		workers   sync.WaitGroup
		mu        sync.Mutex // guards completed and first
		completed int
		first     error
	)
	for range streams {
		workers.Go(func() {
			for sending.Err() == nil {
				err := m.LongStream(ctx, nil).NotDegenerate()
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
