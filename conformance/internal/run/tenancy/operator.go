package tenancy

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/stack/noctaya"
	"github.com/assay-project/assay/conformance/internal/stack/noctaya/helm"
	"github.com/assay-project/assay/conformance/internal/workload"
)

// webhookForRuns keeps the webhook of a run's operator away from other people's workloads, which it could refuse or
// change. On an Open Data Hub cluster they name hardware profiles too.
var webhookForRuns = helm.Webhook{
	Kinds: []string{noctaya.ServiceKind},
	NamespaceSelector: &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{
		{Key: workload.RunLabel, Operator: metav1.LabelSelectorOpExists},
	}},
}

// InstallOperator installs the reference operator until RemoveShared, or joins the run that is doing so.
func InstallOperator(
	ctx context.Context, cluster *kube.Cluster, values helm.Values, secrets PullSecrets,
	limit time.Duration, progress func(string),
) error {
	missing, joining, err := roomForOperator(ctx, cluster)
	if err == nil && !joining {
		err = install(ctx, cluster, values, secrets, missing, progress)
	}
	if err != nil {
		return err
	}
	return kube.Await(ctx, "the operator to be ready", limit, cluster.RolledOut(helm.Namespace, helm.Deployment))
}

// CanInstallOperator returns why InstallOperator would refuse a cluster in which no operator runs, or nil.
// It replaces nothing: an API or a namespace that no run made is in its way.
func CanInstallOperator(ctx context.Context, cluster *kube.Cluster) error {
	_, _, err := roomForOperator(ctx, cluster)
	return err
}

// roomForOperator returns the CRDs that the chart would add, and whether another run is installing it.
func roomForOperator(ctx context.Context, cluster *kube.Cluster) (missing []string, joining bool, err error) {
	for _, name := range noctaya.ChartCRDs {
		if present, err := cluster.HasCRD(ctx, name); err != nil {
			return nil, false, err
		} else if !present {
			missing = append(missing, name)
		}
	}
	namespace, temporary, err := sharedNamespace(ctx, cluster, helm.Namespace)
	if err != nil || temporary {
		return missing, temporary, err
	}
	var deployments appsv1.DeploymentList
	err = cluster.List(ctx, &deployments, client.MatchingLabels{"app.kubernetes.io/name": helm.Deployment})
	switch {
	case err != nil:
	case len(deployments.Items) > 0:
		found := deployments.Items[0]
		err = fmt.Errorf("the operator is installed, but has no pod, and is scaled to %d; "+
			"see `kubectl -n %s describe deployment %s`",
			*found.Spec.Replicas, found.Namespace, found.Name)
	case !slices.Contains(missing, noctaya.ServiceCRD):
		err = fmt.Errorf("the cluster has the CRD %s, but no Assay operator; install the chart, "+
			"or describe the operator that serves the CRD with -implementation FILE", noctaya.ServiceCRD)
	case namespace != nil:
		err = fmt.Errorf("the namespace %s exists, but holds no operator; install the chart there", helm.Namespace)
	}
	return missing, false, err
}

func install(
	ctx context.Context, cluster *kube.Cluster, values helm.Values, secrets PullSecrets,
	crds []string, progress func(string),
) error {
	installer, err := findHelm(ctx, cluster, progress)
	if err != nil {
		return err
	}
	err = cluster.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{
		Name: helm.Namespace, Labels: labels.Set{temporaryLabel: "true"},
		Annotations: labels.Set{crdsAnnotation: strings.Join(crds, " ")},
	}})
	if err != nil {
		return client.IgnoreAlreadyExists(err) // another run came first, and installs
	}
	progress("the cluster has no operator: installing Assay's in " + helm.Namespace + " for this run")
	// A helm that is killed leaves a release that cannot be uninstalled cleanly.
	installing, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Minute)
	defer cancel()
	if err := secrets.copyTo(installing, cluster, helm.Namespace); err != nil {
		return err
	}
	values.ImagePullSecrets = secrets.references()
	values.Webhook = webhookForRuns
	return installer.Install(installing, values)
}

// findHelm gets the credentials last, since installing helm may outlast a token.
func findHelm(ctx context.Context, cluster *kube.Cluster, progress func(string)) (helm.Helm, error) {
	installer, err := helm.Find(ctx, progress, nil)
	if err != nil {
		return installer, err
	}
	installer.Kubeconfig, err = cluster.KubeconfigForProgram(ctx)
	return installer, err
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
	installer, err := findHelm(ctx, cluster, progress)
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
