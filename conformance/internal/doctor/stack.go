package doctor

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/utils/ptr"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/imagefacts"
	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/internal/programs"
	"github.com/assay-project/assay/operator/api/v1alpha1"
	"github.com/assay-project/assay/reports"
)

// Before 2.18, an idle trigger's pushed "false" overrides every other trigger.
var oldestKEDA = version.MustParseGeneric("2.18.0")

func keda(ctx context.Context, needs Needs) (Verdict, string) {
	const install = "helm install keda keda --repo https://kedacore.github.io/charts --version " + programs.KEDAVersion + " --namespace keda --create-namespace"
	if present, err := needs.Cluster.HasCRD(ctx, "scaledobjects.keda.sh"); err != nil {
		return unreadable(err)
	} else if !present {
		return Problem, "KEDA is not installed; run: " + install
	}
	pods, err := needs.Cluster.PodsMatching(ctx, "", harness.KEDAOperatorSelector)
	if err != nil {
		return unreadable(err)
	}
	ready := kube.ReadyOnly(pods)
	if len(ready) == 0 {
		return Problem, fmt.Sprintf("KEDA's operator is not ready: %s; see `kubectl get deployments,pods -A -l %s`", kube.Describe(pods...), harness.KEDAOperatorSelector)
	}
	if err := needs.Cluster.ExternalMetricsAnswer(ctx); err != nil {
		return Problem, "KEDA's metrics API does not answer, so nothing would scale beyond one replica; see `kubectl describe apiservice v1beta1.external.metrics.k8s.io`"
	}
	tag := kube.ImageTag(ready[0].Spec.Containers[0].Image)
	switch running, err := version.ParseGeneric(tag); {
	case err != nil:
		return Warning, fmt.Sprintf("KEDA is ready, but its image's tag %q is no version; make sure that it is %s or later", tag, oldestKEDA)
	case running.LessThan(oldestKEDA):
		return Problem, fmt.Sprintf("KEDA is %s, expected %s or later; upgrade it to %s", tag, oldestKEDA, programs.KEDAVersion)
	case running.LessThan(version.MustParseGeneric(programs.KEDAVersion)):
		return Warning, fmt.Sprintf("KEDA is %s; upgrade to %s, which mends panics in its operator", tag, programs.KEDAVersion)
	}
	return OK, "KEDA " + tag + " is ready"
}

func freeDevices(ctx context.Context, needs Needs) (Verdict, string) {
	m := needs.Manifests
	nodes, err := harness.Capacity(ctx, needs.Cluster, m)
	if err != nil {
		return unreadable(err)
	}
	if len(nodes) == 0 {
		return Problem, fmt.Sprintf("no schedulable node advertises %s, has the labels %q and tolerated taints only; "+
			"install the device plugin, label the node, or add -simulate", m.Resource(), m.NodeSelector().String())
	}
	replicas, held := 0, []string{}
	for _, node := range nodes {
		replicas += node.Free() / m.Accelerators()
		for _, holder := range node.Holders {
			held = append(held, holder.Namespace+"/"+holder.Pod)
		}
	}
	switch most := int(m.Scaling().Max); {
	case replicas == 0:
		return Problem, fmt.Sprintf("no node has %d free and healthy %s; the pods %v hold some: stop one, or wait for it", m.Accelerators(), m.Resource(), held)
	case replicas < most:
		return Warning, fmt.Sprintf("there are free devices for %d of %d replicas, and the claim will say so; free more to show more", replicas, most)
	}
	return OK, fmt.Sprintf("there are free devices for %d replicas", replicas)
}

func storage(ctx context.Context, needs Needs) (Verdict, string) {
	strategy := needs.Manifests.CacheStrategy()
	if strategy == v1alpha1.CacheNone || strategy == v1alpha1.CacheHostPath {
		return OK, "the cache needs no StorageClass"
	}
	var classes storagev1.StorageClassList
	if err := needs.Cluster.List(ctx, &classes); err != nil {
		return unreadable(err)
	}
	wanted := ptr.Deref(needs.Manifests.Service.Spec.Cache.StorageClassName, "")
	var names []string
	for _, class := range classes.Items {
		if class.Name == wanted || wanted == "" && class.Annotations["storageclass.kubernetes.io/is-default-class"] == "true" {
			return OK, "the cache will use the StorageClass " + class.Name
		}
		names = append(names, class.Name)
	}
	return Problem, fmt.Sprintf("the cache's StorageClass (%s) does not exist, only %v; mark one as the default, "+
		"or set cache.storageClassName or cache.strategy: HostPath in the profile's service.yaml", cmp.Or(wanted, "the default one"), names)
}

// images asks the registries from this host. That the host cannot reach one proves nothing about the nodes.
func images(ctx context.Context, needs Needs) (Verdict, string) {
	var nodes corev1.NodeList
	if err := needs.Cluster.List(ctx, &nodes); err != nil {
		return unreadable(err)
	}
	for _, image := range needs.Images {
		if !slices.ContainsFunc(nodes.Items, func(n corev1.Node) bool { return holds(n, image) }) {
			needs.Registries.Observe(ctx, imagefacts.Sighting{Role: "needed", Reference: image})
		}
	}
	verdict, details := OK, []string{}
	for _, image := range needs.Registries.Images(ctx) {
		for _, note := range image.Notes {
			switch {
			case note.Kind != reports.NoteRegistryUnreachable:
			case strings.Contains(note.Detail, "MANIFEST_UNKNOWN") || strings.Contains(note.Detail, "NAME_UNKNOWN") || strings.Contains(note.Detail, "404 Not Found"):
				return Problem, "the registry does not have " + image.Reference + "; correct the name, or push the image"
			default:
				verdict, details = Warning, append(details, image.Reference)
			}
		}
	}
	if verdict == Warning {
		return Warning, "this host cannot look up " + strings.Join(details, ", ") + "; if the nodes cannot pull it either, use -image-mirror"
	}
	return OK, fmt.Sprintf("all %d are in their registry or on a node", len(needs.Images))
}

func holds(node corev1.Node, image string) bool {
	return slices.ContainsFunc(node.Status.Images, func(held corev1.ContainerImage) bool {
		return slices.Contains(held.Names, image) || slices.Contains(held.Names, "docker.io/"+image)
	})
}
