package observe

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/harness"
)

// keepFinalState saves the nodes that were used, the events, and the objects of the run's namespace.
func (o *Observer) keepFinalState(ctx context.Context) error {
	run := o.run
	_, err := run.KeepCapacity(ctx, "end")
	for name, node := range o.nodes {
		// Annotations and images would say what else the node is used for.
		node.ManagedFields, node.Annotations, node.Status.Images = nil, nil, nil
		run.KeepYAML(node, "cluster", "nodes", name+".yaml")
	}
	var lines strings.Builder
	for _, event := range o.eventsInOrder() {
		fmt.Fprintf(&lines, "%s %s %s %s/%s (x%d): %s\n", timeOf(event).UTC().Format(time.RFC3339), event.Type, event.Reason,
			event.InvolvedObject.Kind, event.InvolvedObject.Name, max(1, event.Count), event.Message)
	}
	run.Keep([]byte(lines.String()), "cluster", "events.txt")

	kinds := []string{"v1 Pod"}
	if run.Operator.Deployed {
		kinds = append(kinds, "serving.noctaya.io/v1alpha1 LLMService", "apps/v1 Deployment", "batch/v1 Job", "v1 Service",
			"v1 PersistentVolumeClaim", "keda.sh/v1alpha1 ScaledObject", "autoscaling/v2 HorizontalPodAutoscaler")
	}
	for _, kind := range kinds {
		o.keepObjects(ctx, kind)
	}
	return err
}

// keepObjects saves all objects of a kind, or why they could not be read.
func (o *Observer) keepObjects(ctx context.Context, versionAndKind string) {
	version, kind, _ := strings.Cut(versionAndKind, " ")
	var list unstructured.UnstructuredList
	list.SetAPIVersion(version)
	list.SetKind(kind + "List")
	file := strings.ToLower(kind) + "s.yaml"
	if err := o.run.Cluster.List(ctx, &list, client.InNamespace(o.run.Namespace.Name)); err != nil {
		o.run.Keep([]byte("# not read: "+err.Error()+"\n"), "final", file)
		return
	}
	for i := range list.Items {
		list.Items[i].SetManagedFields(nil)
	}
	o.run.KeepYAML(&list, "final", file)
}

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
	} else {
		o.run.Report.Untested = append(o.run.Report.Untested, "pulling the engine's image: kubelet reported no pull, so the node may have had it")
	}
}

func mainManifests(run *harness.Run) harness.Manifests {
	return run.Sent(harness.ManifestsOf(run.Profile, "assay", harness.MainService))
}
