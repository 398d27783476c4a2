package tenancy

import (
	"context"
	"errors"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/lab/simulate"
)

// Simulate gives a node simulated devices until RemoveShared, or joins the run that has.
func Simulate(
	ctx context.Context, cluster *kube.Cluster, plugin simulate.Plugin, secrets PullSecrets,
	node string, limit time.Duration, progress func(string),
) error {
	err := cluster.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{
		Name: SimulationNamespace, Labels: labels.Set{temporaryLabel: "true", podSecurityLabel: "privileged"},
	}})
	if client.IgnoreAlreadyExists(err) != nil {
		return err
	}
	if err := secrets.copyTo(ctx, cluster, SimulationNamespace); err != nil {
		return err
	}
	plugin.PullSecrets = secrets.references()
	plugin.Namespace, plugin.Temporary = SimulationNamespace, true
	if err = plugin.Install(ctx, cluster, node, limit); !errors.Is(err, simulate.ErrNoPlugin) {
		return err
	}
	progress(err.Error() + "; advertising the devices in the node's status, so their identity will be unobserved")
	return plugin.AdvertiseOnly(ctx, cluster, node)
}

func removeSimulation(ctx context.Context, cluster *kube.Cluster, progress func(string)) error {
	namespace, temporary, err := sharedNamespace(ctx, cluster, SimulationNamespace)
	if err != nil || !temporary {
		return errors.Join(err, simulate.Withdraw(ctx, cluster))
	}
	progress("removing the simulated devices that a run added")
	if err := deleteNamespace(ctx, cluster, namespace); err != nil {
		return err
	}
	return simulate.Withdraw(ctx, cluster)
}
