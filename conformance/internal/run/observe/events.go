package observe

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/harness/facts"
	"github.com/assay-project/assay/conformance/internal/workload"
)

func (o *Observer) eventsInOrder() []corev1.Event {
	return slices.SortedFunc(maps.Values(o.events), func(a, b corev1.Event) int {
		return cmp.Or(timeOf(a).Compare(timeOf(b)), cmp.Compare(a.ResourceVersion, b.ResourceVersion))
	})
}

func timeOf(event corev1.Event) time.Time {
	return cmp.Or(event.FirstTimestamp.Time, event.EventTime.Time)
}

var pulledIn = regexp.MustCompile(`^Successfully pulled image "([^"]+)" in (\S+)`)

// timeImagePull records the longest pull of the engine's image that kubelet reported.
func (o *Observer) timeImagePull() {
	var longest time.Duration
	for _, event := range o.events {
		match := pulledIn.FindStringSubmatch(event.Message)
		if match != nil && match[1] == workload.Main(o.env.Profile).Image() {
			took, _ := time.ParseDuration(match[2])
			longest = max(longest, took)
		}
	}
	if longest > 0 {
		o.outputs.Facts.SawDuration(facts.ImagePull, longest)
	}
}

// sampleEvents notes the namespace's events, which expire within a long run.
func (o *Observer) sampleEvents(ctx context.Context) {
	var events corev1.EventList
	_ = o.env.Cluster.List(ctx, &events, client.InNamespace(o.env.Namespace.Name)) // the next sample may have them
	for _, event := range events.Items {
		if !o.earlierEvents.Has(event.UID) {
			o.events[event.UID] = event
		}
	}
}
