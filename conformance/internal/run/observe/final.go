package observe

import (
	"context"
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/harness/facts"
	"github.com/assay-project/assay/conformance/internal/workload"
)

// keepFinalState saves the nodes that were used, the events, and the objects of the run's namespace.
func (o *Observer) keepFinalState(ctx context.Context) error {
	err := o.keepCapacity(ctx, "end")
	for name, node := range o.nodes {
		o.keeper.KeepYAML(facts.PublicNode(node, o.env.Profile), "cluster", "nodes", name+".yaml")
	}
	var lines strings.Builder
	for _, event := range o.eventsInOrder() {
		fmt.Fprintf(&lines, "%s %s %s %s/%s (x%d): %s\n", timeOf(event).UTC().Format(time.RFC3339), event.Type, event.Reason,
			event.InvolvedObject.Kind, event.InvolvedObject.Name, max(1, event.Count), event.Message)
	}
	o.keeper.Keep([]byte(lines.String()), "cluster", "events.txt")

	kinds := []string{"v1 Pod"}
	if o.env.Deploys {
		kinds = append(kinds, "apps/v1 Deployment", "v1 Service", "v1 PersistentVolumeClaim")
		kinds = append(kinds, "autoscaling/v2 HorizontalPodAutoscaler")
		kinds = append(kinds, o.env.Stack.Kinds...)
	}
	if o.env.Profile.DeviceClass() != "" {
		kinds = append(kinds, "resource.k8s.io/v1 ResourceClaimTemplate", "resource.k8s.io/v1 ResourceClaim")
		o.keepPublished(ctx)
	}
	for _, kind := range sets.List(sets.New(kinds...)) {
		o.keepObjects(ctx, kind)
	}
	return err
}

func (o *Observer) keepCapacity(ctx context.Context, moment string) error {
	nodes, err := o.env.Allocator.Capacity(ctx, workload.Main(o.env.Profile))
	if err != nil {
		return err
	}
	o.keeper.KeepJSON(nodes, "capacity", moment+".json")
	if moment == "before" {
		byNode := map[string]int{}
		for _, node := range nodes {
			byNode[node.Name] = node.Capacity
		}
		o.outputs.Facts.SawCapacity(byNode)
	}
	return nil
}

// keepObjects saves all objects of a kind, or why they could not be read.
func (o *Observer) keepObjects(ctx context.Context, versionAndKind string) {
	version, kind, _ := strings.Cut(versionAndKind, " ")
	var list unstructured.UnstructuredList
	list.SetAPIVersion(version)
	list.SetKind(kind + "List")
	file := strings.ToLower(kind) + "s.yaml"
	if err := o.env.Cluster.List(ctx, &list, client.InNamespace(o.env.Namespace.Name)); err != nil {
		o.keeper.Keep([]byte("# not read: "+err.Error()+"\n"), "final", file)
		return
	}
	for i := range list.Items {
		list.Items[i].SetManagedFields(nil)
	}
	o.keeper.KeepYAML(&list, "final", file)
}
