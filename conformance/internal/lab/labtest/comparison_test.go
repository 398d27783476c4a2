//go:build lab

package labtest

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/lab"
	"github.com/assay-project/assay/conformance/internal/run/config"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/stub/engine"
)

// idleTime is the stabilization time of every contender.
const idleTime = 10 * time.Second

// contender is one stack in the comparison, with its samples in seconds.
type contender struct {
	name    string
	service *harness.Service

	cold, second []float64
	// stopped and release run from the last response until the pod is told to stop, and until it is gone.
	stopped, release []float64
	streams, lost    atomic.Int64
}

// BenchmarkStacks has the stacks take turns in one lab, with the same stub, which loads for 3 s.
func BenchmarkStacks(b *testing.B) {
	const rounds, bursts = 11, 2
	kserve, err := config.FindStack("kserve")
	must(b, err)
	c := startCluster(b, "nvidia", lab.Config{Devices: 2, CRDs: kserve.CRDs, HPASyncPeriod: 15 * time.Second})
	ours, addOn := c.contender(b, "assay", "assay"), c.contender(b, "keda-http", "keda-http")
	noHook := c.contender(b, "no-hook", withoutDrainHook(b))
	all := []*contender{ours, addOn, noHook, c.contender(b, "kserve", "kserve")}

	for round := range rounds {
		for _, each := range all {
			// Without this, each request would come at the same point of the stacks' one-second polls.
			time.Sleep(time.Duration(round) * time.Second / rounds)
			each.wakeAndRelease(b)
		}
	}
	for range bursts {
		for _, each := range all {
			each.burst(b)
		}
	}
	b.ReportMetric(0, "ns/op")
	for _, each := range all {
		each.soak(b, c)
		b.Logf("%s: cold %.2f; told to stop %.2f; release %.2f; second replica %.1f; %d of %d streams lost",
			each.name, each.cold, each.stopped, each.release, each.second, each.lost.Load(), each.streams.Load())
		b.ReportMetric(median(each.cold), each.name+"-cold-s")
		b.ReportMetric(median(each.release), each.name+"-release-s")
		b.ReportMetric(slices.Max(each.second), each.name+"-second-replica-s")
		b.ReportMetric(float64(each.lost.Load()), each.name+"-lost")
	}
	judgeColdStart(b, ours, addOn, noHook)
	judgeRelease(b, ours, noHook)
	if ours.lost.Load() > 0 {
		b.Errorf("we lost %d streams", ours.lost.Load())
	}
}

// judgeColdStart holds our cold start against the add-on's. The add-on's varies by a whole second from one wake to the
// next, so its median needs many samples. The drain hook plays no part in a wake, so both of its services give them.
func judgeColdStart(b *testing.B, ours, addOn, noHook *contender) {
	const target = 0.85
	baseline := median(slices.Concat(addOn.cold, noHook.cold))
	b.ReportMetric(baseline, "add-on-cold-s")
	if ratio := median(ours.cold) / baseline; ratio > target {
		b.Errorf("our cold start is %.2f x the add-on's (target %.2f)", ratio, target)
	}
}

// judgeRelease holds our release against the earliest that keeps the idle time: that time, and then as long as a pod
// with no hook takes to go. The add-on's own release is no fair baseline. KEDA counts from the last poll that saw
// demand, so in some rounds it stops the pod before the idle time is over.
func judgeRelease(b *testing.B, ours, noHook *contender) {
	const target = 0.3
	var terminations []float64
	for round, gone := range noHook.release {
		terminations = append(terminations, gone-noHook.stopped[round])
	}
	earliest := idleTime.Seconds() + median(terminations)
	b.ReportMetric(earliest, "earliest-release-s")
	if late := median(ours.release) - earliest; late > target {
		b.Errorf("our release is %.2f s later than the earliest (target %.1f)", late, target)
	}
	if early := idleTime.Seconds() - slices.Min(ours.stopped); early > 0 {
		b.Errorf("we stopped a pod %.2f s before the idle time was over", early)
	}
}

// contender deploys a service on a stack, and fills its cache with one start.
func (c cluster) contender(b *testing.B, name, nameOrPath string) *contender {
	judged, err := config.FindStack(nameOrPath)
	must(b, err)
	run := c.attemptOn(b, judged, "on-"+name, func(profile *devices.Profile) {
		m := workload.Written(profile)
		m.SetVariable(corev1.EnvVar{Name: engine.EnvStartupDelay, Value: "3s"})
		m.Rescale(func(s *workload.Scaling) { s.Stabilization, s.DrainTimeout = idleTime, 15*time.Second })
		profile.Limits.ScaleDown.Duration = 2 * time.Minute
	})
	service, err := run.Main(b.Context())
	must(b, err)
	_, err = service.Wake(b.Context(), harness.AsJSON)
	must(b, err)
	must(b, service.AwaitZero(b.Context()))
	return &contender{name: name, service: service}
}

func (c *contender) wakeAndRelease(b *testing.B) {
	ctx := b.Context()
	record, err := c.service.Gateway.Answer(ctx, harness.AsStream)
	must(b, err)
	c.cold = append(c.cold, record.FirstToken.Sub(record.Sent).Seconds())
	c.awaitNoPod(b, func(pod corev1.Pod) bool { return pod.DeletionTimestamp == nil })
	c.stopped = append(c.stopped, time.Since(record.End).Seconds())
	c.awaitNoPod(b, func(corev1.Pod) bool { return true })
	c.release = append(c.release, time.Since(record.End).Seconds())
}

func (c *contender) awaitNoPod(b *testing.B, matches func(corev1.Pod) bool) {
	must(b, wait.PollUntilContextTimeout(b.Context(), 50*time.Millisecond, 2*time.Minute, true,
		func(ctx context.Context) (bool, error) {
			pods, err := c.service.Replicas(ctx)
			return !slices.ContainsFunc(pods, matches), err
		}))
}

// burst times twice one replica's share of streams, from their start until a second replica is ready.
func (c *contender) burst(b *testing.B) {
	ctx := b.Context()
	_, err := c.service.Settle(ctx)
	must(b, err)
	began := time.Now()
	stop := c.service.Gateway.Load(ctx, 2*int(c.service.Scaling().Target))
	_, err = c.service.AwaitReplicas(ctx, "a second replica", 2, 2*time.Minute)
	must(b, err)
	c.second = append(c.second, time.Since(began).Seconds())
	_, err = stop()
	must(b, err)
	must(b, c.service.AwaitZero(ctx))
}

// soak keeps four streams in flight while each of two replicas is deleted in turn, four times in all.
func (c *contender) soak(b *testing.B, in cluster) {
	ctx := b.Context()
	sending, stop := context.WithCancel(ctx)
	defer stop()
	var clients sync.WaitGroup
	for range 4 {
		clients.Go(func() {
			for sending.Err() == nil {
				c.streams.Add(1)
				if c.service.Gateway.LongStream(ctx, nil).Complete() != nil {
					c.lost.Add(1)
					time.Sleep(time.Second) // as a client would, before it tries again
				}
			}
		})
	}
	for range 4 {
		ready, err := c.service.AwaitReplicas(ctx, "two replicas", 2, 2*time.Minute)
		must(b, err)
		oldest := slices.MinFunc(ready, func(x, y corev1.Pod) int {
			return x.CreationTimestamp.Compare(y.CreationTimestamp.Time)
		})
		must(b, in.Delete(ctx, &oldest))
	}
	_, err := c.service.AwaitReplicas(ctx, "two replicas", 2, 2*time.Minute)
	must(b, err)
	stop()
	clients.Wait()
	must(b, c.service.AwaitZero(ctx))
}
