package scaletozero

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/devices/identity"
	"github.com/assay-project/assay/reports"
)

// out: demand brings the backend to its maximum, or to what the free devices permit; the gateway
// has every replica generating at once; each gives the known answer; their devices are distinct.
func out(ctx context.Context, run *harness.Run, service *harness.Service) (string, error) {
	scaling := service.Scaling()
	want, err := reachable(ctx, run, service)
	if err != nil {
		return "", err
	}
	if _, err := service.Wake(ctx, harness.AsJSON); err != nil {
		return "", harness.Unobserved(err)
	}
	limits := run.Profile.Limits
	stopLoad := service.Gateway.Load(ctx, want*int(scaling.Target), 2*limits.ScaleOut.Duration)
	pods, devices, err := serveAtOnce(ctx, run, service, want)
	streams, loadErr := stopLoad()
	if err := cmp.Or(loadErr, err); err != nil {
		return "", err
	}
	replicas := recorded(pods, devices)
	run.SawReplicas(len(replicas))
	run.Report.Observations.ServingAtOnce = replicas

	observed := fmt.Sprintf("%d of at most %d replicas served at once, on %v; all %d streams were sound", len(replicas), scaling.Max, slices.Concat(devices...), streams)
	if want < int(scaling.Max) {
		observed += "; there were no free devices for more"
	}
	if len(replicas) == 1 {
		return observed, nil
	}
	err = identity.Distinct(devices...)
	shared := errors.Is(err, identity.ErrSameDevice) || errors.Is(err, identity.ErrShared)
	switch {
	case shared && service.Runtime.Spec.Accelerator.Sharing.Supported:
		return observed + "; the runtime allows sharing, and the devices do not count as distinct", nil
	case err != nil && !shared:
		return "", harness.Unobserved(err)
	}
	return observed, err
}

// reachable is the configured maximum, or fewer if other workloads leave no room for it.
func reachable(ctx context.Context, run *harness.Run, service *harness.Service) (int, error) {
	nodes, err := harness.Capacity(ctx, run.Cluster, service.Manifests)
	if err != nil {
		return 0, harness.Unobserved(err)
	}
	room := 0
	for _, node := range nodes {
		// A node-local cache ties every replica to the node that has it.
		if !service.CacheIsOnOneNode() || run.Seen.Node == "" || node.Node == run.Seen.Node {
			room += node.FreeFor(run.Namespace.Name) / service.Accelerators()
		}
	}
	return max(1, min(room, int(service.Scaling().Max))), nil
}

func serveAtOnce(ctx context.Context, run *harness.Run, service *harness.Service, want int) ([]corev1.Pod, [][]identity.Device, error) {
	var pods []corev1.Pod
	limits := run.Profile.Limits
	if err := run.Await(ctx, fmt.Sprintf("demand to bring %d ready replicas", want), limits.ScaleOut.Duration, service.ReadyReplicas(want, &pods)); err != nil {
		return nil, nil, err
	}
	if most := int(service.Scaling().Max); len(pods) > most {
		return nil, nil, fmt.Errorf("%d replicas run, expected at most %d", len(pods), most)
	}
	// Nothing has been sent to a pod directly yet, so whatever it generates came through the gateway.
	if err := run.Await(ctx, "every replica to generate for the gateway at once", limits.ScaleOut.Duration, func(ctx context.Context) error {
		for _, pod := range pods {
			if running, err := service.Running(ctx, &pod); err != nil || running == 0 {
				return cmp.Or(err, fmt.Errorf("the pod %s has no request", pod.Name))
			}
		}
		return nil
	}); err != nil {
		return nil, nil, err
	}
	if _, err := run.KeepCapacity(ctx, "peak"); err != nil {
		return nil, nil, err
	}
	service.KeepState(ctx)

	var devices [][]identity.Device
	for _, pod := range pods {
		if _, err := service.Replica(&pod).Answer(ctx, harness.AsStream); err != nil {
			return nil, nil, err
		}
		held, err := run.DevicesOf(ctx, &pod)
		if err != nil {
			return nil, nil, err
		}
		devices = append(devices, held)
	}
	return pods, devices, nil
}

// recorded names the physical devices only if all are distinct, so that no claim can count a share,
// or one device seen from two nodes of a host, as a device of its own.
func recorded(pods []corev1.Pod, devices [][]identity.Device) (replicas []reports.Replica) {
	distinct := identity.Distinct(devices...) == nil
	for i, pod := range pods {
		replica := reports.Replica{Pod: pod.Name}
		for _, device := range devices[i] {
			assigned := reports.AssignedDevice{Node: device.Node, ID: device.ID}
			if distinct {
				assigned.Physical = device.Physical
			}
			replica.Devices = append(replica.Devices, assigned)
		}
		replicas = append(replicas, replica)
	}
	return replicas
}
