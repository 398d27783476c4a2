package rendering

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/operator/api/v1alpha1"
)

// mounts: the engine has shared memory, the model cache, and the driver's files read-only, and no more of the host.
func mounts(b backend, f *findings) string {
	_, shm := harness.MountAt(b.pod, b.engine, "/dev/shm")
	f.require(shm != nil && shm.EmptyDir != nil && shm.EmptyDir.Medium == corev1.StorageMediumMemory, "/dev/shm is not backed by memory")

	for _, path := range b.want.HostMounts() {
		mount, volume := harness.MountAt(b.pod, b.engine, path)
		f.require(volume != nil && volume.HostPath != nil && volume.HostPath.Path == path, "the host's %s is not mounted", path)
		f.require(volume == nil || mount.ReadOnly, "the host's %s is writable", path)
	}
	for _, mount := range b.engine.VolumeMounts {
		_, volume := harness.MountAt(b.pod, b.engine, mount.MountPath)
		f.require(volume == nil || volume.HostPath == nil || mount.MountPath == harness.CacheDir || slices.Contains(b.want.HostMounts(), mount.MountPath),
			"the host is mounted at %s, which the profile does not ask for", mount.MountPath)
	}

	strategy := b.want.CacheStrategy()
	_, cache := harness.MountAt(b.pod, b.engine, harness.CacheDir)
	switch claim := v1alpha1.CacheName(b.want.Service.Name); strategy {
	case v1alpha1.CacheNone:
		f.require(cache == nil || cache.EmptyDir != nil, "%s outlasts the pod, although the cache strategy is None", harness.CacheDir)
	case v1alpha1.CacheHostPath:
		f.require(cache != nil && cache.HostPath != nil, "%s is not a folder of the host", harness.CacheDir)
	default:
		f.require(cache != nil && cache.PersistentVolumeClaim != nil && cache.PersistentVolumeClaim.ClaimName == claim,
			"the claim %s is not mounted at %s", claim, harness.CacheDir)
	}
	for _, name := range []string{"HF_HOME", "MODELSCOPE_CACHE"} {
		got, _ := b.variable(name)
		f.require(strategy == v1alpha1.CacheNone || strings.HasPrefix(got.Value+"/", harness.CacheDir+"/"),
			"%s is %q, expected a folder under %s", name, got.Value, harness.CacheDir)
	}
	return fmt.Sprintf("the engine mounts /dev/shm, the cache (%s) and %d read-only driver paths", strategy, len(b.want.HostMounts()))
}
