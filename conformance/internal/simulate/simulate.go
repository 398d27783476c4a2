// Package simulate gives a cluster's node simulated accelerators: a profile's labels, and the
// simulated device plugin.
package simulate

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/devices"
)

// Plugin is the simulated device plugin for one profile.
type Plugin struct {
	Profile *devices.Profile
	devices.PluginOptions
	// Temporary records on the node what Install adds, for Withdraw.
	Temporary bool
}

// DaemonSet is the plugin's manifest. An error says why the profile cannot be simulated.
func (p Plugin) DaemonSet() (*appsv1.DaemonSet, error) {
	return p.Profile.PluginDaemonSet(p.PluginOptions)
}

// Install labels the node, runs the plugin there, and returns when its devices can be allocated.
// It refuses a node whose labels it would have to change, since they may describe real hardware.
func (p Plugin) Install(ctx context.Context, cluster *kube.Cluster, node string, limit time.Duration) error {
	plugin, err := p.DaemonSet()
	if err != nil {
		return err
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
				added, _ := json.Marshal(additions{
					Labels: slices.DeleteFunc(slices.Sorted(maps.Keys(wanted.Labels)), labels.Set(n.Labels).Has),
					Taints: withoutTaints(wanted.Taints, n.Spec.Taints),
				})
				metav1.SetMetaDataAnnotation(&n.ObjectMeta, addedAnnotation+p.Profile.Name, string(added))
			}
			n.Labels = labels.Merge(n.Labels, wanted.Labels)
			n.Spec.Taints = append(withoutTaints(n.Spec.Taints, wanted.Taints), wanted.Taints...)
			return nil
		})
	})
	if err != nil {
		return err
	}
	return kube.Await(ctx, fmt.Sprintf("the node to advertise %d %s", p.Devices, p.Profile.Resource()), limit, func(ctx context.Context) error {
		var n corev1.Node
		if err := cluster.Get(ctx, client.ObjectKey{Name: node}, &n); err != nil {
			return err
		}
		if count := n.Status.Allocatable[p.Profile.Resource()]; count.Value() >= int64(p.Devices) {
			return nil
		}
		pods, err := cluster.Pods(ctx, p.Namespace, labels.SelectorFromSet(plugin.Spec.Selector.MatchLabels))
		if err != nil {
			return err
		}
		return fmt.Errorf("it does not, and %s", kube.Describe(pods...))
	})
}

// addedAnnotation, followed by a profile's name, holds the additions to a node.
const addedAnnotation = "added.assay.dev/"

type additions struct {
	Labels []string       `json:"labels"`
	Taints []corev1.Taint `json:"taints"`
}

// IsTemporary reports whether a node has the profile's devices only from a temporary plugin.
func IsTemporary(node *corev1.Node, profile *devices.Profile) bool {
	return metav1.HasAnnotation(node.ObjectMeta, addedAnnotation+profile.Name)
}

// Withdraw takes off every node what temporary plugins added.
func Withdraw(ctx context.Context, cluster *kube.Cluster) error {
	var nodes corev1.NodeList
	if err := cluster.List(ctx, &nodes, client.HasLabels{devices.LabelSimulated}); err != nil {
		return err
	}
	for _, node := range nodes.Items {
		for key, record := range node.Annotations {
			var added additions
			if !strings.HasPrefix(key, addedAnnotation) || json.Unmarshal([]byte(record), &added) != nil {
				continue
			}
			if err := editNode(ctx, cluster, node.Name, func(n *corev1.Node) error {
				maps.DeleteFunc(n.Labels, func(label, _ string) bool { return slices.Contains(added.Labels, label) })
				n.Spec.Taints = withoutTaints(n.Spec.Taints, added.Taints)
				delete(n.Annotations, key)
				return nil
			}); err != nil {
				return err
			}
		}
	}
	return nil
}

func editNode(ctx context.Context, cluster *kube.Cluster, name string, edit func(*corev1.Node) error) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		var node corev1.Node
		if err := cluster.Get(ctx, client.ObjectKey{Name: name}, &node); err != nil {
			return err
		}
		if err := edit(&node); err != nil {
			return err
		}
		return cluster.Update(ctx, &node)
	})
}

func withoutTaints(taints, unwanted []corev1.Taint) []corev1.Taint {
	return slices.DeleteFunc(slices.Clone(taints), func(t corev1.Taint) bool {
		return slices.ContainsFunc(unwanted, func(u corev1.Taint) bool { return u.MatchTaint(&t) })
	})
}

// EnoughDevices is how many a node needs for the profile's most replicas, and at least two.
func EnoughDevices(profile *devices.Profile) int {
	spec, each := profile.Service.Spec, int32(1)
	if spec.Resources.Accelerators != nil {
		each = *spec.Resources.Accelerators
	}
	return int(max(2, spec.Scaling.Max*each))
}
