package simulate

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/harness/allocation"
	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/devices"
)

// addedAnnotation, followed by a profile's name, holds the additions to a node.
const addedAnnotation = "added.assay.dev/"

type additions struct {
	// One of Resource and Driver is set.
	Resource corev1.ResourceName `json:"resource,omitempty"`
	Driver   string              `json:"driver,omitempty"`
	Labels   []string            `json:"labels"`
	Taints   []corev1.Taint      `json:"taints"`
}

// IsTemporary reports whether a node has the profile's devices only from a temporary plugin.
func IsTemporary(node *corev1.Node, profile *devices.Profile) bool {
	return metav1.HasAnnotation(node.ObjectMeta, recordKey(profile))
}

// recordKey keeps the additions of a plugin and a DRA driver apart, since a node can have both.
func recordKey(profile *devices.Profile) string {
	if profile.Allocation() == devices.AllocationDRA {
		return "dra." + addedAnnotation + profile.Name
	}
	return addedAnnotation + profile.Name
}

// additionsOf describes what a profile's plugin or driver adds to a node that it has not changed yet.
func additionsOf(profile *devices.Profile, node *corev1.Node) additions {
	wanted := profile.SimulatedNode()
	added := additions{
		Labels: slices.DeleteFunc(slices.Sorted(maps.Keys(wanted.Labels)), labels.Set(node.Labels).Has),
		Taints: missingTaints(node, wanted.Taints),
	}
	if profile.Allocation() == devices.AllocationDRA {
		added.Driver = profile.Identity.DRADriver
	} else {
		added.Resource = profile.Resource()
	}
	return added
}

// withdrawDevices takes the devices off a node whose plugin or driver has stopped.
func (a additions) withdrawDevices(ctx context.Context, cluster *kube.Cluster, node string) error {
	if a.Driver != "" {
		return withdrawDriver(ctx, cluster, node, a.Driver)
	}
	return patchDevices(ctx, cluster, node, a.Resource, "null", "null")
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
			isRecord := strings.HasPrefix(strings.TrimPrefix(key, "dra."), addedAnnotation)
			if !isRecord || json.Unmarshal([]byte(record), &added) != nil {
				continue
			}
			if err := added.withdrawDevices(ctx, cluster, node.Name); err != nil {
				return err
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

// AdvertiseOnly puts the devices into the node's status, with no plugin behind them. Pods are then
// scheduled as if they had devices, but none can be seen or named.
func (p Plugin) AdvertiseOnly(ctx context.Context, cluster *kube.Cluster, node string) error {
	return patchDevices(ctx, cluster, node, p.Profile.Resource(), strconv.Quote(strconv.Itoa(p.Devices)),
		strconv.Quote(string(p.Profile.Resource())))
}

func patchDevices(
	ctx context.Context, cluster *kube.Cluster, node string, resource corev1.ResourceName, count, marked string,
) error {
	patch := fmt.Appendf(nil,
		`{"metadata":{"annotations":{%q:%s}},"status":{"capacity":{%q:%s},"allocatable":{%[3]q:%[4]s}}}`,
		allocation.NoPluginAnnotation, marked, resource, count)
	_, err := cluster.Clientset.CoreV1().Nodes().
		Patch(ctx, node, types.MergePatchType, patch, metav1.PatchOptions{}, "status")
	return err
}
