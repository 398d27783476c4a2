package doctor

import (
	"cmp"
	"context"
	"fmt"

	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/utils/ptr"

	nodev1 "k8s.io/api/node/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/operator/api/v1alpha1"
)

func runtimeClass(ctx context.Context, needs Needs) (Verdict, string) {
	name := needs.runtimeClass()
	if err := needs.Cluster.Get(ctx, client.ObjectKey{Name: name}, &nodev1.RuntimeClass{}); apierrors.IsNotFound(err) {
		return Problem, fmt.Sprintf("the RuntimeClass %s does not exist; install the vendor's container runtime, or remove accelerator.runtimeClassName from the profile's runtime.yaml", name)
	} else if err != nil {
		return unreadable(err)
	}
	return OK, name + " exists"
}

func storage(ctx context.Context, needs Needs) (Verdict, string) {
	strategy := needs.Manifests.CacheStrategy()
	if strategy == v1alpha1.CacheNone || strategy == v1alpha1.CacheHostPath {
		return OK, "the cache needs no StorageClass"
	}
	var classes storagev1.StorageClassList
	if err := needs.Cluster.List(ctx, &classes); err != nil {
		return unreadable(err)
	}
	wanted := ptr.Deref(needs.Manifests.Service.Spec.Cache.StorageClassName, "")
	var names []string
	for _, class := range classes.Items {
		if class.Name == wanted || wanted == "" && class.Annotations["storageclass.kubernetes.io/is-default-class"] == "true" {
			return OK, "the cache will use the StorageClass " + class.Name
		}
		names = append(names, class.Name)
	}
	return Problem, fmt.Sprintf("the cache's StorageClass (%s) does not exist, only %v; mark one as the default, "+
		"or set cache.storageClassName or cache.strategy: HostPath in the profile's service.yaml", cmp.Or(wanted, "the default one"), names)
}
