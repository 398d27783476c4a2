package observe

import (
	"context"
	"fmt"
	"regexp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
)

// neighbours recognises what the stack's shared pods log about other teams.
type neighbours struct {
	// own is the run's namespace.
	own string
	// names are those of the other namespaces and their pods, when the run began.
	names sets.Set[string]
}

func (o *Observer) findNeighbours(ctx context.Context) (neighbours, error) {
	n := neighbours{own: o.env.Namespace.Name, names: sets.New[string]()}
	for _, kind := range []string{"PodList", "NamespaceList"} {
		var list metav1.PartialObjectMetadataList
		list.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind(kind))
		// Without the right to list namespaces, those that have pods are still known.
		if err := o.env.Cluster.List(ctx, &list); err != nil && !apierrors.IsForbidden(err) {
			return n, fmt.Errorf("list other teams' names, to keep them out of the evidence: %w", err)
		}
		for _, item := range list.Items {
			if item.Namespace != n.own {
				n.names.Insert(item.Namespace, item.Name)
			}
		}
	}
	n.names.Delete(n.own, metav1.NamespaceDefault, metav1.NamespaceSystem)
	for _, target := range o.stackTargets() {
		pods, _ := o.env.Cluster.PodsMatching(ctx, target.Namespace, target.Selector) // if not, more is left out
		for _, pod := range pods {
			n.names.Delete(pod.Namespace, pod.Name)
		}
	}
	return n, nil
}

var (
	objectName = regexp.MustCompile(`[a-z0-9][a-z0-9-]*`)
	// namespaceField finds a namespace by its place, so that one which was made during the run is found too.
	namespaceField = regexp.MustCompile(
		`(?i:namespaces?)(?:\\?"?[:=] ?\\?"?|/| \\?")(` + objectName.String() + `)|\b(default)/`)
)

// areIn reports whether a line of a log names another namespace, or a pod in one.
func (n neighbours) areIn(line []byte) bool {
	for _, field := range namespaceField.FindAllSubmatch(line, -1) {
		if string(field[1])+string(field[2]) != n.own {
			return true
		}
	}
	return slices.ContainsFunc(objectName.FindAllString(string(line), -1), n.names.Has)
}
