//go:build lab

package labtest

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/lab"
	"github.com/assay-project/assay/conformance/internal/stack/noctaya/checks"
	"github.com/assay-project/assay/devices"
	routerv1 "github.com/assay-project/assay/operator/api/router/v1alpha1"
	"github.com/assay-project/assay/operator/api/v1alpha1"
)

// BenchmarkSoak keeps streams in flight for five minutes of scale-outs, scale-ins, graceful pod deletions
// and rollouts of the gateway and of the router, through which they all go.
// Its baseline is the count of streams sent: every one must be complete.
func BenchmarkSoak(b *testing.B) {
	const length = 5 * time.Minute
	c, ctx := startCluster(b, "nvidia", lab.Config{Devices: 3}), b.Context()
	run := c.attempt(b, "soak", func(profile *devices.Profile) { profile.Service.Spec.Endpoint.Replicas = 2 })
	service, err := run.Main(ctx)
	must(b, err)
	router, err := checks.AddRouter(ctx, run, "models", routerv1.ModelRouterSpec{})
	must(b, err)
	await := func(what string, condition kube.Condition) { must(b, kube.Await(ctx, what, 2*time.Minute, condition)) }
	podsAre := func(selector string, count int) kube.Condition {
		return func(ctx context.Context) error {
			pods, err := c.PodsMatching(ctx, run.Namespace.Name, selector)
			if len(pods) != count || len(kube.ReadyOnly(pods)) != count {
				return errors.Join(err, errors.New(kube.Describe(pods...)))
			}
			return nil
		}
	}
	backends, gateways := v1alpha1.LabelRuntime, v1alpha1.LabelGateway

	streams, cycles := 0, 0
	finish := func(stop func() (int, error)) {
		completed, err := stop()
		if streams += completed; err != nil {
			b.Fatal(fmt.Errorf("after %d streams: %w", streams, err))
		}
	}
	steady := router.To(service).Load(ctx, 2)
	for began := time.Now(); time.Since(began) < length; cycles++ {
		burst := router.To(service).Load(ctx, 8)
		await("a scale-out", podsAre(backends, 2))
		ready, err := service.AwaitReplicas(ctx, "a pod to delete", 2, 2*time.Minute)
		must(b, err)
		must(b, c.Delete(ctx, &ready[cycles%2]))
		must(b, checks.Roll(ctx, run, v1alpha1.GatewayName(service.Name())))
		must(b, router.Roll(ctx))
		await("the deleted pod's replacement", podsAre(backends, 2))
		await("the rollout", c.RolledOut(run.Namespace.Name, v1alpha1.GatewayName(service.Name())))
		await("the old gateways to go", podsAre(gateways, 2))
		await("the router's rollout", c.RolledOut(run.Namespace.Name, routerv1.DeploymentName(router.Name)))
		await("the old router to go", podsAre(router.Selector(), 1))
		finish(burst)
		await("a scale-in", podsAre(backends, 1))
	}
	finish(steady)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(streams), "complete-streams")
	b.ReportMetric(float64(cycles), "cycles")
}
