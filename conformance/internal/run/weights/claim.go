package weights

import (
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/component-helpers/storage/volume"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/internal/modelfiles"
)

// Claim supplies the weights from a user's claim, without a copy.
//
// A pod can mount only the claims of its own namespace, and a run's namespace is its own. So the run makes a second
// PersistentVolume for the same storage, and a claim of its own for that. It only reads the user's claim, volume and
// namespace. Its pods mount the storage read-only, and its volume has the policy Retain, so no data goes with it.
type Claim struct {
	key    client.ObjectKey
	volume corev1.PersistentVolume
	// mountedOn is the node on which one of the user's pods has the claim now, or "".
	mountedOn string
}

// FindClaim looks a claim up, and refuses one that a run could not mount.
func FindClaim(ctx context.Context, cluster *kube.Cluster, key client.ObjectKey) (Claim, error) {
	found := Claim{key: key}
	var claim corev1.PersistentVolumeClaim
	err := cluster.Get(ctx, key, &claim)
	if apierrors.IsNotFound(err) {
		return found, fmt.Errorf("the namespace %s has no claim %s; name it with -weights=pvc://NAMESPACE:CLAIM[/PATH], "+
			"or give -weights a folder of this machine", key.Namespace, key.Name)
	}
	if err != nil {
		return found, fmt.Errorf("read the claim %s: %w", key, err)
	}
	if err := refuseClaim(claim); err != nil {
		return found, fmt.Errorf("the claim %s %w", key, err)
	}
	if err := cluster.Get(ctx, client.ObjectKey{Name: claim.Spec.VolumeName}, &found.volume); err != nil {
		return found, fmt.Errorf("read the volume of the claim %s: %w", key, err)
	}

	pods, err := cluster.Pods(ctx, key.Namespace, labels.Everything())
	for _, pod := range pods {
		if pod.Spec.NodeName != "" && !kube.Finished(pod) && slices.ContainsFunc(pod.Spec.Volumes, found.isVolume) {
			found.mountedOn = pod.Spec.NodeName
		}
	}
	return found, err
}

func refuseClaim(claim corev1.PersistentVolumeClaim) error {
	switch {
	case claim.DeletionTimestamp != nil:
		return errors.New("is being deleted; name another")
	case claim.Status.Phase != corev1.ClaimBound:
		return errors.New("is bound to no volume, so it holds no files; put the model on it first")
	case ptr.Deref(claim.Spec.VolumeMode, "") == corev1.PersistentVolumeBlock:
		return errors.New("is a block device; name one that holds a filesystem")
	case slices.Contains(claim.Spec.AccessModes, corev1.ReadWriteOncePod):
		return errors.New("is ReadWriteOncePod, and a run has several pods; give -weights another claim, or a folder")
	}
	return nil
}

func (c Claim) isVolume(v corev1.Volume) bool {
	return v.PersistentVolumeClaim != nil && v.PersistentVolumeClaim.ClaimName == c.key.Name
}

func (c Claim) String() string { return c.key.String() }

// mode is the volume's first access mode, which is the one in which kubelet has a CSI driver mount it.
func (c Claim) mode() corev1.PersistentVolumeAccessMode { return c.volume.Spec.AccessModes[0] }

// OnOneNode is also true of storage that only some nodes reach, so that the run's pods keep to one that does.
func (c Claim) OnOneNode() bool {
	return c.mode() == corev1.ReadWriteOnce || c.volume.Spec.NodeAffinity != nil
}

// Reaches goes by the volume's node affinity. A ReadWriteOnce volume that is in use reaches only the node that has it.
func (c Claim) Reaches(node *corev1.Node) bool {
	if c.mode() == corev1.ReadWriteOnce && c.mountedOn != "" && c.mountedOn != node.Name {
		return false
	}
	return volume.CheckNodeAffinity(&c.volume, node.Labels) == nil
}

// Provide binds a claim in the run's namespace to the user's storage, and reads the files there.
func (c Claim) Provide(ctx context.Context, to Destination) (modelfiles.Listing, error) {
	second := c.secondVolume(to)
	if err := to.Cluster.Create(ctx, second); err != nil {
		return nil, fmt.Errorf("make a second volume for the storage of the claim %s: %w", c, err)
	}
	_, err := to.createClaim(ctx, "the volume "+second.Name, corev1.PersistentVolumeClaimSpec{
		VolumeName: second.Name, StorageClassName: new(""), AccessModes: second.Spec.AccessModes,
		Resources: corev1.VolumeResourceRequirements{Requests: second.Spec.Capacity},
	})
	if err != nil {
		return nil, err
	}
	to.Say("reading the weights on the claim " + c.String())
	return to.withPod(ctx, readOnly, func(pod remote) (modelfiles.Listing, error) { return pod.list(ctx) })
}

// secondVolume has none of the original's annotations, finalizers or class, so no provisioner takes it for its own.
// As the namespace's dependent, it goes even if this process is killed.
func (c Claim) secondVolume(to Destination) *corev1.PersistentVolume {
	original, runID := c.volume.Spec.DeepCopy(), to.Namespace.Labels[workload.RunLabel]
	owner := metav1.OwnerReference{APIVersion: "v1", Kind: "Namespace", Name: to.Namespace.Name, UID: to.Namespace.UID}
	reservedFor := corev1.ObjectReference{Namespace: to.Namespace.Name, Name: to.Spec.WeightsClaim()}
	return &corev1.PersistentVolume{
		ObjectMeta: metav1.ObjectMeta{
			Name: "assay-" + runID + "-weights", Labels: labels.Set{workload.RunLabel: runID},
			OwnerReferences: []metav1.OwnerReference{owner},
		},
		Spec: corev1.PersistentVolumeSpec{
			PersistentVolumeSource: original.PersistentVolumeSource,
			Capacity:               original.Capacity,
			AccessModes:            original.AccessModes,
			MountOptions:           original.MountOptions,
			NodeAffinity:           original.NodeAffinity,

			PersistentVolumeReclaimPolicy: corev1.PersistentVolumeReclaimRetain,
			ClaimRef:                      &reservedFor,
		},
	}
}
