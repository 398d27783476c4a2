package weights

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/assay-project/assay/internal/modelfiles"
)

// Folder supplies the weights by copying files of this machine to a new claim.
type Folder struct {
	// StorageClass is the claim's, or nil for the cluster's default.
	StorageClass *string
	// Shared makes the claim ReadWriteMany.
	Shared bool

	content fs.FS
	files   modelfiles.Listing
}

// OpenFolder lists a folder, and refuses one that cannot be a model's. It does not yet read the large files.
func OpenFolder(dir string) (Folder, error) {
	info, err := os.Stat(dir)
	if err != nil {
		return Folder{}, fmt.Errorf("weights: %w; name a model's folder, or a claim as pvc://[NAMESPACE:]CLAIM", err)
	}
	if !info.IsDir() {
		return Folder{}, fmt.Errorf("weights: %s is a file; name the folder that holds the model's files", dir)
	}
	folder := Folder{content: os.DirFS(dir)}
	folder.files, err = modelfiles.Scan(folder.content)
	if err != nil {
		return Folder{}, fmt.Errorf("weights: cannot use the folder %s: %w", dir, err)
	}
	return folder, nil
}

// String says how much there is to copy.
func (f Folder) String() string { return amount(f.files) }

func amount(files modelfiles.Listing) string {
	count := fmt.Sprintf("%d files", len(files))
	if len(files) == 1 {
		count = "1 file"
	}
	return fmt.Sprintf("%s of %.1f MiB", count, float64(files.Size())/(1<<20))
}

// Size is the same in bytes.
func (f Folder) Size() int64 { return f.files.Size() }

// OnOneNode is true of a ReadWriteOnce claim.
func (f Folder) OnOneNode() bool { return !f.Shared }

// Reaches is always true: the volume is made where its first pod is placed.
func (Folder) Reaches(*corev1.Node) bool { return true }

// Provide copies the files, and fails unless the claim then holds exactly what this machine read.
func (f Folder) Provide(ctx context.Context, to Destination) (_ modelfiles.Listing, err error) {
	to.Say("reading the weights: " + f.String())
	wanted := slices.Clone(f.files)
	for i, file := range wanted {
		wanted[i].SHA256, err = modelfiles.Digest(ctx, f.content, file.Path)
		if err != nil {
			return nil, err
		}
	}
	reused, err := to.createClaim(ctx, wanted.Revision()+" at "+to.Spec.ModelPath(), f.claimSpec())
	if err != nil {
		return nil, err
	}
	return to.withPod(ctx, writable, func(pod remote) (modelfiles.Listing, error) {
		if reused {
			// The earlier run may have been interrupted while it copied.
			found, _ := pod.list(ctx)
			if slices.Equal(found, wanted) {
				to.Say("the kept namespace has these weights already")
				return found, nil
			}
		}
		to.Say("copying the weights to the claim " + to.Spec.WeightsClaim())
		return f.copyTo(ctx, pod, wanted)
	})
}

func (f Folder) copyTo(ctx context.Context, pod remote, wanted modelfiles.Listing) (modelfiles.Listing, error) {
	for _, file := range wanted {
		if err := pod.put(ctx, f.content, file); err != nil {
			return nil, err
		}
	}
	found, err := pod.list(ctx)
	if err == nil && !slices.Equal(found, wanted) {
		err = fmt.Errorf("expected the claim to hold the folder's %s with the revision %s, but it holds %s with %s; "+
			"check that nothing writes to the folder", amount(wanted), wanted.Revision(), amount(found), found.Revision())
	}
	return found, err
}

// claimSpec asks for whole GiB, which every provisioner grants, with a tenth more for the filesystem's own use.
func (f Folder) claimSpec() corev1.PersistentVolumeClaimSpec {
	const gib = 1 << 30
	needed := f.files.Size() + f.files.Size()/10
	size := resource.NewQuantity((needed/gib+1)*gib, resource.BinarySI)
	mode := corev1.ReadWriteOnce
	if f.Shared {
		mode = corev1.ReadWriteMany
	}
	return corev1.PersistentVolumeClaimSpec{
		StorageClassName: f.StorageClass,
		AccessModes:      []corev1.PersistentVolumeAccessMode{mode},
		Resources:        corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: *size}},
	}
}
