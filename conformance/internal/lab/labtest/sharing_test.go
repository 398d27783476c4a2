//go:build lab

package labtest

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/lab"
	"github.com/assay-project/assay/conformance/internal/probe"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/operator/api/v1alpha1"
)

// crowd deploys services that are cold, and that keep a backend for five minutes after a request.
func crowd(t testing.TB, run *harness.T, prefix string, count int, edit func(*v1alpha1.Scaling)) []*harness.Service {
	t.Helper()
	var services []*harness.Service
	for i := range count {
		service, err := run.Apply(t.Context(), fmt.Sprint(prefix, i), func(m workload.Spec) {
			m.Disposable()
			scaling := &m.Service.Spec.Scaling
			scaling.ScaleDownStabilization.Duration, scaling.ActivationTimeout.Duration = 5*time.Minute, 5*time.Minute
			edit(scaling)
		})
		must(t, err)
		service.Gateway.Limit = 6 * time.Minute
		services = append(services, service)
	}
	for _, service := range services {
		must(t, service.AwaitCold(t.Context()))
	}
	return services
}

func asTheyAre(*v1alpha1.Scaling) {}

// askAll sends one request to each service at once. It returns the seconds that each real answer took, in order.
func askAll(ctx context.Context, services []*harness.Service, limit time.Duration) (seconds []float64) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	var clients sync.WaitGroup
	var mu sync.Mutex // guards seconds
	for _, service := range services {
		clients.Go(func() {
			record, err := service.Gateway.Answer(ctx, harness.AsStream)
			mu.Lock()
			defer mu.Unlock()
			if err == nil {
				seconds = append(seconds, record.End.Sub(record.Start).Seconds())
			}
		})
	}
	clients.Wait()
	return seconds
}

// TestServicesShareDevices has more models than devices, first with one request each and then under steady load.
func TestServicesShareDevices(t *testing.T) {
	c, ctx := startCluster(t, "nvidia", lab.Config{Devices: 2}), t.Context()
	services := crowd(t, c.attempt(t, "sharing", nil), "model", 4, func(scaling *v1alpha1.Scaling) {
		scaling.TimeSlice.Duration = 10 * time.Second
	})
	// The limit is below the stabilization, so only yielding can meet it.
	if served := askAll(ctx, services, 4*time.Minute); len(served) != len(services) {
		t.Fatalf("%d of %d services answered", len(served), len(services))
	}

	// The first two never go idle, so only their time slices can let the others in.
	var stops []func() (int, error)
	for _, service := range services[:2] {
		stops = append(stops, service.Gateway.Load(ctx, 2))
	}
	for _, service := range services[:2] {
		_, err := service.AwaitReplicas(ctx, "a busy backend", 1, 2*time.Minute)
		must(t, err)
	}
	if served := askAll(ctx, services[2:], 3*time.Minute); len(served) != 2 {
		t.Errorf("%d of 2 services answered beside the busy ones", len(served))
	}
	for _, stop := range stops {
		_, err := stop()
		must(t, err)
	}
}

// BenchmarkTenServicesOnTwoDevices sends one request to each. Its baseline is the same with yielding turned off.
func BenchmarkTenServicesOnTwoDevices(b *testing.B) {
	const count, limit, handovers = 10, time.Minute, 5
	c, ctx := startCluster(b, "nvidia", lab.Config{Devices: 2}), b.Context()

	run := c.attempt(b, "yielding", nil)
	services := crowd(b, run, "model", count, asTheyAre)
	served := askAll(ctx, services, 4*time.Minute)
	if len(served) < count {
		b.Fatalf("%d of %d services answered", len(served), count)
	}
	time.Sleep(time.Minute)
	var toScheduled []float64
	for range handovers {
		toScheduled = append(toScheduled, timeHandover(b, services))
		time.Sleep(5 * time.Second)
	}
	must(b, run.End(ctx))

	keeping := crowd(b, c.attempt(b, "keeping", nil), "model", count, func(s *v1alpha1.Scaling) { s.Yield = new(false) })
	baseline := askAll(ctx, keeping, limit)

	b.Logf("answered after %.1f; scheduled after %.1f; without yielding, answered after %.1f",
		served, toScheduled, baseline)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(slices.Max(served), "last-answer-s")
	b.ReportMetric(slices.Max(toScheduled), "worst-request-to-scheduled-s")
	b.ReportMetric(float64(len(baseline)), "served-without-yielding")
	if slices.Max(served) > limit.Seconds() || slices.Max(toScheduled) > 5 {
		b.Errorf("the last answer came after %.0f s (target 60), and a pod was scheduled after %.1f s (target 5)",
			slices.Max(served), slices.Max(toScheduled))
	}
}

// timeHandover asks a cold service while idle ones hold all devices, one of them for longer than its hold time. It
// returns the seconds until its pod has a node.
func timeHandover(b *testing.B, services []*harness.Service) float64 {
	ctx := b.Context()
	for _, service := range services {
		must(b, kube.Await(ctx, "no demand", time.Minute, service.NoDemand))
	}
	cold := services[slices.IndexFunc(services, func(s *harness.Service) bool { return s.AtZero(ctx) == nil })]
	began, answered := time.Now(), make(chan []float64)
	go func() { answered <- askAll(ctx, []*harness.Service{cold}, time.Minute) }()
	await(b, "a scheduled pod", func(ctx context.Context) (bool, error) {
		pods, err := cold.Replicas(ctx)
		return slices.ContainsFunc(pods, func(pod corev1.Pod) bool { return pod.Spec.NodeName != "" }), err
	})
	took := time.Since(began).Seconds()
	if len(<-answered) == 0 {
		b.Fatalf("%s did not answer", cold.Name())
	}
	return took
}

// await polls often enough to time what takes less than a second.
func await(b *testing.B, what string, done wait.ConditionWithContextFunc) {
	if err := wait.PollUntilContextTimeout(b.Context(), 25*time.Millisecond, time.Minute, true, done); err != nil {
		b.Fatalf("waiting for %s: %v", what, err)
	}
}

// soaked is what one service's clients saw.
type soaked struct {
	streams     int
	longestWait time.Duration
	err         error
}

// BenchmarkSharingSoak puts random load on ten services with two devices for ten minutes. Two of them are never idle,
// and none has a time slice.
// Its baseline is the count of streams sent: every one must be complete, and so within the activation timeout.
func BenchmarkSharingSoak(b *testing.B) {
	const count, length = 10, 10 * time.Minute
	c, ctx := startCluster(b, "nvidia", lab.Config{Devices: 2}), b.Context()
	services := crowd(b, c.attempt(b, "soak", nil), "model", count, func(scaling *v1alpha1.Scaling) {
		scaling.Max, scaling.Target = 2, 2
	})

	results := make([]soaked, count)
	end := time.Now().Add(length)
	var clients sync.WaitGroup
	for i, service := range services {
		longestPause := 40 * time.Second
		if i < 2 {
			longestPause = time.Millisecond
		}
		clients.Go(func() { results[i] = soak(ctx, service, rand.New(rand.NewPCG(1, uint64(i))), longestPause, end) })
	}
	clients.Wait()

	var streams []int
	var total int
	var longestWait time.Duration
	for i, result := range results {
		streams, total = append(streams, result.streams), total+result.streams
		longestWait = max(longestWait, result.longestWait)
		if result.err != nil || result.streams == 0 {
			b.Errorf("%s, after %d streams: %v", services[i].Name(), result.streams, result.err)
		}
	}
	b.Logf("complete streams by service: %v", streams)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(total), "complete-streams")
	b.ReportMetric(float64(slices.Min(streams)), "fewest-of-a-service")
	b.ReportMetric(longestWait.Seconds(), "longest-wait-s")
}

// soak sends one to four streams at once, pauses, and goes on so until the end or the first stream that is lost.
func soak(
	ctx context.Context, service *harness.Service, random *rand.Rand, longestPause time.Duration, end time.Time,
) soaked {
	var result soaked
	for time.Now().Before(end) && result.err == nil {
		records := make([]probe.Record, 1+random.IntN(4))
		var streams sync.WaitGroup
		for i := range records {
			streams.Go(func() { records[i] = service.Gateway.LongStream(ctx, nil) })
		}
		streams.Wait()
		for _, record := range records {
			if err := record.NotDegenerate(); err != nil {
				result.err = errors.Join(result.err, err)
				continue
			}
			result.streams++
			result.longestWait = max(result.longestWait, record.FirstToken.Sub(record.Start))
		}
		time.Sleep(time.Duration(random.Int64N(int64(longestPause))))
	}
	return result
}
