package tenancy

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/helm"
	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/simulate"
)

const (
	simulationNamespace = "assay-simulation"
	podSecurityLabel    = "pod-security.kubernetes.io/enforce"
	// temporaryLabel marks a shared namespace that a run made.
	temporaryLabel = "assay.dev/temporary"
	// crdsAnnotation, on the operator's namespace, lists the CRDs that came with the operator.
	crdsAnnotation = "assay.dev/installed-crds"

	// ServiceCRD is present wherever some implementation of the API has been installed.
	ServiceCRD = "llmservices.serving.noctaya.io"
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

// RemoveShared removes what runs share, unless one of them is left.
func RemoveShared(ctx context.Context, cluster *kube.Cluster, progress func(string)) error {
	if runs, err := runNamespaces(ctx, cluster); err != nil || len(runs) > 0 {
		return err
	}
	return errors.Join(removeSimulation(ctx, cluster, progress), removeOperator(ctx, cluster, progress))
}

// Simulate gives a node simulated devices until RemoveShared, or joins the run that has.
func Simulate(ctx context.Context, cluster *kube.Cluster, plugin simulate.Plugin, node string, limit time.Duration, progress func(string)) error {
	err := cluster.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{
		Name: simulationNamespace, Labels: labels.Set{temporaryLabel: "true", podSecurityLabel: "privileged"},
	}})
	if client.IgnoreAlreadyExists(err) != nil {
		return err
	}
	plugin.Namespace, plugin.Temporary = simulationNamespace, true
	if err = plugin.Install(ctx, cluster, node, limit); !errors.Is(err, simulate.ErrNoPlugin) {
		return err
	}
	progress(err.Error() + "; advertising the devices in the node's status, so their identity will be unobserved")
	return plugin.AdvertiseOnly(ctx, cluster, node)
}

func removeSimulation(ctx context.Context, cluster *kube.Cluster, progress func(string)) error {
	namespace, temporary, err := sharedNamespace(ctx, cluster, simulationNamespace)
	if err != nil || !temporary {
		return errors.Join(err, simulate.Withdraw(ctx, cluster))
	}
	progress("removing the simulated devices that a run added")
	if err := deleteNamespace(ctx, cluster, namespace); err != nil {
		return err
	}
	return simulate.Withdraw(ctx, cluster)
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
	resource, group, _ := strings.Cut(crd, ".")
	raw, err := cluster.Clientset.Discovery().RESTClient().Get().AbsPath("/apis", group, "v1alpha1", resource).Param("limit", "1").DoRaw(ctx)
	if err != nil {
		return false, client.IgnoreNotFound(err)
	}
	var list metav1.List
	err = json.Unmarshal(raw, &list)
	return len(list.Items) > 0, err
}

// sharedNamespace returns nil if there is none.
func sharedNamespace(ctx context.Context, cluster *kube.Cluster, name string) (namespace *corev1.Namespace, temporary bool, err error) {
	namespace = &corev1.Namespace{}
	if err := cluster.Get(ctx, client.ObjectKey{Name: name}, namespace); err != nil {
		return nil, false, client.IgnoreNotFound(err)
	}
	return namespace, namespace.Labels[temporaryLabel] == "true", nil
}
