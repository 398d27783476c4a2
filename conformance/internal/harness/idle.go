package harness

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/harness/allocation"
	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/prose"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/internal/openshift"
	"github.com/assay-project/assay/reports"
)

// ErrCannotIdle means that the engine's image cannot be kept running without the engine.
var ErrCannotIdle = errors.New("a pod without the engine did not stay running; " +
	"set inspection.idle in the profile to a command of the image that only waits")

// mostIdleNodes bounds how many nodes are read, since each has to pull the engine's image and lend its free devices.
const mostIdleNodes = 4

// Idle is the reading of some nodes' free devices from before the run's engines held them.
type Idle struct {
	// Node is the one that had the most free devices.
	Node     string
	Readings []reports.DeviceReading
	// Missing says why there are no readings.
	Missing error
	// unread says, for each further node on which the tool failed, what it said.
	unread map[string]error
}

var errNoIdleReading = errors.New("the devices were not read while idle")

// MissingOn says why there is no idle reading to compare a node's devices with. It is nil if there is one.
func (i Idle) MissingOn(node string) error { return cmp.Or(i.Missing, i.unread[node]) }

// NoCounters says why the profile's counters cannot show anything. It is nil if they may.
func (t *T) NoCounters() error {
	if reason := t.Profile.Inspection.NoCounters; reason != "" {
		return errors.New(reason)
	}
	if !t.Profile.Tool.HasCounters() {
		return errors.New("the profile has no counters; add memoryUsed and load to its tool.patterns, or add tool.counters")
	}
	return nil
}

// ReadIdle returns the run's idle reading. If there is none yet, it takes one once the backend is at zero.
func (s *Service) ReadIdle(ctx context.Context) (Idle, error) {
	return s.t.readIdle(ctx, s.StartFromZero)
}

// readIdle takes the reading once in a run, after released holds. released is nil if no engine can be running.
// Its only error is that the engine's image did not start in time, which no other pod should wait out again.
func (t *T) readIdle(ctx context.Context, released kube.Condition) (Idle, error) {
	return t.session.idle.get(t, "the engine's image did not start", func() (Idle, error) {
		missing := t.NoCounters()
		if missing == nil && released != nil {
			missing = released(ctx)
		}
		if missing != nil {
			return Idle{Missing: missing}, nil //nolint:nilerr // each check that needs the reading says so
		}
		nodes, missing := t.freestNodes(ctx)
		if missing != nil {
			return Idle{Missing: missing}, nil //nolint:nilerr // as above
		}

		// The freest node decides. Where no pod can be placed on another, the readings of the rest stand in for its own.
		others := make([]Idle, len(nodes)-1)
		var readers sync.WaitGroup
		for i, node := range nodes[1:] {
			readers.Go(func() { others[i], _ = t.readIdleOn(ctx, node) })
		}
		idle, err := t.readIdleOn(ctx, nodes[0])
		readers.Wait()
		idle.unread = map[string]error{}
		for _, other := range others {
			idle.Readings = append(idle.Readings, other.Readings...)
			if other.Missing != nil && !errors.Is(other.Missing, errNotPlaced) {
				idle.unread[other.Node] = other.Missing
			}
		}
		t.Facts.SawDeviceReadings(idle.Readings)
		return idle, err
	})
}

// freestNodes returns a node for each replica, as far as there are any with room, and the freest first.
func (t *T) freestNodes(ctx context.Context) ([]allocation.Node, error) {
	m := t.engineManifests()
	nodes, err := t.Allocator.Capacity(ctx, m)
	if err != nil {
		return nil, err
	}
	if allocation.Room(nodes, "", m.Accelerators()) == 0 {
		return nil, fmt.Errorf("no device was free: %s", prose.List(nodes))
	}
	nodes = slices.DeleteFunc(nodes, func(node allocation.Node) bool { return node.Free() < m.Accelerators() })
	slices.SortStableFunc(nodes, func(a, b allocation.Node) int { return b.Free() - a.Free() })
	return nodes[:min(len(nodes), int(m.Scaling().Max), mostIdleNodes)], nil
}

func (t *T) readIdleOn(ctx context.Context, node allocation.Node) (Idle, error) {
	// A pod with no device fetches the image first, so that the devices are held only for moments.
	fetcher, err := t.StartIdlePod(ctx, node.Name, 0, t.Profile.Limits.Prewarm.Duration)
	switch {
	case err == nil:
		defer t.Discard(ctx, fetcher)
	case errors.Is(err, errNotPlaced):
		return Idle{Missing: err}, nil
	case errors.Is(err, ErrCannotIdle):
		// The image is there. A strict NVIDIA runtime refuses to start a CUDA image that was given no device.
	default:
		return Idle{}, Unobserved(err)
	}

	// Any of the free devices may be the one that an engine is given. Shares cannot be read apart, and a quota may
	// allow only a few devices.
	one := t.engineManifests().Accelerators()
	counts := slices.Compact([]int{node.Free(), one})
	if workload.Main(t.Profile).SharesDevices() {
		counts = []int{one}
	}
	idle := Idle{Node: node.Name}
	for _, count := range counts {
		idle.Readings, idle.Missing = t.readFree(ctx, node.Name, count)
		if idle.Missing == nil || errors.Is(idle.Missing, errToolFailed) {
			break
		}
	}
	return idle, nil
}

func (t *T) readFree(ctx context.Context, node string, count int) ([]reports.DeviceReading, error) {
	holder, err := t.StartIdlePod(ctx, node, count, t.Profile.Limits.Ready.Duration)
	if err != nil {
		return nil, err
	}
	readings, err := t.MeterIn(ctx, holder).readIdle(ctx)
	if err != nil {
		err = fmt.Errorf("%w: %w", errToolFailed, err)
	}
	if err := errors.Join(err, t.RemovePod(ctx, holder)); err != nil {
		return nil, err
	}
	return readings, nil
}

var errToolFailed = errors.New("the vendor's tool failed in a pod that held the free devices")

// readIdle needs several readings of a device whose load is all that it shows.
func (m Meter) readIdle(ctx context.Context) ([]reports.DeviceReading, error) {
	view, err := m.firstReading(ctx)
	if has := view.counters(); err == nil && has.load && !has.memory {
		return m.readAtRest(ctx, has, reports.MomentIdle, "")
	}
	return view.Readings(reports.MomentIdle, ""), err
}

// errNotPlaced is about this pod alone. The engine's own pod may still be accepted, and find a node.
var errNotPlaced = errors.New("the pod was not placed")

// placementLimit is how long a scheduler may refuse a pod for which a node has just been seen to have room.
// One that has not looked at the pod yet may only be busy, and gets the profile's limits.ready.
const placementLimit = 30 * time.Second

// StartIdlePod returns a running pod of the engine's image, on one node, that holds some devices and runs no engine.
// The caller removes it. After an error there is no pod.
func (t *T) StartIdlePod(ctx context.Context, node string, devices int, limit time.Duration) (*corev1.Pod, error) {
	pod := workload.IdlePod(t.engineManifests(), devices, t.Profile.Inspection.WithDefaults().Idle)
	err := t.StartPod(ctx, pod, node, limit)
	if err != nil && kube.HasExited(pod) {
		return nil, fmt.Errorf("%w (%s)", ErrCannotIdle, kube.Describe(*pod))
	}
	return pod, err
}

// StartPod creates a pod on one node, and waits for at most limit until it runs. After an error there is no pod.
func (t *T) StartPod(ctx context.Context, pod *corev1.Pod, node string, limit time.Duration) error {
	pod.Spec.Affinity = workload.OnlyOn(node)
	openshift.Fit(&pod.Spec, t.Namespace)
	if err := t.createPlain(ctx, pod); err != nil {
		return fmt.Errorf("%w: %w", errNotPlaced, err)
	}
	created := time.Now()
	err := t.Await(ctx, "the pod "+pod.Name+" to run", limit, func(ctx context.Context) error {
		err := t.PodRuns(pod)(ctx)
		waited := time.Since(created)
		refused := kube.Unschedulable(*pod) && waited > placementLimit
		unscheduled := refused || pod.Spec.NodeName == "" && waited > t.Profile.Limits.Ready.Duration
		refusedByKubelet := kube.Finished(*pod) && pod.Status.Reason != ""
		if unscheduled || refusedByKubelet {
			return kube.Final(fmt.Errorf("%w: %s", errNotPlaced, kube.Describe(*pod)))
		}
		return err
	})
	if err == nil {
		return nil
	}
	return errors.Join(err, t.RemovePod(context.WithoutCancel(ctx), pod.DeepCopy()))
}

// Discard deletes a pod that holds no device, and does not wait. If that fails, the pod goes with the namespace.
func (t *T) Discard(ctx context.Context, pod *corev1.Pod) {
	_ = t.Cluster.Delete(ctx, pod, client.GracePeriodSeconds(1))
}
