package harness

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/probe"
	"github.com/assay-project/assay/operator/api/v1alpha1"
)

// HTTP leads to the gateway.
func (s *Service) HTTP() *http.Client { return s.Gateway.Client.HTTP }

// Healthy holds if the gateway answers its health route.
func (s *Service) Healthy(ctx context.Context) error {
	_, err := Get(ctx, s.HTTP(), "/healthz")
	return err
}

// Metrics scrapes the gateway.
func (s *Service) Metrics(ctx context.Context) (Metrics, error) {
	return Scrape(ctx, s.HTTP(), "/metrics")
}

// RollGateway begins a rollout of the gateway, as `kubectl rollout restart` does.
func (s *Service) RollGateway(ctx context.Context) error {
	return s.t.roll(ctx, v1alpha1.GatewayName(s.Name))
}

func (t *T) roll(ctx context.Context, deployment string) error {
	const restart = `{"spec":{"template":{"metadata":{"annotations":{"kubectl.kubernetes.io/restartedAt":%q}}}}}`
	patch := fmt.Appendf(nil, restart, time.Now().Format(time.RFC3339Nano))
	deployments := t.Cluster.Clientset.AppsV1().Deployments(t.Namespace.Name)
	_, err := deployments.Patch(ctx, deployment, types.MergePatchType, patch, metav1.PatchOptions{})
	return err
}

// Pending holds if the gateway's queue route shows exactly count requests.
func (s *Service) Pending(count int) kube.Condition {
	return func(ctx context.Context) error {
		body, err := Get(ctx, s.HTTP(), "/noctaya/queue")
		if err != nil {
			return err
		}
		var queue struct{ Pending *float64 }
		err = json.Unmarshal(body, &queue)
		if err != nil || queue.Pending == nil || *queue.Pending != float64(count) {
			return fmt.Errorf("/noctaya/queue says %.100q", body)
		}
		return nil
	}
}

// NoDemand holds if the gateway has no request, and asks for no replica.
func (s *Service) NoDemand(ctx context.Context) error {
	metrics, err := s.Metrics(ctx)
	if err != nil {
		return err
	}
	demand, err := metrics.Sum(MetricDemand)
	if err != nil {
		return err
	}
	if demand != 0 {
		return fmt.Errorf("%s is %g", MetricDemand, demand)
	}
	return s.Pending(0)(ctx)
}

// countLimit is how long a gateway gets to count a refusal that it has sent.
const countLimit = 5 * time.Second

// Counted fails unless the gateway's metrics show exactly count rejections for reason. That also
// tells the gateway's refusals from any that the API server made on the way.
func (s *Service) Counted(ctx context.Context, reason string, count int) error {
	return kube.Await(ctx, "the gateway to count its refusals", countLimit, func(context.Context) error {
		metrics, err := s.Metrics(ctx) // a slow scrape may outlast the wait
		if err != nil {
			return Unobserved(err)
		}
		if got := metrics.Rejections(reason); got != count {
			return fmt.Errorf("%s{reason=%q} is %d, expected %d", MetricRejections, reason, got, count)
		}
		return nil
	})
}

// RefusedWith fails unless the response has the status, and a Retry-After that a client can follow.
func RefusedWith(status int, record probe.Record) error {
	switch {
	case record.Status == 0:
		return fmt.Errorf("expected %d, but the request was still unanswered after %.0f s: %w",
			status, record.End.Sub(record.Start).Seconds(), record.TransportErr())
	case record.Status != status:
		return fmt.Errorf("expected %d, got %d %.200q", status, record.Status, record.Body)
	}
	_, notSeconds := strconv.ParseUint(record.RetryAfter, 10, 31)
	_, notDate := http.ParseTime(record.RetryAfter)
	if notSeconds != nil && notDate != nil {
		return fmt.Errorf("expected Retry-After with the %d, got %q", status, record.RetryAfter)
	}
	return nil
}
