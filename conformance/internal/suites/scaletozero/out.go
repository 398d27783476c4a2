package scaletozero

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/harness/allocation"
	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/prose"
	"github.com/assay-project/assay/conformance/internal/suites/faults"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/devices/identity"
	"github.com/assay-project/assay/reports"
	"github.com/assay-project/assay/stub/simulation"
)

// Out checks that a service grows under load, each replica on devices of its own.
var Out = harness.Check{
	ID:    reports.CheckScaleOut,
	Level: reports.LevelScaleToZero,
	Summary: "Load brings up the maximum number of replicas, or as many as the free devices permit. " +
		"The backend's HorizontalPodAutoscaler, if it has one, reads the demand and wants them too. " +
		"Demand beyond the maximum brings up no more. " +
		"All engines generate for the gateway at the same time. " +
		"Each engine gives real output. " +
		"Each shows work on its devices, as in `runtime.on-device`. " +
		"No stream under load is cut or degenerates into repetition. " +
		"The replicas have distinct devices, unless the runtime declares sharing",
	Uses: harness.UsesMainService | harness.UsesAllDevices | harness.UsesIdleReading,
	Faults: []harness.Fault{
		{
			Name: "stuck-at-one", Does: "The maximum is one replica", Cause: "is scaled to 1",
			Tamper: harness.InMainService(func(m workload.Spec) {
				m.Rescale(func(s *workload.Scaling) { s.Max = 1 })
			}),
		},
		{
			Name: "shared-device", Does: "The devices are shares of one", Cause: "share one physical device",
			Plugin: simulation.SharedDevice,
		},
		{
			Name: "ignored-maximum", Does: "The maximum is one replica higher", Cause: "expected at most",
			Tamper: harness.InMainService(func(m workload.Spec) {
				m.Rescale(func(s *workload.Scaling) { s.Max++ })
			}),
		},
		faults.BackendOnCPU,
		faults.IdleDevice,
		faults.OneDevice,
	},
	Run: harness.OnMain(out),
}

// hpaPeriod is how often Kubernetes' autoscaler looks by default, with some time to spare.
const hpaPeriod = 20 * time.Second

func out(ctx context.Context, t *harness.T, service *harness.Service) (string, error) {
	if _, err := service.ReadIdle(ctx); err != nil {
		return "", err
	}
	ready, lengths, err := service.SettleForStreams(ctx)
	if err != nil {
		return "", harness.Unobserved(err)
	}
	want, err := reachable(ctx, t, service, &ready[0])
	if err != nil {
		return "", harness.Unobserved(err)
	}
	// A new replica gets its first request only when a stream ends.
	stopLoad := service.Gateway.WithStreamsOf(lengths.Short).Load(ctx, demandFor(service.Spec, want))
	replicas, err := serveAtOnce(ctx, t, service, want)
	streams, loadErr := stopLoad()
	if err := cmp.Or(loadErr, err); err != nil {
		return "", err
	}
	t.Facts.SawReplicas(len(replicas))
	t.Facts.SawServingAtOnce(recorded(replicas))

	most := int(service.Scaling().Max)
	devices := devicesOf(replicas)
	observed := fmt.Sprintf("%d of at most %d replicas served at once, on %s; all %d streams were complete; %s",
		len(replicas), most, prose.List(slices.Concat(devices...)), streams, describeWork(replicas))
	if want < most {
		observed += "; there were no free devices for more"
	}
	if len(replicas) == 1 {
		return observed, nil
	}
	err = cmp.Or(identity.Distinct(devices...), distinctInside(replicas))
	shared := errors.Is(err, identity.ErrSameDevice) || errors.Is(err, identity.ErrShared)
	switch {
	case shared && service.SharesDevices():
		return observed + "; the runtime allows sharing, and the devices do not count as distinct", nil
	case err != nil && !shared:
		return "", harness.Unobserved(err)
	}
	return observed, err
}

// demandFor is the number of streams that asks for want replicas. At the maximum it asks for a quarter more, which is
// beyond the autoscaler's tolerance of a tenth, as far as the gateway's queue allows.
func demandFor(m workload.Spec, want int) int {
	scaling := m.Scaling()
	demand := want * int(scaling.Target)
	if want < int(scaling.Max) {
		return demand
	}
	return max(demand, min(demand+(demand+3)/4, int(scaling.Queue)))
}

// reachable is the configured maximum, or fewer if other workloads leave no room for it.
func reachable(ctx context.Context, t *harness.T, service *harness.Service, first *corev1.Pod) (int, error) {
	nodes, err := t.Allocator.Capacity(ctx, service.Spec)
	if err != nil {
		return 0, err
	}
	if service.CacheIsOnOneNode() {
		nodes = slices.DeleteFunc(nodes, func(n allocation.Node) bool { return n.Name != first.Spec.NodeName })
	}
	room := allocation.Room(nodes, t.Namespace.Name, service.Accelerators())
	return max(1, min(room, int(service.Scaling().Max))), nil
}

// serveAtOnce returns the replicas that the load brought.
func serveAtOnce(ctx context.Context, t *harness.T, service *harness.Service, want int) ([]replica, error) {
	limit := t.Profile.Limits.ScaleOut.Duration
	pods, err := service.AwaitReplicas(ctx, fmt.Sprintf("demand to bring %d ready replicas", want), want, limit)
	if err != nil {
		return nil, err
	}
	// Nothing has been sent to a pod directly yet, so whatever it generates came through the gateway.
	err = t.Await(ctx, "every replica to generate for the gateway at once", limit, func(ctx context.Context) (err error) {
		pods, err = service.ReadyReplicas(ctx, want) // one may have been replaced
		if err != nil {
			return err
		}
		return allGenerate(ctx, service, pods)
	})
	if err != nil {
		return nil, err
	}
	if want > 1 {
		what := fmt.Sprintf("the HorizontalPodAutoscaler to want %d replicas", want)
		if err := t.Await(ctx, what, limit, autoscalerAgrees(t, service, want)); err != nil {
			return nil, err
		}
	}
	if _, err := t.KeepCapacity(ctx, "peak"); err != nil {
		return nil, err
	}
	service.KeepState(ctx)

	replicas := make([]replica, len(pods))
	errs := make([]error, len(pods))
	var examiners sync.WaitGroup
	for i := range pods {
		examiners.Go(func() { replicas[i], errs[i] = examineReplica(ctx, t, service, &pods[i]) })
	}
	examiners.Wait()
	// What one replica did wrong stands, even if another left before it could be judged.
	conclusive := slices.DeleteFunc(slices.Clone(errs), harness.IsInconclusive)
	if err := cmp.Or(slices.Concat(conclusive, errs)...); err != nil {
		return nil, err
	}

	// With several replicas, the autoscaler was seen to follow the demand. With a maximum of one, it needs time to.
	if service.Scaling().Max == 1 {
		t.Waiting(ctx, "the autoscaler to see demand beyond the maximum")
		return replicas, kube.Hold(ctx, "the maximum to hold", hpaPeriod, withinMaximum(service))
	}
	return replicas, withinMaximum(service)(ctx)
}

// withinMaximum reads what the autoscaler asks for, since a replica too many may have no device to start on.
func withinMaximum(service *harness.Service) kube.Condition {
	return func(ctx context.Context) error {
		backend, err := service.Backend(ctx)
		if err != nil {
			return err
		}
		asked, most := backend.ScaledTo(), int(service.Scaling().Max)
		if asked > most {
			return fmt.Errorf("the backend is scaled to %d, expected at most %d, which is scaling.max", asked, most)
		}
		return nil
	}
}

func allGenerate(ctx context.Context, service *harness.Service, pods []corev1.Pod) error {
	for _, pod := range pods {
		running, err := service.Running(ctx, &pod)
		if err != nil {
			return err
		}
		if running == 0 {
			return fmt.Errorf("the pod %s has no request", pod.Name)
		}
	}
	return nil
}
