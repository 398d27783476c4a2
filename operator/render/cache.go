package render

import (
	"path"

	corev1 "k8s.io/api/core/v1"

	"github.com/assay-project/assay/internal/launch"
	"github.com/assay-project/assay/operator/api/v1alpha1"
	"github.com/assay-project/assay/operator/internal/label"
)

const (
	cacheVolume = "cache"
	// hostCacheDir holds a folder for each namespace, and in it one for each service.
	hostCacheDir = "/var/lib/assay/cache"
)

func (p *plan) cacheIsClaim() bool {
	return p.spec.Cache.Strategy == v1alpha1.CacheNodeLocalPVC || p.spec.Cache.Strategy == v1alpha1.CacheSharedPVC
}

func (p *plan) cacheClaim() *corev1.PersistentVolumeClaim {
	if !p.cacheIsClaim() {
		return nil
	}
	mode := corev1.ReadWriteOnce
	if p.spec.Cache.Strategy == v1alpha1.CacheSharedPVC {
		mode = corev1.ReadWriteMany
	}
	return &corev1.PersistentVolumeClaim{
		TypeMeta:   kind("v1", "PersistentVolumeClaim"),
		ObjectMeta: p.meta(v1alpha1.CacheName(p.name), label.Cache),
		Spec: corev1.PersistentVolumeClaimSpec{
			AccessModes:      []corev1.PersistentVolumeAccessMode{mode},
			StorageClassName: p.spec.Cache.StorageClassName,
			Resources: corev1.VolumeResourceRequirements{
				Requests: corev1.ResourceList{corev1.ResourceStorage: *p.spec.Cache.Size},
			},
		},
	}
}

func (p *plan) attachCache(pod *corev1.PodSpec) {
	var volume corev1.VolumeSource
	switch {
	case p.cacheIsClaim():
		volume.PersistentVolumeClaim = &corev1.PersistentVolumeClaimVolumeSource{ClaimName: v1alpha1.CacheName(p.name)}
	case p.spec.Cache.Strategy == v1alpha1.CacheHostPath:
		volume.HostPath = &corev1.HostPathVolumeSource{
			Path: path.Join(hostCacheDir, p.namespace, p.name), Type: new(corev1.HostPathDirectoryOrCreate),
		}
	default:
		volume.EmptyDir = &corev1.EmptyDirVolumeSource{}
	}
	mount(pod, cacheVolume, cacheDir, writable, volume)

	// A new claim belongs to root. A group applies to all of a pod's volumes, so none is set beside a user's own claim.
	if p.cacheIsClaim() && p.source.kind != sourcePVC {
		pod.SecurityContext = &corev1.PodSecurityContext{
			FSGroup: new(launch.User), FSGroupChangePolicy: new(corev1.FSGroupChangeOnRootMismatch),
		}
	}
	// A ReadWriteOnce disk attaches to one node at a time. This is only a preference, since a Job must also start
	// while no backend runs. The backend itself is kept together.
	if p.spec.Cache.Strategy == v1alpha1.CacheNodeLocalPVC {
		preferred := []corev1.WeightedPodAffinityTerm{{Weight: 100, PodAffinityTerm: p.besideBackends()}}
		pod.Affinity = &corev1.Affinity{
			PodAffinity: &corev1.PodAffinity{PreferredDuringSchedulingIgnoredDuringExecution: preferred},
		}
	}
}
