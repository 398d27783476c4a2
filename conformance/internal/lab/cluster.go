package lab

import (
	"context"
	"errors"

	rbacv1 "k8s.io/api/rbac/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/lab/internal/node"
)

// configureCluster adds what an installer of Kubernetes would: storage, word of its registry,
// and the API server's right to reach kubelet for logs, exec and port-forwards.
func configureCluster(
	ctx context.Context, cluster client.Client, registry string, storage *storagev1.StorageClass,
) error {
	return errors.Join(
		cluster.Create(ctx, kube.LocalRegistry{Host: registry, HostFromContainerRuntime: node.Registry}.ConfigMap()),
		cluster.Create(ctx, &rbacv1.ClusterRoleBinding{
			ObjectMeta: metav1.ObjectMeta{Name: "kube-apiserver-kubelet-client"},
			RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: "system:kubelet-api-admin"},
			Subjects:   []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: "kube-apiserver-kubelet-client"}},
		}),
		cluster.Create(ctx, storage),
	)
}

// storageClass is the lab's default one. With several nodes, a volume is bound to the node of its first pod.
func (c Config) storageClass() *storagev1.StorageClass {
	class := &storagev1.StorageClass{
		ObjectMeta: metav1.ObjectMeta{
			Name:        "lab",
			Annotations: map[string]string{"storageclass.kubernetes.io/is-default-class": "true"},
		},
		Provisioner: "kubernetes.io/host-path",
	}
	if c.nodeCount() > 1 {
		class.Provisioner = node.Provisioner
		class.VolumeBindingMode = new(storagev1.VolumeBindingWaitForFirstConsumer)
	}
	return class
}
