package test

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/assay-project/assay/operator/api/v1alpha1"
	"github.com/assay-project/assay/operator/render"
)

const (
	mebibyte = 1 << 20
	// benchNamespace also names the runtime.
	benchNamespace = "bench"
)

// fleet is an operator that has reconciled some services on a cluster of its own.
type fleet struct {
	*cluster
	operator *replica
	services int
	took     time.Duration
}

// BenchmarkScale fails if the operator misses a target. Run it with -benchtime=1x on an idle machine.
//
// Time runs from the start of the process until each service has all its children and a status. Memory is the peak
// resident size. The baseline is a plain client that creates the same children, eight at a time.
func BenchmarkScale(b *testing.B) {
	for b.Loop() {
		small := newFleet(b, 50)
		smallPeak := small.peak(b)
		check(b, small.stop())

		large := newFleet(b, 500)
		peak := large.peak(b)
		writes := large.writesAtRest(b)
		// An operator that starts beside existing children lists them all, so compare one restart with another.
		restarted := large.restart(b).peak(b)
		large.addUnrelatedPods(b, 5000)
		withPods := max(large.peak(b), large.restart(b).peak(b))
		baseline := large.baseline(b)

		figures := map[string]float64{
			"s/50": small.took.Seconds(), "s/500": large.took.Seconds(), "s/500-baseline": baseline.Seconds(),
			"writes-at-rest": writes,
			"MiB/50":         smallPeak, "MiB/500": peak, "MiB/500-restarted": restarted, "MiB/500-restarted+5000pods": withPods,
		}
		b.Log(figures) // a benchmark that fails prints no metrics
		b.ReportMetric(0, "ns/op")
		for unit, value := range figures {
			b.ReportMetric(value, unit)
		}
		atMost(b, "seconds for 500 services", large.took.Seconds(), 60)
		atMost(b, "time for 500 services against the baseline", large.took.Seconds()/baseline.Seconds(), 2.2)
		atMost(b, "MiB for 500 services", max(peak, restarted), 200)
		atMost(b, "growth of time from 50 to 500", large.took.Seconds()/small.took.Seconds(), 10)
		atMost(b, "growth of memory from 50 to 500", peak/smallPeak, 10)
		atMost(b, "writes at rest", writes, 0)
		atMost(b, "growth of memory with 5,000 unrelated pods", withPods/restarted, 1.1)
	}
}

func atMost(b *testing.B, what string, got, target float64) {
	b.Helper()
	if got > target {
		b.Errorf("%s: %.2f; the target is at most %v", what, got, target)
	}
}

func check(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func benchCluster(b *testing.B) *cluster {
	c, err := startCluster(b.TempDir())
	b.Cleanup(func() { _ = c.stop() })
	check(b, err)
	check(b, c.installKEDA())
	check(b, c.helm("install", freePort()))
	check(b, c.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: benchNamespace}}))
	check(b, c.Create(ctx, newRuntime(benchNamespace)))
	return c
}

func benchService(namespace string, i int) *v1alpha1.LLMService {
	svc := newService(namespace, "model-"+strconv.Itoa(i))
	svc.Spec.Cache = v1alpha1.Cache{}
	return svc
}

func inParallel(n int, do func(i int) error) error {
	var group errgroup.Group
	group.SetLimit(8)
	for i := range n {
		group.Go(func() error { return do(i) })
	}
	return group.Wait()
}

func newFleet(b *testing.B, services int) *fleet {
	f := &fleet{cluster: benchCluster(b), services: services}
	check(b, inParallel(services, func(i int) error { return f.Create(ctx, benchService(benchNamespace, i)) }))
	_, err := operatorBinary()
	check(b, err)

	start := time.Now()
	f.operator, err = f.startOperator(freePort(), "--leader-elect=false") // a lease is renewed even at rest
	check(b, err)
	// The status is written last, and is Pending only if every child was accepted.
	for f.sum(b, pending) < float64(services) {
		if time.Since(start) > 5*time.Minute {
			b.Fatalf("%v of %d services were reconciled\n%s", f.sum(b, pending), services, f.operator.log())
		}
		time.Sleep(200 * time.Millisecond)
	}
	f.took = time.Since(start)
	f.settle(b, 0)
	return f
}

// settle waits for a second without a reconcile, once there have been at least that many.
func (f *fleet) settle(b *testing.B, least float64) {
	last := -1.0
	check(b, until(func() (bool, error) {
		time.Sleep(time.Second)
		before := last
		last = f.sum(b, reconciles)
		return last >= least && last == before, nil
	}))
}

var (
	pending    = regexp.MustCompile(`(?m)^assay_llmservice_phase\{phase="Pending".* (\S+)$`)
	reconciles = regexp.MustCompile(`(?m)^controller_runtime_reconcile_total\{controller="llmservice".* (\S+)$`)
	apiWrites  = regexp.MustCompile(`(?m)^rest_client_requests_total\{.*method="(?:POST|PUT|PATCH|DELETE)".* (\S+)$`)
	peakKiB    = regexp.MustCompile(`VmHWM:\s*(\d+)`)
)

func (f *fleet) sum(b *testing.B, series *regexp.Regexp) (total float64) {
	text, err := f.operator.scrape()
	check(b, err)
	for _, match := range series.FindAllStringSubmatch(text, -1) {
		value, err := strconv.ParseFloat(match[1], 64)
		check(b, err)
		total += value
	}
	return total
}

func (f *fleet) peak(b *testing.B) (mebibytes float64) {
	text, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", f.operator.process.Process.Pid))
	check(b, err)
	kibibytes, err := strconv.ParseFloat(string(peakKiB.FindSubmatch(text)[1]), 64)
	check(b, err)
	return kibibytes * 1024 / mebibyte
}

// writesAtRest has every service reconciled again, by a change to the runtime that means nothing.
func (f *fleet) writesAtRest(b *testing.B) float64 {
	before, passes := f.sum(b, apiWrites), f.sum(b, reconciles)
	if before < float64(f.services) {
		b.Fatalf("the metrics show %v writes for %d services, so they cannot be trusted to show none", before, f.services)
	}
	_, err := f.run("kubectl", "annotate", "inferenceruntime", benchNamespace, "touched=true")
	check(b, err)
	f.settle(b, passes+float64(f.services))
	return f.sum(b, apiWrites) - before
}

func (f *fleet) addUnrelatedPods(b *testing.B, count int) {
	check(b, inParallel(count, func(i int) error {
		return f.Create(ctx, &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{
				Namespace: benchNamespace, Name: "other-" + strconv.Itoa(i), Labels: map[string]string{"app": "other"},
			},
			Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "other", Image: "registry.example/other"}}},
		})
	}))
}

// restart makes a new operator list the cluster as it is now.
func (f *fleet) restart(b *testing.B) *fleet {
	check(b, f.operator.process.Process.Kill())
	var err error
	f.operator, err = f.startOperator(freePort(), "--leader-elect=false")
	check(b, err)
	f.settle(b, float64(f.services))
	return f
}

func (f *fleet) baseline(b *testing.B) time.Duration {
	check(b, f.operator.process.Process.Kill())
	namespace, err := f.newNamespace()
	check(b, err)
	start := time.Now()
	check(b, inParallel(f.services, func(i int) error {
		children, err := render.Render(benchService(namespace, i), newRuntime(namespace),
			render.Images{Gateway: gatewayImage})
		if err != nil {
			return err
		}
		for _, child := range children.Objects() {
			if err := f.Create(ctx, child); err != nil {
				return err
			}
		}
		return nil
	}))
	return time.Since(start)
}
