package observe

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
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
		if match := pulledIn.FindStringSubmatch(event.Message); match != nil && match[1] == o.run.Profile.Runtime.Spec.Container.Image {
			took, _ := time.ParseDuration(match[2])
			longest = max(longest, took)
		}
	}
	if longest > 0 {
		o.run.Time("image pull", longest)
	} else if !o.run.Report.Observations.Simulated {
		o.run.Report.Untested = append(o.run.Report.Untested, "pulling the engine's image: kubelet reported no pull, so the node may have had it")
	}
}
