package doctor

import (
	"context"
	"fmt"
	"slices"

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
		if driver := csiDrivers[class.Provisioner]; class.Name == name && driver != "" && lacksCSI(ctx, needs, driver) {
			return Problem, fmt.Sprintf("the StorageClass %s needs the CSI driver %s, which no node has, so the cache "+
				"would never be bound; install it, or set cache.strategy: HostPath in the profile's service.yaml", name, driver)
		}
		immediate := ptr.Deref(class.VolumeBindingMode, storagev1.VolumeBindingImmediate) == storagev1.VolumeBindingImmediate
		if class.Name == name && immediate && len(nodes.Items) > 1 && needs.Spec.CacheIsOnOneNode() {
			return Warning, fmt.Sprintf("the StorageClass %s has volumeBindingMode: Immediate, so the cache may be bound "+
				"to a zone or a node without the devices, and the engine would stay pending; set cache.storageClassName "+
				"in the profile's service.yaml to a class with WaitForFirstConsumer", name)
		}
	}
	return OK, "the cache will use the StorageClass " + name
}

// csiDrivers do the work of the provisioners that Kubernetes no longer has. A new EKS cluster has a class of the first,
// and not its driver.
var csiDrivers = map[string]string{
	"kubernetes.io/aws-ebs":    "ebs.csi.aws.com",
	"kubernetes.io/gce-pd":     "pd.csi.storage.gke.io",
	"kubernetes.io/azure-disk": "disk.csi.azure.com",
	"kubernetes.io/cinder":     "cinder.csi.openstack.org",
}

// lacksCSI is false if this user may not look.
func lacksCSI(ctx context.Context, needs Needs, driver string) bool {
	var nodes storagev1.CSINodeList
	err := needs.Cluster.List(ctx, &nodes)
	return err == nil && !slices.ContainsFunc(nodes.Items, func(node storagev1.CSINode) bool {
		return slices.ContainsFunc(node.Spec.Drivers, func(d storagev1.CSINodeDriver) bool { return d.Name == driver })
	})
}
