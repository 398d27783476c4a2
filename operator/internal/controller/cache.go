package controller

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/assay-project/assay/operator/api/v1alpha1"
	"github.com/assay-project/assay/operator/internal/status"
)

// syncCache returns the cache claim, or nil if the service wants none. It never deletes a claim: one that cannot be
// made to match the spec stays in use, and is reported.
func (p *pass) syncCache(
	ctx context.Context, want *corev1.PersistentVolumeClaim,
) (*corev1.PersistentVolumeClaim, error) {
	if want == nil {
		return nil, nil
	}
	live, err := ensure(ctx, p.parent, want)
	if err != nil {
		return nil, err
	}
	mismatch := func(what string, has, wanted any) {
		p.note(status.Because(v1alpha1.ReasonCacheMismatch,
			"Claim %s keeps its %s %v, not %v; change spec.cache back, or delete the claim to start with an empty cache",
			live.Name, what, has, wanted))
	}
	size, wantSize := live.Spec.Resources.Requests.Storage(), want.Spec.Resources.Requests.Storage()
	switch {
	case !slices.Equal(live.Spec.AccessModes, want.Spec.AccessModes):
		mismatch("access mode", live.Spec.AccessModes, want.Spec.AccessModes)
	case want.Spec.StorageClassName != nil && !ptr.Equal(live.Spec.StorageClassName, want.Spec.StorageClassName):
		mismatch("storage class", ptr.Deref(live.Spec.StorageClassName, "(none)"), *want.Spec.StorageClassName)
	case size.Cmp(*wantSize) > 0:
		mismatch("size", size, wantSize)
	}

	changed := size.Cmp(*wantSize) < 0
	if changed {
		live.Spec.Resources.Requests = want.Spec.Resources.Requests
	}
	for key, value := range want.Labels {
		if live.Labels[key] != value {
			changed = true
			metav1.SetMetaDataLabel(&live.ObjectMeta, key, value)
		}
	}
	if !changed {
		return live, nil
	}
	err = p.client.Update(ctx, live.DeepCopy())
	if apierrors.IsForbidden(err) || apierrors.IsInvalid(err) {
		p.note(status.Because(v1alpha1.ReasonCacheMismatch, "Claim %s cannot grow from %v to %v: %v",
			live.Name, size, wantSize, err))
		return live, nil
	}
	return live, err
}
