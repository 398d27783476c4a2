package checks

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/probe"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/operator/api/v1alpha1"
)

// badPod is a pod among a service's backends that passes every probe, and answers each request with 500.
// A real engine cannot be told to fail, so this is a small server in the engine's image. It holds no device.
type badPod struct {
	Pod *corev1.Pod

	t    *harness.T
	port intstr.IntOrString
}

// addBadPod starts one on a node, and returns once it is ready. It is removed when the attempt ends.
func addBadPod(ctx context.Context, t *harness.T, s *harness.Service, node string) (badPod, error) {
	var backends corev1.Service
	key := client.ObjectKey{Namespace: s.Namespace(), Name: v1alpha1.BackendServiceName(s.Name())}
	if err := t.Cluster.Get(ctx, key, &backends); err != nil {
		return badPod{}, harness.Unobserved(err)
	}
	pod := workload.BadPod(t.Sent(s.Spec), t.Profile.Inspection.BadBackend, backends.Spec.Selector)
	limit := t.Profile.Limits.Ready.Duration
	err := t.StartPod(ctx, pod, node, limit)
	if err != nil && kube.HasExited(pod) {
		return badPod{}, harness.Skip("the bad backend needs python3 in the engine's image: " + kube.Describe(*pod))
	}
	if err != nil {
		return badPod{}, harness.Unobserved(err)
	}
	t.Cleanup(func(ctx context.Context) error { return t.RemovePod(ctx, pod) })

	bad := badPod{pod, t, s.Port()}
	return bad, harness.Unobserved(t.Await(ctx, "the bad backend to be ready", limit, bad.Ready))
}

// Ready holds while Kubernetes counts the pod as fit for requests.
func (b badPod) Ready(ctx context.Context) error {
	var pod corev1.Pod
	if err := b.t.Cluster.Get(ctx, client.ObjectKeyFromObject(b.Pod), &pod); err != nil || kube.Ready(pod) {
		return err
	}
	return errors.New(kube.Describe(pod))
}

// Requests asks the pod how many requests it has been sent. That also counts those which a gateway then sent elsewhere.
func (b badPod) Requests(ctx context.Context) (int, error) {
	_, body, err := probe.Through(b.t.Cluster.PodClient(b.Pod, b.port)).Fetch(ctx, "/")
	if err != nil {
		return 0, harness.Unobserved(fmt.Errorf("ask the bad backend for its count: %w", err))
	}
	count, err := strconv.Atoi(string(body))
	return count, harness.Unobserved(err)
}
