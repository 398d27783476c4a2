package rendering

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/reports"
)

// Mounts checks which files the engine can reach.
var Mounts = harness.Check{
	ID:    reports.CheckRenderingMounts,
	Level: reports.LevelRendering,
	Summary: "The engine has a memory-backed `/dev/shm`. " +
		"It has the cache. " +
		"It has the driver's files, read-only. " +
		"It has nothing of the host that the profile does not ask for. " +
		"The volume of a `pvc://` model is read-only",
	Uses: harness.UsesRendering,
	Faults: []harness.Fault{{
		Name: "missing-mount", Does: "Drops the cache and the driver's files", Cause: "is not mounted",
		Tamper: func(m workload.Spec) {
			m.DropHostMounts()
			m.SetCache(workload.Cache{Strategy: workload.CacheNone})
		},
	}},
	Run: ofEachBackend(mounts),
}

func mounts(b backend, f *findings) string {
	_, shm := workload.MountAt(b.pod, b.engine, "/dev/shm")
	inMemory := shm != nil && shm.EmptyDir != nil && shm.EmptyDir.Medium == corev1.StorageMediumMemory
	hosts := shm != nil && shm.HostPath != nil && shm.HostPath.Path == "/dev/shm" // refused below, unless asked for
	f.require(inMemory || hosts, "/dev/shm is not backed by memory")

	asked := append(slices.Clone(b.want.HostMounts()), workload.CacheDir)
	for _, want := range b.want.Mounts() {
		asked = append(asked, want.MountPath)
		requireMount(b, want, f)
	}

	for _, path := range b.want.HostMounts() {
		mount, volume := workload.MountAt(b.pod, b.engine, path)
		f.require(volume != nil && volume.HostPath != nil && volume.HostPath.Path == path, "the host's %s is not mounted",
			path)
		f.require(volume == nil || mount.ReadOnly, "the host's %s is writable", path)
	}
	for _, mount := range b.engine.VolumeMounts {
		_, volume := workload.MountAt(b.pod, b.engine, mount.MountPath)
		f.require(volume == nil || volume.HostPath == nil || slices.Contains(asked, mount.MountPath),
			"the host is mounted at %s, which the profile does not ask for", mount.MountPath)
	}

	strategy := b.want.Cache().Strategy
	_, cache := workload.MountAt(b.pod, b.engine, workload.CacheDir)
	switch claim := workload.CacheClaim(b.want.Name()); strategy {
	case workload.CacheNone:
		f.require(cache == nil || cache.EmptyDir != nil, "%s outlasts the pod, although the cache strategy is None",
			workload.CacheDir)
	case workload.CacheHostPath:
		f.require(cache != nil && cache.HostPath != nil, "%s is not a folder of the host", workload.CacheDir)
	default:
		f.require(cache != nil && cache.PersistentVolumeClaim != nil && cache.PersistentVolumeClaim.ClaimName == claim,
			"the claim %s is not mounted at %s", claim, workload.CacheDir)
	}
	for _, name := range []string{"HF_HOME", "MODELSCOPE_CACHE"} {
		folder := workload.EnvValue(b.engine.Env, name)
		f.require(strategy == workload.CacheNone || strings.HasPrefix(folder+"/", workload.CacheDir+"/"),
			"%s is %q, expected a folder under %s", name, folder, workload.CacheDir)
	}
	if claim := b.want.WeightsClaim(); claim != "" {
		requireWeights(b, claim, f)
	}
	return fmt.Sprintf("the engine mounts /dev/shm, the cache (%s) and %d read-only driver paths",
		strategy, len(b.want.HostMounts()))
}

// requireMount judges one of the runtime's own mounts. The API server may have filled in its volume's defaults.
func requireMount(b backend, want workload.Mount, f *findings) {
	mount, volume := workload.MountAt(b.pod, b.engine, want.MountPath)
	mounted := volume != nil && equality.Semantic.DeepDerivative(want.Source, volume.VolumeSource) &&
		mount.SubPath == want.SubPath
	f.require(mounted, "the runtime's volume %s is not mounted at %s", want.Name, want.MountPath)
	f.require(!mounted || mount.ReadOnly == want.ReadOnly, "readOnly is %t at %s, expected %t",
		mount.ReadOnly, want.MountPath, want.ReadOnly)
}

// requireWeights judges the claim of a pvc:// model, which is the user's own.
func requireWeights(b backend, claim string, f *findings) {
	mount, volume := workload.MountAt(b.pod, b.engine, workload.ModelsDir)
	mounted := volume != nil && volume.PersistentVolumeClaim != nil && volume.PersistentVolumeClaim.ClaimName == claim
	f.require(mounted, "the model's claim %s is not mounted at %s", claim, workload.ModelsDir)
	f.require(!mounted || mount.ReadOnly || volume.PersistentVolumeClaim.ReadOnly, "the model's claim %s is writable",
		claim)
}
