package node

import (
	"context"
	"log"
	"os"
	"path/filepath"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/component-helpers/storage/volume"
)

const (
	// sharedVolumes is the folder of volumeDir that every node has. Each node also has one of its own name.
	sharedVolumes = "shared"
	// provisionRetry is how soon a claim or a volume is looked at again.
	provisionRetry = 5 * time.Second
)

// provisioner makes the volumes of a lab that has several nodes. A claim gets a folder that only the node of its
// first pod has. A claim that asks for ReadWriteMany or ReadOnlyMany gets a folder that every node has.
type provisioner struct{ api coreclient.CoreV1Interface }

// provisionVolumes starts the provisioner, which runs for as long as the lab.
func provisionVolumes() error {
	config, err := clientcmd.BuildConfigFromFlags("", adminKubeconfig)
	if err != nil {
		return err
	}
	api, err := coreclient.NewForConfig(config)
	if err != nil {
		return err
	}
	p := provisioner{api}
	go follow(api, "persistentvolumeclaims", &corev1.PersistentVolumeClaim{}, p.provision)
	go follow(api, "persistentvolumes", &corev1.PersistentVolume{}, p.reclaim)
	return nil
}

// follow calls handle for each object of a resource when it changes, and again after each provisionRetry.
func follow[T runtime.Object](api coreclient.CoreV1Interface, resource string, kind T, handle func(T) error) {
	changed := func(object any) {
		if err := handle(object.(T)); err != nil {
			log.Printf("provision %s: %v", resource, err)
		}
	}
	_, informer := cache.NewInformerWithOptions(cache.InformerOptions{
		ListerWatcher: cache.NewListWatchFromClient(api.RESTClient(), resource, metav1.NamespaceAll, fields.Everything()),
		ObjectType:    kind,
		ResyncPeriod:  provisionRetry,
		Handler:       cache.ResourceEventHandlerFuncs{AddFunc: changed, UpdateFunc: func(_, now any) { changed(now) }},
	})
	informer.RunWithContext(context.Background())
}

func (p provisioner) provision(claim *corev1.PersistentVolumeClaim) error {
	node := claim.Annotations[volume.AnnSelectedNode]
	ours := claim.Annotations[volume.AnnStorageProvisioner] == Provisioner
	if !ours || node == "" || claim.Spec.VolumeName != "" {
		return nil
	}
	made := volumeFor(claim, node)
	dir := made.Spec.HostPath.Path
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	// Any pod's user may write there, as with local-path provisioners.
	if err := os.Chmod(dir, 0o777); err != nil {
		return err
	}
	_, err := p.api.PersistentVolumes().Create(context.Background(), made, metav1.CreateOptions{})
	if apierrors.IsAlreadyExists(err) {
		return nil
	}
	return err
}

func volumeFor(claim *corev1.PersistentVolumeClaim, node string) *corev1.PersistentVolume {
	folder, affinity := node, onlyOn(node)
	modes := claim.Spec.AccessModes
	if slices.Contains(modes, corev1.ReadWriteMany) || slices.Contains(modes, corev1.ReadOnlyMany) {
		folder, affinity = sharedVolumes, nil
	}
	name := "pvc-" + string(claim.UID)
	// On a node that lacks the folder, a pod must fail to start, and not be given an empty one.
	source := &corev1.HostPathVolumeSource{
		Path: filepath.Join(volumeDir, folder, name), Type: new(corev1.HostPathDirectory),
	}
	return &corev1.PersistentVolume{
		ObjectMeta: metav1.ObjectMeta{
			Name: name, Annotations: map[string]string{volume.AnnDynamicallyProvisioned: Provisioner},
		},
		Spec: corev1.PersistentVolumeSpec{
			AccessModes:                   modes,
			Capacity:                      claim.Spec.Resources.Requests,
			StorageClassName:              volume.GetPersistentVolumeClaimClass(claim),
			ClaimRef:                      &corev1.ObjectReference{Namespace: claim.Namespace, Name: claim.Name, UID: claim.UID},
			PersistentVolumeReclaimPolicy: corev1.PersistentVolumeReclaimDelete,
			PersistentVolumeSource:        corev1.PersistentVolumeSource{HostPath: source},
			NodeAffinity:                  affinity,
		},
	}
}

func onlyOn(node string) *corev1.VolumeNodeAffinity {
	hostname := corev1.NodeSelectorRequirement{
		Key: corev1.LabelHostname, Operator: corev1.NodeSelectorOpIn, Values: []string{node},
	}
	term := corev1.NodeSelectorTerm{MatchExpressions: []corev1.NodeSelectorRequirement{hostname}}
	return &corev1.VolumeNodeAffinity{Required: &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{term}}}
}

// reclaim removes a volume whose claim has gone, unless someone has asked to retain it.
func (p provisioner) reclaim(released *corev1.PersistentVolume) error {
	ours := released.Annotations[volume.AnnDynamicallyProvisioned] == Provisioner
	unwanted := released.Status.Phase == corev1.VolumeReleased &&
		released.Spec.PersistentVolumeReclaimPolicy == corev1.PersistentVolumeReclaimDelete
	if !ours || !unwanted {
		return nil
	}
	// The folder is found by name, since anyone in the lab can write a volume with any path.
	folders, err := filepath.Glob(filepath.Join(volumeDir, "*", released.Name))
	if err != nil {
		return err
	}
	for _, folder := range folders {
		if err := os.RemoveAll(folder); err != nil {
			return err
		}
	}
	err = p.api.PersistentVolumes().Delete(context.Background(), released.Name, metav1.DeleteOptions{})
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}
