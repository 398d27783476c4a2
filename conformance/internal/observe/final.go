package observe

import (
	"context"
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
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
