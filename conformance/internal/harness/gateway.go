package harness

import (
	"context"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/probe"
	"github.com/assay-project/assay/conformance/internal/stack"
)

// The conditions of this file ask a stack.Gateway for its own account. For any other service they go by what can be
// seen from outside.

// ShowsGateway reports whether the service has a gateway that shows its state, and so is held to more.
func (s *Service) ShowsGateway() bool {
	_, shows := s.Handle.(stack.Gateway)
	return shows
}

// Healthy holds if the service's address is ready for requests.
func (s *Service) Healthy(ctx context.Context) error {
	if gateway, ok := s.Handle.(stack.Gateway); ok {
		return gateway.Healthy(ctx)
	}
	return s.Handle.Ready(ctx)
}

// Pending holds if the gateway has exactly count requests or, where it does not say, if the engines have.
func (s *Service) Pending(count int) kube.Condition {
	read := s.generating
	if gateway, ok := s.Handle.(stack.Gateway); ok {
		read = gateway.Pending
	}
	return func(ctx context.Context) error {
		pending, err := read(ctx)
		if err == nil && pending != count {
			return fmt.Errorf("it has %d requests", pending)
		}
		return err
	}
}

// generating is the number of requests that the ready engines have.
func (s *Service) generating(ctx context.Context) (total int, _ error) {
	pods, err := s.Replicas(ctx)
	for _, pod := range kube.ReadyOnly(pods) {
		running, err := s.Running(ctx, &pod)
		if err != nil {
			return 0, err
		}
		total += running
	}
	return total, err
}

// NoDemand holds if the service has no request, and its gateway asks for no replica.
func (s *Service) NoDemand(ctx context.Context) error {
	if gateway, ok := s.Handle.(stack.Gateway); ok {
		metrics, err := gateway.Metrics(ctx)
		if err != nil {
			return err
		}
		if metrics.Demand != 0 {
			return fmt.Errorf("the gateway's demand is %g", metrics.Demand)
		}
	}
	return s.Pending(0)(ctx)
}

// countLimit is how long a gateway gets to count a refusal that it has sent.
const countLimit = 5 * time.Second

// Counted fails unless the gateway's metrics show exactly count refusals for reason. That also tells the gateway's
// refusals from any that were made on the way. It is for a service that ShowsGateway.
func (s *Service) Counted(ctx context.Context, reason stack.Refusal, count int) error {
	return kube.Await(ctx, "the gateway to count its refusals", countLimit, func(context.Context) error {
		metrics, err := s.Handle.(stack.Gateway).Metrics(ctx) // a slow scrape may outlast the wait
		if err != nil {
			return Unobserved(err)
		}
		if got := metrics.Refusals[reason]; got != count {
			return fmt.Errorf("its metrics show %d for the reason %s, expected %d", got, reason, count)
		}
		return nil
	})
}

// RefusedWith fails unless the response has the status, and a Retry-After that a client can follow.
func RefusedWith(status int, record probe.Record) error {
	if record.Status != status {
		return Unexpected(strconv.Itoa(status), record)
	}
	_, notSeconds := strconv.ParseUint(record.RetryAfter, 10, 31)
	_, notDate := http.ParseTime(record.RetryAfter)
	if notSeconds != nil && notDate != nil {
		return fmt.Errorf("expected Retry-After with the %d, got %q", status, record.RetryAfter)
	}
	return nil
}

// Unexpected says what became of a request, beside what was expected of it.
func Unexpected(expected string, record probe.Record) error {
	if record.Status == 0 {
		return fmt.Errorf("expected %s, but the request was still unanswered after %.0f s: %w",
			expected, record.End.Sub(record.Start).Seconds(), record.TransportErr())
	}
	return fmt.Errorf("expected %s, got %d %.200q", expected, record.Status, record.Body)
}
