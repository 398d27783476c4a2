package integrated

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/assay-project/assay/conformance/internal/harness"
)

// allocation: the device plugin advertises the resource, and assigns named devices to the backend.
func allocation(ctx context.Context, run *harness.Run) (string, error) {
	service, err := run.Main(ctx)
	if err != nil {
		return "", err
	}
	stop := service.KeepAwake(ctx)
	defer stop()
	var ready []corev1.Pod
	if err := run.Await(ctx, "a backend to be ready", run.Profile.Limits.ColdStart.Duration, service.ReadyReplicas(1, &ready)); err != nil {
		return "", err
	}
	pod := &ready[0]
	run.Seen.Node = pod.Spec.NodeName

	nodes, err := run.KeepCapacity(ctx, "allocated")
	if err != nil {
		return "", err
	}
	i := slices.IndexFunc(nodes, func(n harness.NodeCapacity) bool { return n.Node == pod.Spec.NodeName })
	if i < 0 || nodes[i].Allocatable == 0 {
		return "", fmt.Errorf("the backend runs on %s, which does not advertise %s", pod.Spec.NodeName, service.Resource())
	}
	if asked := harness.DevicesRequested(&pod.Spec, service.Resource()); asked != service.Accelerators() {
		return "", fmt.Errorf("the pod %s asks the device plugin for %d of %s, expected %d", pod.Name, asked, service.Resource(), service.Accelerators())
	}
	held, err := run.DevicesOf(ctx, pod)
	if err != nil {
		return "", err
	}
	if len(held) != service.Accelerators() {
		return "", fmt.Errorf("the pod %s holds %v, expected %d of %s", pod.Name, held, service.Accelerators(), service.Resource())
	}
	run.Seen.Devices = held
	return fmt.Sprintf("%s advertises %d %s, and the backend was given %v", nodes[i].Node, nodes[i].Allocatable, service.Resource(), held), nil
}
