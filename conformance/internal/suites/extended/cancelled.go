package extended

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/kube"
)

// cancelledStart: a pod that is deleted just after its engine started gives its device back promptly.
// An engine that misses SIGTERM so early would load on, and hold the device for the whole grace period.
func cancelledStart(ctx context.Context, run *harness.Run, service *harness.Service) (string, error) {
	if err := service.AwaitZero(ctx); err != nil {
		return "", harness.Unobserved(err)
	}
	pod, err := startingPod(ctx, run, service)
	if err != nil {
		return "", harness.Unobserved(err)
	}
	deleted := time.Now()
	if err := run.Cluster.Delete(ctx, pod); err != nil {
		return "", harness.Unobserved(err)
	}
	err = run.Await(ctx, "the starting pod "+pod.Name+" to go", exitLimit(run), func(ctx context.Context) error {
		err := run.Cluster.Get(ctx, client.ObjectKeyFromObject(pod), &corev1.Pod{})
		if apierrors.IsNotFound(err) {
			return nil
		}
		return errors.Join(errors.New("it still holds its device; the engine may have missed SIGTERM"), err)
	})
	took := time.Since(deleted).Round(10 * time.Millisecond)
	return fmt.Sprintf("the pod %s was deleted while its engine was starting, and was gone after %s", pod.Name, took), err
}

// startingPod wakes the service, and returns a pod whose engine has started and is not ready yet.
func startingPod(ctx context.Context, run *harness.Run, service *harness.Service) (pod *corev1.Pod, err error) {
	stop := service.KeepAwake(ctx)
	defer stop()
	err = run.Await(ctx, "an engine to start", run.Profile.Limits.ColdStart.Duration, func(ctx context.Context) error {
		pods, err := service.Replicas(ctx)
		if err != nil || len(pods) == 0 {
			return errors.Join(errors.New(kube.Describe(pods...)), err)
		}
		pod = &pods[0]
		if kube.Ready(*pod) {
			return kube.Final(errors.New("it was ready before it was seen to start"))
		}
		return service.KubeletSaid("Started", pod)(ctx)
	})
	return pod, err
}
