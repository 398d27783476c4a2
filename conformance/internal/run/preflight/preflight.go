// Package preflight takes one short look at a node, before any weights are fetched or any engine starts. It finds what
// would lose a run and what only a pod can show, which the doctor therefore cannot.
//
// It gives the run no reading and no fixture, so nothing that it sees can make a check pass.
package preflight

import (
	"context"
	"errors"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/harness/allocation"
	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/run/doctor"
	"github.com/assay-project/assay/conformance/internal/suites/integrated"
	"github.com/assay-project/assay/conformance/internal/workload"
)

// Needs is what a run will ask of the node, besides what its Env says.
type Needs struct {
	// Images are those that the run will need besides the engine's.
	Images []string
	// Isolation is true if the run has integrated.isolation.
	Isolation bool
}

// look is one look at one node.
type look struct {
	*harness.T
	spec     workload.Spec
	node     allocation.Node
	findings []doctor.Finding
}

// Look examines the node that has the most free devices. Its pods are gone when it returns.
// An error means that it could not look, or could not remove them.
func Look(ctx context.Context, env harness.Env, outputs harness.Outputs, needs Needs) ([]doctor.Finding, error) {
	l := &look{
		T:    harness.NewSession(env, outputs, harness.Fault{}).NewT("preflight", 1),
		spec: workload.Of(env.Profile, env.Namespace.Name, harness.EnginePod),
	}
	nodes, err := env.Allocator.Capacity(ctx, l.spec)
	if err != nil {
		return nil, err
	}
	if allocation.Room(nodes, "", l.spec.Accelerators()) == 0 {
		l.note("devices", doctor.Problem, "no node has free devices for a replica any more; see `assay doctor`")
		return l.findings, nil
	}
	l.node = slices.MaxFunc(nodes, func(a, b allocation.Node) int { return a.Free() - b.Free() })

	for _, image := range needs.Images {
		l.pull(ctx, image)
	}
	l.examine(ctx, needs)
	if ctx.Err() != nil {
		return nil, context.Cause(ctx) // the pods go with the namespace
	}
	return l.findings, l.End(ctx)
}

func (l *look) note(subject string, verdict doctor.Verdict, detail string) {
	l.findings = append(l.findings, doctor.Finding{Subject: subject, Verdict: verdict, Detail: detail})
}

// problemIf is Problem for what would lose this run, and Warning for what would only lose a fuller one.
func problemIf(loses bool) doctor.Verdict {
	if loses {
		return doctor.Problem
	}
	return doctor.Warning
}

// pull has the node get an image. Whether the pod's command exists there does not matter.
func (l *look) pull(ctx context.Context, image string) {
	pod := l.idlePod(0)
	pod.Spec.Containers[0].Image = image
	if err := l.start(ctx, pod, l.Profile.Limits.Ready.Duration); errors.Is(err, kube.ErrPull) {
		l.note("image", doctor.Problem, withRemedy(err))
	}
}

func (l *look) examine(ctx context.Context, needs Needs) {
	// The pod with no device fetches the image, so that the devices are held only for moments.
	bare := l.idlePod(0)
	bareErr := l.start(ctx, bare, l.Profile.Limits.Prewarm.Duration)
	limit := l.Profile.Limits.Ready.Duration
	switch {
	case bareErr == nil:
	case kube.HasExited(bare):
		// The image is there. A strict NVIDIA runtime refuses to start a CUDA image that was given no device.
	case wasNotPlaced(bare, bareErr):
		limit = l.Profile.Limits.Prewarm.Duration // the next pod has to fetch the image
	default:
		l.note("the engine's image", doctor.Problem, withRemedy(bareErr))
		return
	}
	heldFiles := l.examineDevices(ctx, limit)
	if bareErr != nil {
		return
	}
	switch err := integrated.HasNoDevice(ctx, l.T, l.spec, bare, heldFiles); {
	case errors.Is(err, integrated.ErrReachesDevice):
		l.note("isolation", problemIf(needs.Isolation), err.Error())
	case err != nil:
		l.note("isolation", doctor.OK, "nothing shows that a pod with no device reaches one: "+err.Error())
	default:
		l.note("isolation", doctor.OK, "a pod that asked for no device reaches none")
	}
}

// examineDevices returns the device files of a pod that holds devices. Any free device may be the one that an engine
// is given, so that pod asks for all of them. If it cannot have them, it asks for those of one replica.
func (l *look) examineDevices(ctx context.Context, limit time.Duration) (files []string) {
	counts := slices.Compact([]int{l.node.Free(), l.spec.Accelerators()})
	if l.spec.SharesDevices() {
		counts = []int{l.spec.Accelerators()}
	}
	var pod *corev1.Pod
	var err error
	for _, count := range counts {
		pod = l.idlePod(count)
		err = l.start(ctx, pod, limit)
		if err == nil {
			meter := l.MeterIn(ctx, pod)
			l.examineTool(ctx, pod, meter, count)
			return meter.Files
		}
		if !wasNotPlaced(pod, err) {
			break
		}
	}
	if kube.HasExited(pod) {
		l.note("devices", problemIf(l.ReadsIdle && l.NoCounters() == nil), kube.Describe(*pod)+
			"; if the container runtime refused it, compare the node's driver with what the image needs. "+
			"Otherwise set inspection.idle in the profile to a command of the image that only waits")
		return nil
	}
	l.note("devices", doctor.Problem, withRemedy(err))
	return nil
}
