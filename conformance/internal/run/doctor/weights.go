package doctor

import (
	"context"
	"errors"
	"fmt"

	"github.com/assay-project/assay/conformance/internal/run/weights"
	"github.com/assay-project/assay/conformance/internal/workload"
)

// weightsRights are what it takes to give the run's namespace the claim of a pvc:// model.
func weightsRights(supply weights.Supply) []right {
	claims := right{"create get delete", "persistentvolumeclaims"}
	switch supply.(type) {
	case weights.Folder:
		return []right{claims, {"list", "storageclasses.storage.k8s.io"}}
	case weights.Claim:
		return []right{claims, {"create get", "persistentvolumes"}}
	}
	return nil
}

// weightsStorage looks for a place to copy a folder to. An unfit folder or claim was refused when it was found.
func weightsStorage(ctx context.Context, needs Needs) (Verdict, string) {
	folder, isFolder := needs.Weights.(weights.Folder)
	if !isFolder {
		return OK, fmt.Sprintf("the storage of the claim %s will be mounted read-only", needs.Weights)
	}
	// The claim needs of its class what a cache of the same kind would.
	cache := workload.Cache{Strategy: workload.CacheNodeLocalPVC, Class: folder.StorageClass}
	if folder.Shared {
		cache.Strategy = workload.CacheSharedPVC
	}
	needs.Spec = needs.Spec.Altered(func(m workload.Spec) { m.SetCache(cache) })
	class, err := StorageClass(ctx, needs.Cluster, needs.Spec)
	switch {
	case errors.Is(err, errNoClass):
		return Problem, "the folder is copied to a new claim, but " + err.Error() + "; mark one as the default, " +
			"set cache.storageClassName in the profile's service.yaml, or give -weights a claim that holds the model"
	case err != nil:
		return unreadable(err)
	}
	if verdict, detail := volumeBinding(ctx, needs, class); verdict != OK {
		return verdict, detail
	}
	return OK, fmt.Sprintf("%s will be copied to a claim of the StorageClass %s", folder, class)
}
