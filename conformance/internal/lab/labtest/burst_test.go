//go:build lab

package labtest

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/lab"
	"github.com/assay-project/assay/operator/api/v1alpha1"
)

// BenchmarkScaleOut times how soon a burst has its second replica asked for, with the HorizontalPodAutoscaler at
// Kubernetes' default period. Its baseline is how soon that autoscaler sees the same burst. Half the bursts are cold.
func BenchmarkScaleOut(b *testing.B) {
	const rounds, target, streams = 4, 2, 4
	c, ctx := startCluster(b, "nvidia", lab.Config{Devices: 2, HPASyncPeriod: 15 * time.Second}), b.Context()
	var asked, seenByHPA []float64
	for round := range rounds {
		run := c.attempt(b, fmt.Sprint("burst", round), nil)
		service := crowd(b, run, "model", 1, func(s *v1alpha1.Scaling) { s.Max, s.Target = 2, target })[0]
		if warm := round%2 == 1; warm {
			_, err := service.Wake(ctx, harness.AsJSON)
			must(b, err)
		}

		began := time.Now()
		stop := service.Gateway.Load(ctx, streams)
		await(b, "two replicas", func(ctx context.Context) (bool, error) {
			backend, err := service.Backend(ctx)
			return err == nil && backend.ScaledTo() == 2, err
		})
		asked = append(asked, time.Since(began).Seconds())
		must(b, kube.Await(ctx, "the autoscaler to see the burst", time.Minute, c.hpaSeesDemand(service)))
		seenByHPA = append(seenByHPA, time.Since(began).Seconds())
		_, err := stop()
		must(b, err)
		must(b, run.End(ctx))
	}
	b.Logf("asked for after %.2f; seen by the autoscaler after %.1f", asked, seenByHPA)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(slices.Max(asked), "worst-s")
	b.ReportMetric(median(seenByHPA), "hpa-median-s")
	if slices.Max(asked) > 1 {
		b.Errorf("the second replica was asked for after %.2f s (target 1)", slices.Max(asked))
	}
}

// hpaSeesDemand holds once the autoscaler's last look found more than one request for each of two replicas.
func (c cluster) hpaSeesDemand(service *harness.Service) kube.Condition {
	return func(ctx context.Context) error {
		var hpa autoscalingv2.HorizontalPodAutoscaler
		key := client.ObjectKey{Namespace: service.Service.Namespace, Name: "keda-hpa-" + service.Name()}
		if err := c.Get(ctx, key, &hpa); err != nil {
			return err
		}
		for _, metric := range hpa.Status.CurrentMetrics {
			if metric.External != nil && metric.External.Current.AverageValue.CmpInt64(1) > 0 {
				return nil
			}
		}
		return fmt.Errorf("it wants %d replicas", hpa.Status.DesiredReplicas)
	}
}
