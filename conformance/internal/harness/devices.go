package harness

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/harness/allocation"
	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/devices/identity"
)

// KeepCapacity saves each node's devices and their holders as the evidence of one moment, such as "peak".
func (t *T) KeepCapacity(ctx context.Context, moment string) ([]allocation.Node, error) {
	nodes, err := t.Allocator.Capacity(ctx, workload.Main(t.Profile))
	if err != nil {
		return nil, Unobserved(err)
	}
	t.KeepJSON(nodes, "capacity", moment+".json")
	return nodes, nil
}

// Exec runs a command beside the engine in a pod, and returns what it printed.
func (t *T) Exec(ctx context.Context, pod *corev1.Pod, command []string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, t.Profile.Limits.Request.Duration)
	defer cancel()
	engine := t.Stack.EngineIn(&pod.Spec)
	if engine == nil {
		return nil, fmt.Errorf("the pod %s has no container named %s", pod.Name, t.Stack.Container)
	}
	return t.Cluster.Exec(ctx, pod, engine.Name, command)
}

// NodeOf reads the node on which an engine's pod runs.
func (t *T) NodeOf(ctx context.Context, pod *corev1.Pod) (*corev1.Node, error) {
	node := &corev1.Node{}
	if err := t.Cluster.Get(ctx, client.ObjectKey{Name: pod.Spec.NodeName}, node); err != nil {
		return nil, Unobserved(err)
	}
	t.Facts.SawEngineNode(node)
	return node, nil
}

// Holding is a running pod's devices, as Kubernetes names them and as the pod sees them.
type Holding struct {
	Given []identity.Device
	Seen  View
	Meter Meter
}

// DevicesOf is Examine for a pod in which the vendor's tool must show the profile's product, in working order.
func (t *T) DevicesOf(ctx context.Context, pod *corev1.Pod) (Holding, error) {
	holding, err := t.Examine(ctx, pod)
	if err != nil {
		return Holding{}, err
	}
	if err := t.Profile.CheckInventory(holding.Seen.Inventory); err != nil {
		return Holding{}, fmt.Errorf("in the pod %s: %w", pod.Name, err)
	}
	return holding, nil
}

// Examine names the devices of a running pod, and runs the vendor's tool there. Its error may be Inconclusive.
func (t *T) Examine(ctx context.Context, pod *corev1.Pod) (Holding, error) {
	holding, err := t.examine(ctx, pod)
	return holding, t.unlessLeft(ctx, pod, err)
}

func (t *T) examine(ctx context.Context, pod *corev1.Pod) (Holding, error) {
	node, err := t.NodeOf(ctx, pod)
	if err != nil {
		return Holding{}, err
	}
	meter := t.MeterIn(ctx, pod)
	view, toolErr := meter.List(ctx)
	seen := identity.Observation{Pod: pod.DeepCopy(), Node: node}
	if toolErr == nil {
		seen.Inventory = &view.Inventory
	}

	given, err := t.identify(ctx, seen, view.Named)
	switch {
	case errors.Is(err, allocation.ErrNoPlugin):
		err = fmt.Errorf("device identity is unobserved on %s: %w", node.Name, allocation.ErrNoPlugin)
		return Holding{}, Unobserved(err)
	case err != nil:
		return Holding{}, errors.Join(err, toolErr)
	case toolErr != nil:
		return Holding{}, Unobserved(fmt.Errorf("nothing shows that %s has the profile's product: %w", pod.Name, toolErr))
	}
	t.KeepJSON(given, "devices", string(t.id)+"-"+pod.Name+".json")
	return Holding{Given: given, Seen: view, Meter: meter}, nil
}

// lateSourceLimit is how long a device plugin gets to annotate a pod. Ascend's takes some seconds.
const lateSourceLimit = 10 * time.Second

// identify reads the pod again for a while if its devices have no names yet, since sources fill in late. Unless
// toolNames, the tool's numbers hold only within the pod, and they are taken only if no other source comes.
func (t *T) identify(
	ctx context.Context, seen identity.Observation, toolNames bool,
) (given []identity.Device, err error) {
	began := time.Now()
	what := "the devices of " + seen.Pod.Name + " to be named"
	limit := t.Profile.Limits.Request.Duration
	err = t.Await(ctx, what, limit, func(ctx context.Context) (err error) {
		given, err = t.Allocator.Identify(ctx, seen)
		mayStillCome := time.Since(began) < min(lateSourceLimit, limit/2)
		if err == nil && given[0].Source == identity.Tool && !toolNames && mayStillCome {
			err = fmt.Errorf("%w: so far only the pod's own tool numbers them", identity.ErrUnidentified)
		}
		switch {
		case errors.Is(err, identity.ErrUnidentified):
			return errors.Join(err, t.Cluster.Get(ctx, client.ObjectKeyFromObject(seen.Pod), seen.Pod))
		case err != nil:
			return kube.Final(err)
		}
		return nil
	})
	return given, err
}
