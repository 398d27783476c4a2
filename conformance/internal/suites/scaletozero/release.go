package scaletozero

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/devices/identity"
)

// release: a warm request succeeds; the backend then returns to zero, its pods go, and another
// pod is given the very devices that they had.
func release(ctx context.Context, run *harness.Run, service *harness.Service) (string, error) {
	used, err := devicesInUse(ctx, run, service)
	if err != nil {
		return "", harness.Unobserved(err)
	}
	warm, err := service.Gateway.Answer(ctx, harness.AsJSON)
	if err != nil {
		return "", err
	}
	if err := service.AwaitZero(ctx); err != nil {
		return "", err
	}
	took := time.Since(warm.End)
	run.Time("scale-down", took)
	run.SawReplicas(0)
	if _, err := run.KeepCapacity(ctx, "after"); err != nil {
		return "", err
	}
	service.KeepState(ctx)

	owed := slices.Clone(used)
	err = run.Await(ctx, "the backend's devices to be given to another pod", run.Profile.Limits.Drain.Duration, func(ctx context.Context) error {
		for len(owed) > 0 {
			given, err := allocateAllFree(ctx, run, service, owed[0])
			before := len(owed)
			owed = slices.DeleteFunc(owed, func(d identity.Device) bool {
				return slices.ContainsFunc(given, func(g identity.Device) bool { return same(d, g) })
			})
			if len(owed) == before {
				return errors.Join(fmt.Errorf("%v could not be allocated again", owed), err)
			}
		}
		return nil
	})
	return fmt.Sprintf("the backend's pods were gone %s after a warm request, and %v could be allocated again", took.Round(10*time.Millisecond), used), err
}

func devicesInUse(ctx context.Context, run *harness.Run, service *harness.Service) (used []identity.Device, err error) {
	stop := service.KeepAwake(ctx)
	defer stop()
	var pods []corev1.Pod
	if err := run.Await(ctx, "a warm backend", run.Profile.Limits.ColdStart.Duration, service.ReadyReplicas(1, &pods)); err != nil {
		return nil, err
	}
	for _, pod := range pods {
		held, err := run.DevicesOf(ctx, &pod)
		if err != nil {
			return nil, err
		}
		used = append(used, held...)
	}
	return used, nil
}

// allocateAllFree has one pod take every free device of a node, for as long as it takes to name them.
// With fewer, the plugin could hand out a spare in place of one that leaked.
func allocateAllFree(ctx context.Context, run *harness.Run, service *harness.Service, owed identity.Device) (given []identity.Device, err error) {
	node := owed.Node
	nodes, err := harness.Capacity(ctx, run.Cluster, service.Manifests)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(nodes, func(n harness.NodeCapacity) bool { return n.Node == node })
	if i < 0 || nodes[i].Free() == 0 {
		return nil, fmt.Errorf("%s has no free %s", node, service.Resource())
	}
	count := nodes[i].Free()
	if owed.Sharing != "" {
		// Shares merge inside a pod, so they cannot all be named. A lost one shows in the node's count.
		if count = service.Accelerators(); nodes[i].Allocatable < nodes[i].Capacity {
			return nil, fmt.Errorf("only %d of the %d shares of %s are allocatable", nodes[i].Allocatable, nodes[i].Capacity, node)
		}
	}
	pod := harness.PlainPod(service.Manifests, count)
	pod.GenerateName = "reallocation-"
	pod.Spec.Affinity = &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{
		NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchFields: []corev1.NodeSelectorRequirement{
			{Key: "metadata.name", Operator: corev1.NodeSelectorOpIn, Values: []string{node}},
		}}},
	}}}
	if err := run.Cluster.Create(ctx, pod); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, run.RemovePod(context.WithoutCancel(ctx), pod)) }()
	if err := kube.Await(ctx, "the pod "+pod.Name+" to run", run.Profile.Limits.Ready.Duration/2, run.PodRuns(pod)); err != nil {
		return nil, errors.New(err.Error()) // not final: another workload may have come between
	}
	return run.DevicesOf(ctx, pod)
}

// same compares whole devices by what they physically are, since two sources may spell one ID differently.
// One share of a node is as good as another.
func same(a, b identity.Device) bool {
	whole := a.Physical != "" && a.Sharing == "" && b.Sharing == ""
	return a.Node == b.Node && (a.ID == b.ID || a.Sharing != "" || whole && a.Physical == b.Physical)
}
