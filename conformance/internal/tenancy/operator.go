package tenancy

import (
	"context"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/assay-project/assay/conformance/internal/helm"
	"github.com/assay-project/assay/conformance/internal/kube"
)

var chartCRDs = []string{ServiceCRD, "inferenceruntimes.serving.noctaya.io", "hardwareprofiles.infrastructure.opendatahub.io"}

// InstallOperator installs the reference operator until RemoveShared, or joins the run that is doing so.
// It replaces nothing: an existing API or namespace that no run made is an error.
func InstallOperator(ctx context.Context, cluster *kube.Cluster, values helm.Values, limit time.Duration, progress func(string)) error {
	var missing []string
	for _, name := range chartCRDs {
		if present, err := cluster.HasCRD(ctx, name); err != nil {
			return err
		} else if !present {
			missing = append(missing, name)
		}
	}
	namespace, temporary, err := sharedNamespace(ctx, cluster, helm.Namespace)
	switch {
	case err != nil:
		return err
	case temporary:
	case len(missing) == 0 || missing[0] != ServiceCRD:
		return fmt.Errorf("the cluster has the CRD %s, but no running Assay operator; if another operator serves it, "+
			"describe that with -implementation FILE, and otherwise install the chart or delete the CRD", ServiceCRD)
	case namespace != nil:
		return fmt.Errorf("the namespace %s exists, but holds no operator; install the chart there, or delete the namespace", helm.Namespace)
	default:
		if err := install(ctx, cluster, values, missing, progress); err != nil {
			return err
		}
	}
	return kube.Await(ctx, "the operator to be ready", limit, cluster.RolledOut(helm.Namespace, helm.Deployment))
}

func install(ctx context.Context, cluster *kube.Cluster, values helm.Values, crds []string, progress func(string)) error {
	installer, err := helm.Find(ctx, progress, cluster.Kubeconfig)
	if err != nil {
		return err
	}
	err = cluster.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{
		Name: helm.Namespace, Labels: labels.Set{temporaryLabel: "true"}, Annotations: labels.Set{crdsAnnotation: strings.Join(crds, " ")},
	}})
	if err != nil {
		return client.IgnoreAlreadyExists(err) // another run came first, and installs
	}
	progress("the cluster has no operator: installing Assay's in " + helm.Namespace + " for this run")
	// A helm that is killed leaves a release that cannot be uninstalled cleanly.
	installing, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Minute)
	defer cancel()
	return installer.Install(installing, values)
}

func removeOperator(ctx context.Context, cluster *kube.Cluster, progress func(string)) error {
	namespace, temporary, err := sharedNamespace(ctx, cluster, helm.Namespace)
	if err != nil || !temporary {
		return err
	}
	crds := strings.Fields(namespace.Annotations[crdsAnnotation])
	for _, name := range crds {
		if used, err := inUse(ctx, cluster, name); err != nil || used {
			progress("leaving the operator that a run installed: somebody may have created " + name + " since")
			return err
		}
	}
	progress("removing the operator that a run installed")
	installer, err := helm.Find(ctx, progress, cluster.Kubeconfig)
	if err != nil {
		return err
	}
	if err := installer.Uninstall(ctx); err != nil {
		return err
	}
	for _, name := range crds {
		if err := client.IgnoreNotFound(cluster.Delete(ctx, kube.CRD(name))); err != nil {
			return err
		}
	}
	return deleteNamespace(ctx, cluster, namespace)
}

// inUse reports whether a CRD has objects, which would be deleted with it.
func inUse(ctx context.Context, cluster *kube.Cluster, crd string) (bool, error) {
	kind, err := cluster.RESTMapper().KindFor(schema.ParseGroupResource(crd).WithVersion(""))
	if meta.IsNoMatchError(err) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	var list metav1.PartialObjectMetadataList
	list.SetGroupVersionKind(kind)
	err = cluster.List(ctx, &list, client.Limit(1))
	return len(list.Items) > 0, client.IgnoreNotFound(err)
}
