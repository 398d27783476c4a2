package rendering

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/reports"
)

// Workload checks what the backend runs, and where.
var Workload = harness.Check{
	ID:    reports.CheckRenderingWorkload,
	Level: reports.LevelRendering,
	Summary: "The backend has the profile's image, arguments, environment, port, labels and placement. " +
		"Its grace period covers the drain",
	Uses: harness.UsesRendering,
	Faults: []harness.Fault{{
		Name: "wrong-argument", Does: "Adds an engine argument", Cause: "--enforce-eager",
		Tamper: func(m workload.Spec) { m.AddArgument("--enforce-eager") },
	}},
	Run: ofEachBackend(engineAndPlacement),
}

func engineAndPlacement(b backend, f *findings) string {
	f.require(b.engine.Image == b.want.Image(), "the image is %q, expected %q", b.engine.Image, b.want.Image())
	f.require(slices.Equal(b.engine.Args, b.want.Args()), "the arguments are %q, expected %q",
		b.engine.Args, b.want.Args())
	if command := b.want.Command(); len(command) > 0 {
		f.require(slices.Equal(b.engine.Command, command), "the command is %q, expected %q", b.engine.Command, command)
	} else {
		f.require(len(b.engine.Command) == 0, "the command %q replaces the image's entrypoint", b.engine.Command)
	}
	if rights := b.want.SecurityContext(); rights != nil {
		f.require(equality.Semantic.DeepEqual(b.engine.SecurityContext, rights),
			"the securityContext is not as the runtime sets it")
	}
	for _, want := range b.want.Env() {
		got, set := workload.Variable(b.engine.Env, want.Name)
		sameSource := (got.ValueFrom == nil) == (want.ValueFrom == nil) &&
			equality.Semantic.DeepDerivative(want.ValueFrom, got.ValueFrom)
		f.require(set && got.Value == want.Value && sameSource,
			"the variable %s is not as the profile sets it", want.Name)
	}
	f.require(slices.ContainsFunc(b.engine.Ports, func(p corev1.ContainerPort) bool {
		return p.ContainerPort == b.want.Port().IntVal
	}),
		"the engine does not expose the port %d", b.want.Port().IntVal)
	for label, want := range b.labels {
		f.require(b.template.Labels[label] == want, "the label %s is %q, expected %q", label, b.template.Labels[label], want)
	}

	for label, want := range b.want.NodeSelector() {
		got, set := b.pod.NodeSelector[label]
		f.require(set && got == want, "the node selector lacks %s=%s", label, want)
	}
	for _, want := range b.want.Tolerations() {
		f.require(slices.ContainsFunc(b.pod.Tolerations, func(t corev1.Toleration) bool { return t.MatchToleration(&want) }),
			"the toleration of %q is missing", want.Key)
	}
	scheduler, wantedQueue := b.want.Scheduler()
	f.require(scheduler == "" || b.pod.SchedulerName == scheduler, "the scheduler is %q, expected %q",
		b.pod.SchedulerName, scheduler)
	queue := b.template.Annotations[workload.VolcanoQueueAnnotation]
	f.require(queue == wantedQueue, "the scheduler's queue is %q, expected %q", queue, wantedQueue)
	class := ptr.Deref(b.pod.RuntimeClassName, "")
	f.require(class == b.want.RuntimeClass(), "the RuntimeClass is %q, expected %q", class, b.want.RuntimeClass())
	grace := time.Duration(
		ptr.Deref(b.pod.TerminationGracePeriodSeconds, corev1.DefaultTerminationGracePeriodSeconds)) * time.Second
	drain := b.want.Scaling().DrainTimeout
	f.require(grace >= drain || !b.want.Drains(), "the grace period of %s does not cover the drain timeout of %s",
		grace, drain)

	return fmt.Sprintf("the backend names %s, with the profile's %d arguments and its placement",
		b.engine.Image, len(b.engine.Args))
}
