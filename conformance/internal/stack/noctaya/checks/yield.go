package checks

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/harness/allocation"
	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/stack"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/reports"
)

const (
	// longStabilization outlasts the check, so that only yielding can free the main service's device.
	longStabilization = 24 * time.Hour
	// busyFor is how long the busy backend must keep its device while the other service waits.
	busyFor = 5 * time.Second
)

// Yield checks that a device passes from an idle model to one that has a request, and not before the first is idle.
var Yield = harness.Check{
	ID:    "extended.yield",
	Level: reports.LevelScaleToZero,
	Summary: "With no other device free on its node, a busy backend keeps its device while another service waits, " +
		"and cuts no stream. Once idle, it gives the device up long before its stabilization ends, and the other " +
		"service gives real output",
	Features: []stack.Feature{stack.FeatureYield},
	Uses:     harness.UsesMainService | harness.UsesOwnService | harness.UsesOwnDevice | harness.UsesAllDevices,
	Faults: []harness.Fault{{
		Name: "never-yields", Does: "The service opts out of yielding", Cause: "to yield its device",
		Tamper: harness.InMainService(func(m workload.Spec) { m.Service.Spec.Scaling.Yield = new(false) }),
	}},
	Run: harness.OnMain(yield),
}

func yield(ctx context.Context, t *harness.T, holder *harness.Service) (string, error) {
	if scaling := holder.Service.Spec.Scaling; scaling.Yield != nil && !*scaling.Yield {
		return "", harness.Skip("the profile's service sets scaling.yield to false")
	}
	if err := holder.StartFromZero(ctx); err != nil {
		return "", err
	}
	held, waiter, err := crowd(ctx, t, holder)
	if err != nil {
		return "", harness.Unobserved(err)
	}

	stopLoad := holder.Gateway.WithStreamsOf(holder.MeasureStreams(ctx, held).Long).Load(ctx, 1)
	asking, stopAsking := context.WithCancel(ctx)
	var request sync.WaitGroup
	defer request.Wait()
	defer stopAsking()
	var answerErr error
	err = t.Await(ctx, "a stream on "+holder.Name(), t.Profile.Limits.Request.Duration, holder.Pending(1))
	if err == nil {
		request.Go(func() { _, answerErr = waiter.Gateway.Answer(asking, harness.AsStream) })
		err = keptWhileBusy(ctx, t, held, waiter)
	}
	streams, loadErr := stopLoad()
	if err := cmp.Or(loadErr, err); err != nil {
		return "", err
	}

	idleSince := time.Now()
	what := "the idle backend of " + holder.Name() + " to yield its device"
	if err := t.Await(ctx, what, t.Profile.Limits.ScaleDown.Duration,
		kube.All(holder.AtZero, hasNode(waiter))); err != nil {
		return "", err
	}
	took := time.Since(idleSince).Round(100 * time.Millisecond)
	t.Waiting(ctx, "an answer from "+waiter.Name())
	request.Wait()
	return fmt.Sprintf("the pod %s kept its device for %d complete streams while another service waited; %s after the "+
		"last, with a stabilization of %s, that service's pod had the device, and then gave real output",
		held.Name, streams, took, longStabilization), answerErr
}

// crowd wakes the holder, and returns its pod and a cold service that can run only on that pod's devices.
func crowd(ctx context.Context, t *harness.T, holder *harness.Service) (*corev1.Pod, *harness.Service, error) {
	stabilize := func(ctx context.Context, period time.Duration) error {
		return holder.Edit(ctx, func(m workload.Spec) { m.Rescale(func(s *workload.Scaling) { s.Stabilization = period }) })
	}
	t.Cleanup(func(ctx context.Context) error {
		return stabilize(ctx, holder.Scaling().Stabilization)
	})
	if err := stabilize(ctx, longStabilization); err != nil {
		return nil, nil, err
	}
	ready, stop, err := holder.Warm(ctx)
	if err != nil {
		return nil, nil, err
	}
	stop()
	held := &ready[0]
	node, err := t.NodeOf(ctx, held)
	if err != nil {
		return nil, nil, err
	}

	waiter, err := t.Apply(ctx, "waiting", func(m workload.Spec) {
		m.Disposable()
		m.Service.Spec.Scaling.ActivationTimeout.Duration = longStabilization
		m.KeepTo(labels.Set{corev1.LabelHostname: node.Labels[corev1.LabelHostname]})
	})
	if err != nil {
		return nil, nil, err
	}
	// It has no cache, so its start includes a download.
	limits := t.Profile.Limits
	waiter.Gateway.Limit += limits.Ready.Duration + limits.ScaleDown.Duration + limits.Prewarm.Duration
	if err := takeFreeDevices(ctx, t, holder, node.Name); err != nil {
		return nil, nil, err
	}
	return held, waiter, waiter.AwaitCold(ctx)
}

// takeFreeDevices gives the node's free devices to a pod that does nothing, until the check ends.
func takeFreeDevices(ctx context.Context, t *harness.T, holder *harness.Service, node string) error {
	nodes, err := t.Allocator.Capacity(ctx, holder.Spec)
	i := slices.IndexFunc(nodes, func(n allocation.Node) bool { return n.Name == node })
	if err != nil || i < 0 || nodes[i].Free() < holder.Accelerators() {
		return err
	}
	pod, err := t.StartIdlePod(ctx, node, nodes[i].Free(), t.Profile.Limits.Ready.Duration)
	if err != nil {
		return fmt.Errorf("occupy the node's other devices: %w", err)
	}
	t.Cleanup(func(ctx context.Context) error { return t.RemovePod(ctx, pod) })
	return nil
}

// keptWhileBusy sees the waiter's pod find no device, and the busy pod stay.
func keptWhileBusy(ctx context.Context, t *harness.T, held *corev1.Pod, waiter *harness.Service) error {
	stays := func(ctx context.Context) error {
		var live corev1.Pod
		err := t.Cluster.Get(ctx, client.ObjectKeyFromObject(held), &live)
		switch {
		case apierrors.IsNotFound(err) || err == nil && live.DeletionTimestamp != nil:
			return kube.Final(fmt.Errorf("the pod %s was stopped while it had requests", held.Name))
		case err == nil && hasNode(waiter)(ctx) == nil:
			return kube.Final(harness.Unobserved(errors.New("another device came free, so none had to be yielded")))
		}
		return err
	}
	what := "the pod of " + waiter.Name() + " to find no free device"
	waits := kube.All(stays, somePod(waiter, kube.Unschedulable))
	if err := t.Await(ctx, what, t.Profile.Limits.Ready.Duration, waits); err != nil {
		return err
	}
	waiter.KeepStatus(ctx, "waiting")
	return kube.Hold(ctx, "the busy backend to keep its device", busyFor, stays)
}

func hasNode(service *harness.Service) kube.Condition {
	return somePod(service, func(pod corev1.Pod) bool { return pod.Spec.NodeName != "" })
}

func somePod(service *harness.Service, is func(corev1.Pod) bool) kube.Condition {
	return func(ctx context.Context) error {
		pods, err := service.Replicas(ctx)
		if err != nil || slices.ContainsFunc(pods, is) {
			return err
		}
		return errors.New(kube.Describe(pods...))
	}
}
