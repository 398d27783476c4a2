// Package simulate gives a cluster's node simulated accelerators: a profile's labels, and the
// simulated device plugin or DRA driver.
package simulate

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/devices"
)

// Plugin is the simulated device plugin for one profile or, if that profile uses DRA, its simulated DRA driver.
type Plugin struct {
	Profile *devices.Profile
	devices.PluginOptions
	// Temporary records on the node what Install adds, for Withdraw.
	Temporary bool
	// PullSecrets are in the plugin's namespace.
	PullSecrets []corev1.LocalObjectReference
}

// DaemonSet is the plugin's manifest. An error says why the profile cannot be simulated.
func (p Plugin) DaemonSet() (*appsv1.DaemonSet, error) {
	plugin, err := p.Profile.PluginDaemonSet(p.PluginOptions)
	if err != nil {
		return nil, err
	}
	plugin.Spec.Template.Spec.ImagePullSecrets = p.PullSecrets
	return plugin, nil
}

// Install labels the node, runs the plugin there, and returns when its devices can be allocated.
// It refuses a node whose labels it would have to change, since they may describe real hardware.
func (p Plugin) Install(ctx context.Context, cluster *kube.Cluster, node string, limit time.Duration) error {
	plugin, err := p.DaemonSet()
	if err != nil {
		return err
	}
	usesDRA := p.Profile.Allocation() == devices.AllocationDRA
	if usesDRA {
		if err := p.createDriverObjects(ctx, cluster); err != nil {
			return err
		}
	}
	if err := cluster.Create(ctx, plugin); client.IgnoreAlreadyExists(err) != nil {
		return err
	}
	wanted := p.Profile.SimulatedNode()
	err = kube.Await(ctx, "the node "+node+" to take the profile's labels", limit, func(ctx context.Context) error {
		return editNode(ctx, cluster, node, func(n *corev1.Node) error {
			if labels.Conflicts(n.Labels, wanted.Labels) {
				return kube.Final(fmt.Errorf("it already has other values for some of %s", labels.Set(wanted.Labels)))
			}
			if p.Temporary && !IsTemporary(n, p.Profile) {
				added, _ := json.Marshal(additionsOf(p.Profile, n))
				metav1.SetMetaDataAnnotation(&n.ObjectMeta, recordKey(p.Profile), string(added))
			}
			n.Labels = labels.Merge(n.Labels, wanted.Labels)
			n.Spec.Taints = append(n.Spec.Taints, missingTaints(n, wanted.Taints)...)
			return nil
		})
	})
	if err != nil {
		return err
	}
	err = p.awaitDevices(ctx, cluster, node, plugin, limit)
	if err != nil && ctx.Err() == nil && !usesDRA { // without its driver, no pod with a claim would start
		return fmt.Errorf("%w: %w", ErrNoPlugin, err)
	}
	return err
}

// missingTaints leaves out those whose key the node has already, perhaps with a stronger effect.
func missingTaints(node *corev1.Node, wanted []corev1.Taint) []corev1.Taint {
	return slices.DeleteFunc(slices.Clone(wanted), func(taint corev1.Taint) bool {
		return slices.ContainsFunc(node.Spec.Taints, func(had corev1.Taint) bool { return had.Key == taint.Key })
	})
}

// ErrNoPlugin is why Install fails on a node that took the labels, but where the plugin does not work.
var ErrNoPlugin = errors.New("the simulated device plugin does not run")

func (p Plugin) awaitDevices(
	ctx context.Context, cluster *kube.Cluster, node string, plugin *appsv1.DaemonSet, limit time.Duration,
) error {
	what := fmt.Sprintf("the node to advertise %d %s", p.Devices, workload.Main(p.Profile).DeviceKind())
	return kube.Await(ctx, what, limit, func(ctx context.Context) error {
		count, err := p.advertised(ctx, cluster, node)
		if err != nil || count >= p.Devices {
			return err
		}
		pods, err := cluster.Pods(ctx, p.Namespace, labels.SelectorFromSet(plugin.Spec.Selector.MatchLabels))
		if err != nil {
			return err
		}
		return fmt.Errorf("it does not, and %s", cluster.DescribeOwned(ctx, plugin, pods...))
	})
}

func (p Plugin) advertised(ctx context.Context, cluster *kube.Cluster, name string) (int, error) {
	if p.Profile.Allocation() == devices.AllocationDRA {
		return p.published(ctx, cluster, name)
	}
	var node corev1.Node
	err := cluster.Get(ctx, client.ObjectKey{Name: name}, &node)
	return int(node.Status.Allocatable.Name(p.Profile.Resource(), "").Value()), err
}

// EnoughDevices is how many a node needs for the profile's most replicas, and at least two.
func EnoughDevices(profile *devices.Profile) int {
	m := workload.Main(profile)
	return max(2, int(m.Scaling().Max)*m.Accelerators())
}
