package workload

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/assay-project/assay/operator/api/v1alpha1"
)

// CacheStrategy says where the weights are kept between starts.
type CacheStrategy string

// The strategies.
const (
	CacheNodeLocalPVC = CacheStrategy(v1alpha1.CacheNodeLocalPVC)
	CacheSharedPVC    = CacheStrategy(v1alpha1.CacheSharedPVC)
	CacheHostPath     = CacheStrategy(v1alpha1.CacheHostPath)
	CacheNone         = CacheStrategy(v1alpha1.CacheNone)
)

// Cache is a service's store of weights.
type Cache struct {
	Strategy CacheStrategy
	Size     *resource.Quantity
	// Class is the StorageClass of a claim, or nil for the default one.
	Class *string
	// Prewarm is true if the weights are fetched before any engine starts.
	Prewarm bool
}

// Cache is the service's, with the defaults filled in.
func (m Spec) Cache() Cache {
	cache := m.Service.Spec.Cache
	return Cache{
		Strategy: cmp.Or(CacheStrategy(cache.Strategy), CacheNodeLocalPVC),
		Size:     cmp.Or(cache.Size, new(resource.MustParse("50Gi"))),
		Class:    cache.StorageClassName,
		Prewarm:  cache.Prewarm,
	}
}

// SetCache replaces the service's cache.
func (m Spec) SetCache(cache Cache) {
	m.Service.Spec.Cache = v1alpha1.Cache{
		Strategy: v1alpha1.CacheStrategy(cache.Strategy), Size: cache.Size, StorageClassName: cache.Class,
		Prewarm: cache.Prewarm,
	}
}

// CacheClaim names the claim that holds a service's cache.
func CacheClaim(service string) string { return v1alpha1.CacheName(service) }

// CacheIsOnAClaim reports whether the cache is a PersistentVolumeClaim.
func (m Spec) CacheIsOnAClaim() bool {
	strategy := m.Cache().Strategy
	return strategy == CacheNodeLocalPVC || strategy == CacheSharedPVC
}

// CacheIsOnOneNode reports whether the weights are on one node only, so that all replicas must run there.
// A prewarm Job fills a folder of the host on only the node where it ran.
func (m Spec) CacheIsOnOneNode() bool {
	cache := m.Cache()
	return cache.Strategy == CacheNodeLocalPVC || cache.Strategy == CacheHostPath && cache.Prewarm
}

// Claim is a claim that can hold the cache.
func (c Cache) Claim(namespace, name string) *corev1.PersistentVolumeClaim {
	mode := corev1.ReadWriteOnce
	if c.Strategy == CacheSharedPVC {
		mode = corev1.ReadWriteMany
	}
	return &corev1.PersistentVolumeClaim{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "PersistentVolumeClaim"},
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name},
		Spec: corev1.PersistentVolumeClaimSpec{
			StorageClassName: c.Class,
			AccessModes:      []corev1.PersistentVolumeAccessMode{mode},
			Resources:        corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: *c.Size}},
		},
	}
}
