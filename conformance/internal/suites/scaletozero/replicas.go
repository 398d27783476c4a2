package scaletozero

import (
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/devices/identity"
	"github.com/assay-project/assay/reports"
)

// replica is a backend pod that served under load.
type replica struct {
	pod     string
	devices []identity.Device
	work    harness.Work
}

// examineReplica asks one pod directly, past the gateway, and watches its devices.
func examineReplica(ctx context.Context, t *harness.T, service *harness.Service, pod *corev1.Pod) (replica, error) {
	engine := service.Replica(pod)
	if _, err := engine.Answer(ctx, harness.AsStream); err != nil {
		return replica{}, engine.UnlessLeft(ctx, err)
	}
	holding, err := t.DevicesOf(ctx, pod)
	if err != nil {
		return replica{}, err
	}
	work, err := engine.ShowWork(ctx)
	return replica{pod: pod.Name, devices: holding.Given, work: work}, err
}

func devicesOf(replicas []replica) (devices [][]identity.Device) {
	for _, r := range replicas {
		devices = append(devices, r.devices)
	}
	return devices
}

// distinctInside fails if two replicas see one device, whatever Kubernetes says that it gave them.
func distinctInside(replicas []replica) error {
	for i, a := range replicas {
		for _, b := range replicas[:i] {
			both := slices.IndexFunc(a.work.Devices, func(name string) bool { return slices.Contains(b.work.Devices, name) })
			if both >= 0 && a.work.Node == b.work.Node {
				return fmt.Errorf("%w: the vendor's tool shows %s in both %s and %s",
					identity.ErrSameDevice, a.work.Devices[both], b.pod, a.pod)
			}
		}
	}
	return nil
}

// describeWork says what the devices showed. What holds for several replicas is said once.
func describeWork(replicas []replica) string {
	var clauses []string
	for _, r := range replicas {
		clauses = append(clauses, r.work.String())
	}
	return strings.Join(slices.Compact(clauses), "; ")
}

// recorded names the physical devices only if all are distinct, so that no claim can count a share,
// or one device seen from two nodes of a host, as a device of its own.
func recorded(replicas []replica) (entries []reports.Replica) {
	distinct := identity.Distinct(devicesOf(replicas)...) == nil && distinctInside(replicas) == nil
	for _, r := range replicas {
		entry := reports.Replica{Pod: r.pod}
		for _, device := range r.devices {
			assigned := reports.AssignedDevice{Node: device.Node, ID: device.ID}
			if distinct {
				assigned.Physical = device.Physical
			}
			entry.Devices = append(entry.Devices, assigned)
		}
		entries = append(entries, entry)
	}
	return entries
}
