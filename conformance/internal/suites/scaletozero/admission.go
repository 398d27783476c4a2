package scaletozero

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/probe"
	"github.com/assay-project/assay/conformance/internal/stack"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/reports"
)

const (
	queueLimit = 3
	// refusalLimit tells a refusal from a request that is held.
	refusalLimit = 10 * time.Second
	// heldPeriod is how long the other requests must outlast a refusal.
	heldPeriod = 2 * time.Second
)

// Admission checks that the gateway refuses what it cannot hold, in a way that a client can act on.
var Admission = harness.Check{
	ID:    reports.CheckScaleAdmission,
	Level: reports.LevelScaleToZero,
	Summary: "When the queue is full, the next request is refused at once, and the others stay held. " +
		"For an `LLMService`, that refusal is 429; on another stack it may also be 503. " +
		"In an `LLMService`'s reject mode, a cold request gets 503 and still wakes the backend. " +
		"An `LLMService`'s refusals have `Retry-After`, and show in its gateway's metrics",
	Uses: harness.UsesOwnService,
	Faults: []harness.Fault{{
		Name: "unbounded-queue", Does: "The queue has no real limit", Cause: "expected 429",
		Tamper: func(m workload.Spec) { m.Rescale(func(s *workload.Scaling) { s.Queue = 10_000 }) },
	}},
	Run: admission,
}

func admission(ctx context.Context, t *harness.T) (string, error) {
	holding, err := t.Apply(ctx, "keepalive", staysCold)
	if err != nil {
		return "", harness.Unobserved(err)
	}
	if !holding.ShowsGateway() {
		return overflowFromOutside(ctx, t, holding)
	}
	rejecting, err := t.Apply(ctx, "reject", func(m workload.Spec) {
		staysCold(m)
		m.Reject()
	})
	if err != nil {
		return "", harness.Unobserved(err)
	}
	for _, service := range []*harness.Service{holding, rejecting} {
		if err := service.AwaitCold(ctx); err != nil {
			return "", harness.Unobserved(err)
		}
	}

	if err := overflow(ctx, t, holding); err != nil {
		return "", err
	}
	if err := reject(ctx, t, rejecting); err != nil {
		return "", err
	}
	return fmt.Sprintf("with %d requests held, the next got 429; in reject mode a cold request got 503 and woke the "+
		"backend; both had Retry-After and show in the metrics", queueLimit), nil
}

// staysCold makes a service with a short queue, whose backend fits no node and so takes no device.
func staysCold(m workload.Spec) {
	m.Disposable()
	m.Unschedulable()
	m.Rescale(func(s *workload.Scaling) { s.Queue, s.ActivationTimeout = queueLimit, 10*time.Minute })
}

// overflowFromOutside is for a stack that does not say how many requests it holds. It sends one more than the limit
// at once, so exactly one of them must be refused.
func overflowFromOutside(ctx context.Context, t *harness.T, service *harness.Service) (string, error) {
	if err := service.AwaitCold(ctx); err != nil {
		return "", harness.Unobserved(err)
	}
	holding, release := context.WithCancel(ctx)
	var requests sync.WaitGroup
	defer requests.Wait()
	defer release()
	// A slow port-forward must not count against the stack.
	var connected sync.WaitGroup
	ended := make(chan probe.Record, queueLimit+1)
	for range queueLimit + 1 {
		connected.Add(1)
		requests.Go(func() {
			arrive := sync.OnceFunc(connected.Done)
			defer arrive()
			ended <- service.Gateway.Send(holding, probe.Request{Prompt: t.Profile.KnownAnswer.Prompt, OnConnected: arrive})
		})
	}
	connected.Wait()

	t.Waiting(ctx, "a request beyond the queue limit to be refused")
	var refusal probe.Record
	select {
	case refusal = <-ended:
	case <-time.After(refusalLimit):
		return "", fmt.Errorf("with a limit of %d, expected 429 or 503 for one of %d requests, but all were still held "+
			"after %s: the stack does not limit the requests that it holds", queueLimit, queueLimit+1, refusalLimit)
	}
	if refusal.Status != http.StatusTooManyRequests && refusal.Status != http.StatusServiceUnavailable {
		return "", fmt.Errorf("beyond the queue limit: %w", harness.Unexpected("429 or 503", refusal))
	}
	select {
	case another := <-ended:
		expected := fmt.Sprintf("%d requests to stay held", queueLimit)
		return "", fmt.Errorf("within the queue limit: %w", harness.Unexpected(expected, another))
	case <-time.After(heldPeriod):
	}
	return fmt.Sprintf("with %d requests held, one more got %d", queueLimit, refusal.Status), nil
}

func overflow(ctx context.Context, t *harness.T, service *harness.Service) error {
	holding, release := context.WithCancel(ctx)
	var held sync.WaitGroup
	defer held.Wait()
	defer release()
	for range queueLimit {
		held.Go(func() { service.Gateway.Question(holding, harness.AsJSON) })
	}
	what := fmt.Sprintf("the gateway to hold %d requests", queueLimit)
	if err := t.Await(ctx, what, t.Profile.Limits.Request.Duration, service.Pending(queueLimit)); err != nil {
		return err
	}
	return refused(ctx, service, "beyond the queue limit", http.StatusTooManyRequests, stack.RefusalQueueFull)
}

func reject(ctx context.Context, t *harness.T, service *harness.Service) error {
	if err := refused(ctx, service, "in reject mode", http.StatusServiceUnavailable, stack.RefusalColdStart); err != nil {
		return err
	}
	what := "the rejected request to wake the backend"
	return t.Await(ctx, what, t.Profile.Limits.Ready.Duration, func(ctx context.Context) error {
		backend, err := service.Backend(ctx)
		if err == nil && backend.ScaledTo() == 0 {
			return errors.New("it is still scaled to zero")
		}
		return err
	})
}

func refused(ctx context.Context, service *harness.Service, when string, status int, reason stack.Refusal) error {
	gateway := service.Gateway
	gateway.Limit = refusalLimit
	if err := harness.RefusedWith(status, gateway.Question(ctx, harness.AsJSON)); err != nil {
		return fmt.Errorf("%s: %w", when, err)
	}
	return service.Counted(ctx, reason, 1)
}
