package weights

import (
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/internal/modelfiles"
)

// Supply is one way to give a run's namespace the claim that its pvc:// model names: a [Folder], or a user's [Claim].
type Supply interface {
	// OnOneNode reports whether all pods that mount the claim must share a node.
	OnOneNode() bool
	// Reaches reports whether a pod on that node could mount it.
	Reaches(node *corev1.Node) bool
	// Provide makes the claim, and returns the model's files as a pod read them from it, with their digests.
	Provide(ctx context.Context, to Destination) (modelfiles.Listing, error)
}

// Destination is the run that is to have the weights.
type Destination struct {
	Cluster   *kube.Cluster
	Namespace *corev1.Namespace
	// Manifests name the claim, and say how the engine is placed.
	Spec workload.Spec
	// Nodes are those on which the engine could get its devices.
	Nodes []string
	// Image is that of Assay's operator.
	Image string
	Say   func(string)
}

// contentAnnotation says what one of the run's claims was made for, so that a later run can tell whether to reuse it.
const contentAnnotation = "assay.dev/weights"

// createClaim reports whether a kept namespace had the claim already, for the same content. One that a run made
// for other content is replaced. Where that stood for a user's claim, its volume is one that retains the data.
func (d Destination) createClaim(
	ctx context.Context, content string, spec corev1.PersistentVolumeClaimSpec,
) (reused bool, err error) {
	claim := &corev1.PersistentVolumeClaim{Spec: spec}
	claim.Namespace, claim.Name = d.Namespace.Name, d.Spec.WeightsClaim()
	claim.Annotations = map[string]string{contentAnnotation: content}

	err = kube.Await(ctx, "the claim "+claim.Name+" to be made", removalLimit, func(ctx context.Context) error {
		var earlier corev1.PersistentVolumeClaim
		err := d.Cluster.Get(ctx, client.ObjectKeyFromObject(claim), &earlier)
		switch {
		case client.IgnoreNotFound(err) != nil:
			return finalIfAnswered(err)
		case err != nil:
			return finalIfAnswered(d.Cluster.Create(ctx, claim))
		case earlier.Annotations[contentAnnotation] == "":
			return kube.Final(errors.New("the namespace has another claim of that name; use a new namespace"))
		case earlier.DeletionTimestamp == nil && earlier.Annotations[contentAnnotation] == content:
			reused = true
			return nil
		}
		if err := client.IgnoreNotFound(d.Cluster.Delete(ctx, &earlier)); err != nil {
			return finalIfAnswered(err)
		}
		return fmt.Errorf("the earlier run's claim %s is still there", earlier.Name)
	})
	return reused, err
}

// finalIfAnswered ends a wait with an error that the API server meant.
func finalIfAnswered(err error) error {
	if err == nil || kube.Unanswered(err) {
		return err
	}
	return kube.Final(err)
}
