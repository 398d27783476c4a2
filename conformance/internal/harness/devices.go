package harness

import (
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/devices/identity"
	"github.com/assay-project/assay/devices/inventory"
	"github.com/assay-project/assay/operator/api/v1alpha1"
)

// NoPluginAnnotation names a resource whose simulated devices are only a number in the node's status.
const NoPluginAnnotation = "assay.dev/no-device-plugin"

// Inventory runs the vendor's tool beside the engine in a pod, and keeps what it printed.
func (r *Run) Inventory(ctx context.Context, pod *corev1.Pod) (inventory.Inventory, error) {
	output, err := r.Exec(ctx, pod, r.Profile.Tool.Command)
	r.Keep(output, "inventory", pod.Name+".txt")
	if err != nil {
		return inventory.Inventory{}, err
	}
	seen, err := r.Profile.Tool.Parse(output)
	if seen.Simulated {
		r.Report.Observations.Simulated = true
	}
	return seen, err
}

// Exec runs a command beside the engine in a pod.
func (r *Run) Exec(ctx context.Context, pod *corev1.Pod, command []string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, r.Profile.Limits.Request.Duration)
	defer cancel()
	return r.Cluster.Exec(ctx, pod, v1alpha1.ServingContainer, command)
}

// DevicesOf names the devices of a running pod. It asks again for a while, since sources fill in
// late. The vendor's tool must show the profile's product in the pod, or have done so on its node.
func (r *Run) DevicesOf(ctx context.Context, pod *corev1.Pod) (held []identity.Device, err error) {
	seen := identity.Observation{Pod: pod.DeepCopy(), Node: &corev1.Node{}}
	if err := r.Cluster.Get(ctx, client.ObjectKey{Name: pod.Spec.NodeName}, seen.Node); err != nil {
		return nil, Unobserved(err)
	}
	if seen.Node.Labels[devices.LabelSimulated] == "true" {
		r.Report.Observations.Simulated = true
	}
	if seen.Node.Annotations[NoPluginAnnotation] == string(r.Profile.Resource()) {
		return nil, Unobserved(fmt.Errorf("device identity is unobserved: %s advertises its devices in its status, with no device plugin", seen.Node.Name))
	}
	inside, toolErr := r.Inventory(ctx, pod)
	if toolErr == nil {
		seen.Inventory = &inside
		if err := r.Profile.CheckInventory(inside); err != nil {
			return nil, fmt.Errorf("in the pod %s: %w", pod.Name, err)
		}
	}
	err = r.Await(ctx, "the devices of "+pod.Name+" to be named", r.Profile.Limits.Request.Duration, func(ctx context.Context) (err error) {
		if held, err = r.Profile.Identify(seen); !errors.Is(err, identity.ErrUnidentified) {
			if err != nil {
				return kube.Final(err)
			}
			return nil
		}
		return errors.Join(err, r.Cluster.Get(ctx, client.ObjectKeyFromObject(pod), seen.Pod))
	})
	if err != nil {
		return nil, errors.Join(err, toolErr)
	}
	if toolErr != nil && pod.Spec.NodeName != r.Seen.InventoryNode {
		return nil, Unobserved(fmt.Errorf("nothing shows that the devices of %s are the profile's product: %w", pod.Spec.NodeName, toolErr))
	}
	r.KeepJSON(held, "devices", pod.Name+".json")
	return held, nil
}
