package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/utils/ptr"

	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/prose"
	"github.com/assay-project/assay/conformance/internal/workload"

	nodev1 "k8s.io/api/node/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func runtimeClass(ctx context.Context, needs Needs) (Verdict, string) {
	name := needs.Spec.RuntimeClass()
	if err := needs.Cluster.Get(ctx, client.ObjectKey{Name: name}, &nodev1.RuntimeClass{}); apierrors.IsNotFound(err) {
		return Problem, fmt.Sprintf("the RuntimeClass %s does not exist; install the vendor's container runtime, or remove "+
			"accelerator.runtimeClassName from the profile's runtime.yaml", name)
	} else if err != nil {
		return unreadable(err)
	}
	return OK, name + " exists"
}

func storage(ctx context.Context, needs Needs) (Verdict, string) {
	if !needs.Spec.CacheIsOnAClaim() {
		return OK, "the cache needs no StorageClass"
	}
	class, err := StorageClass(ctx, needs.Cluster, needs.Spec)
	switch {
	case errors.Is(err, errNoClass):
		return Problem, err.Error() + "; mark one as the default, " +
			"or set cache.storageClassName or cache.strategy: HostPath in the profile's service.yaml"
	case err != nil:
		return unreadable(err)
	}
	return volumeBinding(ctx, needs, class)
}

var errNoClass = errors.New("does not exist")

// StorageClass returns the class that the manifests' cache would get, or says that the cluster lacks it.
func StorageClass(ctx context.Context, cluster *kube.Cluster, m workload.Spec) (string, error) {
	var classes storagev1.StorageClassList
	if err := cluster.List(ctx, &classes); err != nil {
		return "", err
	}
	wanted := ptr.Deref(m.Cache().Class, "")
	var names []string
	for _, class := range classes.Items {
		isDefault := class.Annotations["storageclass.kubernetes.io/is-default-class"] == "true"
		if class.Name == wanted || wanted == "" && isDefault {
			return class.Name, nil
		}
		names = append(names, class.Name)
	}
	return "", fmt.Errorf("the cache's StorageClass (%s) %w, and the cluster has %s",
		cmp.Or(wanted, "the default one"), errNoClass, prose.List(names))
}
