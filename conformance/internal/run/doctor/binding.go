package doctor

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/utils/ptr"
)

// volumeBinding warns of a class that binds a volume before the scheduler has seen its pod. A disk may then be made in
// a zone, or on a node, that has none of the devices.
func volumeBinding(ctx context.Context, needs Needs, name string) (Verdict, string) {
	var classes storagev1.StorageClassList
	if err := needs.Cluster.List(ctx, &classes); err != nil {
		return unreadable(err)
	}
	var nodes corev1.NodeList
	if err := needs.Cluster.List(ctx, &nodes); err != nil {
		return unreadable(err)
	}
	for _, class := range classes.Items {
		immediate := ptr.Deref(class.VolumeBindingMode, storagev1.VolumeBindingImmediate) == storagev1.VolumeBindingImmediate
		if class.Name == name && immediate && len(nodes.Items) > 1 && needs.Spec.CacheIsOnOneNode() {
			return Warning, fmt.Sprintf("the StorageClass %s has volumeBindingMode: Immediate, so the cache may be bound "+
				"to a zone or a node without the devices, and the engine would stay pending; set cache.storageClassName "+
				"in the profile's service.yaml to a class with WaitForFirstConsumer", name)
		}
	}
	return OK, "the cache will use the StorageClass " + name
}
