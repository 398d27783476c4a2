package render

import (
	"path"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/assay-project/assay/operator/api/v1alpha1"
)

const (
	cacheVolume = "cache"
	// hostCacheDir holds a folder for each namespace, and in it one for each service.
	hostCacheDir = "/var/lib/assay/cache"
	// ownUser is the user and group of Assay's images.
	ownUser int64 = 65532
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
		ObjectMeta: p.meta(v1alpha1.CacheName(p.name), ComponentCache),
		Spec: corev1.PersistentVolumeClaimSpec{
			AccessModes:      []corev1.PersistentVolumeAccessMode{mode},
			StorageClassName: p.spec.Cache.StorageClassName,
			Resources:        corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: *p.spec.Cache.Size}},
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
	mount(pod, cacheVolume, CacheDir, writable, volume)

	// A new claim belongs to root. A group applies to all of a pod's volumes, so none is set beside a user's own claim.
	if p.cacheIsClaim() && p.source.kind != sourcePVC {
		pod.SecurityContext = &corev1.PodSecurityContext{
			FSGroup: new(ownUser), FSGroupChangePolicy: new(corev1.FSGroupChangeOnRootMismatch),
		}
	}
	// A ReadWriteOnce disk attaches to one node at a time.
	if p.spec.Cache.Strategy == v1alpha1.CacheNodeLocalPVC {
		pod.Affinity = &corev1.Affinity{PodAffinity: &corev1.PodAffinity{
			PreferredDuringSchedulingIgnoredDuringExecution: []corev1.WeightedPodAffinityTerm{{
				Weight: 100,
				PodAffinityTerm: corev1.PodAffinityTerm{
					LabelSelector: &metav1.LabelSelector{MatchLabels: p.backendSelector()}, TopologyKey: corev1.LabelHostname,
				},
			}},
		}}
	}
}

// engineEnv points the hubs' clients at the cache and gives them their token. The runtime's own variables win.
func (p *plan) engineEnv() []corev1.EnvVar {
	env := []corev1.EnvVar{
		{Name: "HF_HOME", Value: path.Join(CacheDir, "huggingface")},
		{Name: "MODELSCOPE_CACHE", Value: path.Join(CacheDir, "modelscope")},
	}
	token := "HF_TOKEN"
	if p.source.kind == sourceModelScope {
		env = append(env, corev1.EnvVar{Name: "VLLM_USE_MODELSCOPE", Value: "true"})
		token = "MODELSCOPE_API_TOKEN"
	}
	env = slices.DeleteFunc(env, func(ours corev1.EnvVar) bool {
		return slices.ContainsFunc(p.env, func(theirs corev1.EnvVar) bool { return theirs.Name == ours.Name })
	})
	env = append(env, p.env...)
	if secret := p.spec.Model.Source.SecretRef; secret != nil && p.source.kind != sourceOCI {
		from := &corev1.EnvVarSource{SecretKeyRef: &corev1.SecretKeySelector{LocalObjectReference: *secret, Key: "token"}}
		env = withEnv(env, corev1.EnvVar{Name: token, ValueFrom: from})
	}
	return env
}

// withEnv replaces any variable of the same name.
func withEnv(env []corev1.EnvVar, v corev1.EnvVar) []corev1.EnvVar {
	return append(slices.DeleteFunc(env, func(old corev1.EnvVar) bool { return old.Name == v.Name }), v)
}

type access bool

const readOnly, writable access = true, false

// mount adds a volume to the pod and to its first container.
func mount(pod *corev1.PodSpec, name, dir string, mode access, source corev1.VolumeSource) {
	pod.Volumes = append(pod.Volumes, corev1.Volume{Name: name, VolumeSource: source})
	first := &pod.Containers[0]
	first.VolumeMounts = append(first.VolumeMounts, corev1.VolumeMount{Name: name, MountPath: dir, ReadOnly: mode == readOnly})
}
