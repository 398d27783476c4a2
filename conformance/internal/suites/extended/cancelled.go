package extended

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/stack"
	"github.com/assay-project/assay/reports"
)

// CancelledStart checks that a pod which is no longer wanted gives its device back promptly.
// An engine that misses SIGTERM so early would load on, and hold the device for the whole grace period.
var CancelledStart = harness.Check{
	ID:       "extended.cancelled-start",
	Level:    reports.LevelScaleToZero,
	Summary:  "A pod that is deleted just after its engine started is gone within the profile's `limits.exit`",
	Features: []stack.Feature{stack.FeaturePromptCancel},
	Uses:     harness.UsesMainService,
	Faults: []harness.Fault{
		harness.StubFault("ignore-sigterm", "The engine ignores SIGTERM while it starts", "still holds its device"),
	},
	Run: harness.OnMain(cancelledStart),
}

func cancelledStart(ctx context.Context, t *harness.T, service *harness.Service) (string, error) {
	if err := service.StartFromZero(ctx); err != nil {
		return "", err
	}
	pod, err := startingPod(ctx, t, service)
	if err != nil {
		return "", harness.Unobserved(err)
	}
	deleted := time.Now()
	if err := t.Cluster.Delete(ctx, pod); err != nil {
		return "", harness.Unobserved(err)
	}
	what, limit := "the starting pod "+pod.Name+" to go", exitLimit(t)
	isGone := func(ctx context.Context) error {
		err := t.Cluster.Get(ctx, client.ObjectKeyFromObject(pod), &corev1.Pod{})
		if apierrors.IsNotFound(err) {
			return nil
		}
		return cmp.Or(err, errors.New("it still holds its device; the engine may have missed SIGTERM"))
	}
	late := t.Await(ctx, what, limit, isGone)
	if late == nil {
		took := time.Since(deleted).Round(10 * time.Millisecond)
		return fmt.Sprintf("the pod %s was deleted while its engine was starting, and was gone after %s",
			pod.Name, took), nil
	}
	// No busy node excuses a pod that takes three times as long.
	if kube.Await(ctx, what, 2*limit, isGone) != nil {
		return "", late
	}
	return "", unlessNodeIsSlow(ctx, t, pod.Spec.NodeName, time.Since(deleted)-limit, late)
}

// startingPod wakes the service, and returns a pod whose engine has started and is not ready yet.
func startingPod(ctx context.Context, t *harness.T, service *harness.Service) (pod *corev1.Pod, err error) {
	stop := service.KeepAwake(ctx)
	defer stop()
	err = t.Await(ctx, "an engine to start", t.Profile.Limits.ColdStart.Duration, func(ctx context.Context) error {
		pods, err := service.Replicas(ctx)
		if err != nil || len(pods) == 0 {
			return cmp.Or(err, errors.New(kube.Describe(pods...)))
		}
		pod = &pods[0]
		if kube.Ready(*pod) {
			return kube.Final(harness.Inconclusive(errors.New("it was ready before it was seen to start")))
		}
		return service.KubeletSaid("Started", pod)(ctx)
	})
	return pod, err
}
