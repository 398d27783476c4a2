package checks

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/probe"
	"github.com/assay-project/assay/conformance/internal/stack"
	"github.com/assay-project/assay/reports"
)

const (
	// The gateway gets noticeRequests to notice the bad backend, and is judged by the judgedRequests that follow.
	noticeRequests, judgedRequests = 20, 100
	// clients send at once, so that a gateway which prefers the idlest backend has a reason to try each.
	clients = 4
)

// BadBackend checks that one backend which fails every request does not take the service down with it.
var BadBackend = harness.Check{
	ID:    "extended.bad-backend",
	Level: reports.LevelScaleToZero,
	Summary: "A ready pod that answers 500 gets at most a quarter of an equal share of the requests, once the " +
		"gateway has tried it. " +
		"All the other requests are served",
	Features: []stack.Feature{stack.FeatureBadBackends},
	Uses:     harness.UsesMainService,
	Faults: []harness.Fault{harness.StubFault("fitful-backend",
		"The bad backend fails only one request in twenty, so the gateway keeps it", "was not set aside")},
	Run: harness.OnMain(badBackend),
}

func badBackend(ctx context.Context, t *harness.T, service *harness.Service) (string, error) {
	good, stop, err := service.Warm(ctx)
	if err != nil {
		return "", harness.Unobserved(err)
	}
	defer stop()
	bad, err := addBadPod(ctx, t, service, good[0].Spec.NodeName)
	if err != nil {
		return "", err
	}
	sender := &sender{gateway: service.Gateway}

	// A gateway that never learns of the pod would otherwise pass.
	what := "the gateway to try the bad backend"
	err = t.Await(ctx, what, t.Profile.Limits.Ready.Duration, func(ctx context.Context) error {
		sender.send(ctx, noticeRequests)
		if tried, err := bad.Requests(ctx); err != nil || tried > 0 {
			return err
		}
		return errors.New("it has had no request")
	})
	if err != nil {
		return "", harness.Unobserved(err)
	}
	sender.send(ctx, noticeRequests)
	stop()

	before, err := bad.Requests(ctx)
	if err != nil {
		return "", err
	}
	failures := sender.send(ctx, judgedRequests)
	after, err := bad.Requests(ctx)
	if err != nil {
		return "", err
	}
	// The requests may have brought more replicas. A bad pod that Kubernetes took out of service would show nothing.
	ready, err := service.ReadyReplicas(ctx, 1)
	if err := cmp.Or(err, bad.Ready(ctx)); err != nil {
		return "", harness.Unobserved(err)
	}
	good = slices.DeleteFunc(ready, func(pod corev1.Pod) bool { return pod.Name == bad.Pod.Name })
	backends := len(good) + 1
	reached, most := after-before, judgedRequests/backends/4
	switch {
	case reached > most:
		return "", fmt.Errorf("the bad backend was not set aside: as one of %d, it got %d of %d requests, expected "+
			"at most %d", backends, reached, judgedRequests, most)
	case len(failures) > reached:
		return "", fmt.Errorf("%d of %d requests failed, although the bad backend got only %d; the last: %w",
			len(failures), judgedRequests, reached, failures[len(failures)-1])
	}
	return fmt.Sprintf("the gateway tried the bad backend with %d requests, then gave it %d of %d, and %d were served",
		before, reached, judgedRequests, judgedRequests-len(failures)), nil
}

// sender numbers its prompts, so that a gateway which keeps a conversation on one backend sees each as new.
type sender struct {
	gateway harness.Model
	sent    atomic.Int64
}

// send shares count short requests among the clients, and returns the error of each that failed.
func (s *sender) send(ctx context.Context, count int) (failures []error) {
	var (
		running sync.WaitGroup
		mu      sync.Mutex // guards failures
	)
	for range clients {
		running.Go(func() {
			for range count / clients {
				prompt := fmt.Sprintf("%d is a number. Say something about it.", s.sent.Add(1))
				err := s.gateway.Send(ctx, probe.Request{Prompt: prompt, MaxTokens: 8}).Complete()
				if err != nil {
					mu.Lock()
					failures = append(failures, err)
					mu.Unlock()
				}
			}
		})
	}
	running.Wait()
	return failures
}
