package noctaya

import (
	"context"
	"encoding/json"
	"fmt"
	"math"

	"github.com/assay-project/assay/conformance/internal/probe"
	"github.com/assay-project/assay/conformance/internal/stack"
)

// The gateway's metrics that checks read.
const (
	metricDemand     = "noctaya_gateway_demand"
	metricRejections = "noctaya_gateway_rejections_total"
)

// gateway leads to the service's address, with no key.
func (s *Service) gateway() probe.Client {
	return probe.Through(s.site.Cluster.ServiceClient(s.sent.Namespace(), s.sent.Name(), 80))
}

// Healthy holds if the gateway answers its health route.
func (s *Service) Healthy(ctx context.Context) error {
	_, err := s.gateway().Get(ctx, "/healthz")
	return err
}

// Pending reads the gateway's queue route.
func (s *Service) Pending(ctx context.Context) (int, error) {
	body, err := s.gateway().Get(ctx, "/noctaya/queue")
	if err != nil {
		return 0, err
	}
	var queue struct{ Pending *float64 }
	if json.Unmarshal(body, &queue) != nil || queue.Pending == nil || *queue.Pending != math.Trunc(*queue.Pending) {
		return 0, fmt.Errorf("/noctaya/queue says %.100q", body)
	}
	return int(*queue.Pending), nil
}

// Metrics scrapes the gateway.
func (s *Service) Metrics(ctx context.Context) (stack.Metrics, error) {
	scraped, err := s.gateway().Scrape(ctx, "/metrics")
	if err != nil {
		return stack.Metrics{}, err
	}
	metrics := stack.Metrics{Text: scraped.Text, Refusals: map[stack.Refusal]int{}}
	for reason, count := range scraped.SumBy(metricRejections, "reason") {
		metrics.Refusals[stack.Refusal(reason)] = int(count)
	}
	metrics.Demand, err = scraped.Sum(metricDemand)
	return metrics, err
}
