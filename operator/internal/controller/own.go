package controller

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/assay-project/assay/operator/api/v1alpha1"
	"github.com/assay-project/assay/operator/internal/label"
	"github.com/assay-project/assay/operator/internal/status"
)

// annotationRendered is a hash of a child as it was rendered. Comparing fields cannot tell one that has left the spec
// from one that the API server filled in; the hash can.
const annotationRendered = "serving.noctaya.io/rendered"

type object[T any] interface {
	*T
	client.Object
}

// parent writes the children of one LLMService or ModelRouter. Below, "the service" stands for either.
type parent struct {
	*writer
	owner client.Object
	kind  string
	// isNew is true until the owner has a status.
	isNew bool
}

// writer is what the reconciles of one controller share.
type writer struct {
	// client reads from the cache; live asks the API server.
	client  client.Client
	live    client.Reader
	settled settled
}

// cached returns the service's own child of that name, or nil.
func cached[T any, P object[T]](ctx context.Context, p *parent, name string) (P, error) {
	child := P(new(T))
	err := p.client.Get(ctx, client.ObjectKey{Namespace: p.owner.GetNamespace(), Name: name}, child)
	if err != nil || !metav1.IsControlledBy(child, p.owner) {
		return nil, client.IgnoreNotFound(err)
	}
	return child, nil
}

// ensure returns the child named like want, and creates it as want if there is none. An object that the service does
// not own is a NameConflict.
func ensure[T any, P object[T]](ctx context.Context, p *parent, want P) (P, error) {
	if err := stamp(want); err != nil {
		return nil, err
	}
	key, live := client.ObjectKeyFromObject(want), P(new(T))
	err := p.client.Get(ctx, key, live)
	// The cache holds neither others' objects nor the newest. A new service spares itself the question: Create answers it.
	if apierrors.IsNotFound(err) && !p.isNew {
		err = p.live.Get(ctx, key, live)
	}
	if apierrors.IsNotFound(err) {
		created := want.DeepCopyObject().(P)
		if err := controllerutil.SetControllerReference(p.owner, created, p.client.Scheme(),
			controllerutil.WithBlockOwnerDeletion(false)); err != nil {
			return nil, err
		}
		err = p.client.Create(ctx, created)
		if err == nil {
			p.settled.remember(client.ObjectKeyFromObject(p.owner), describe(want), created)
		}
		if !apierrors.IsAlreadyExists(err) {
			created.SetManagedFields(nil)
			return created, refused(want, err)
		}
		err = p.live.Get(ctx, key, live)
	}
	if err != nil {
		return nil, err
	}
	if !metav1.IsControlledBy(live, p.owner) {
		return nil, p.conflict(want, live)
	}
	live.SetManagedFields(nil)
	return live, nil
}

// conflict says why an object that the service does not own has the name of its child. One that is on its way out,
// such as the claim of a service that was deleted and created again, needs nothing from the user.
func (p *parent) conflict(want, live client.Object) *status.Cause {
	owner := metav1.GetControllerOf(live)
	predecessors := owner != nil && owner.Kind == p.kind && owner.Name == p.owner.GetName()
	if predecessors || live.GetDeletionTimestamp() != nil {
		return status.Because(v1alpha1.ReasonAwaitingRemoval,
			"Waiting for an earlier %s to be removed; a claim stays until the last pod that uses it has ended", describe(want))
	}
	return status.Because(v1alpha1.ReasonNameConflict,
		"%s exists and does not belong to this %s; delete it or give the %[2]s another name", describe(want), p.kind)
}

// apply is ensure, and then an update if the spec has changed or someone has changed or added to what it sets.
// overwrite copies want's content into the live object; whatever it leaves alone is kept, as are others' labels and
// annotations.
func apply[T any, P object[T]](ctx context.Context, p *parent, want P, overwrite func(live P)) error {
	live, err := ensure(ctx, p, want)
	if err != nil {
		return err
	}
	next := live.DeepCopyObject().(P)
	overwrite(next)
	next.SetLabels(labels.Merge(next.GetLabels(), want.GetLabels()))
	next.SetAnnotations(labels.Merge(next.GetAnnotations(), want.GetAnnotations()))
	service := client.ObjectKeyFromObject(p.owner)
	hasAllOfOurs := equality.Semantic.DeepDerivative(next, live)
	if hasAllOfOurs && (equality.Semantic.DeepEqual(next, live) || p.settled.unchanged(service, describe(want), live)) {
		return nil
	}
	// The resource version makes this fail rather than undo a change that the cache has not seen, such as KEDA's.
	if err := p.client.Update(ctx, next); err != nil {
		return refused(want, err)
	}
	p.settled.remember(service, describe(want), next)
	return nil
}

// prune deletes the service's children in the list for which stale is true.
func prune[T any, P object[T]](ctx context.Context, p *parent, items []T, stale func(P) bool) error {
	for i := range items {
		child := P(&items[i])
		if !metav1.IsControlledBy(child, p.owner) || child.GetDeletionTimestamp() != nil || !stale(child) {
			continue
		}
		err := p.client.Delete(ctx, child, client.Preconditions{UID: new(child.GetUID())},
			client.PropagationPolicy(metav1.DeletePropagationBackground))
		if client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return nil
}

func (p *pass) listChildren(ctx context.Context, list client.ObjectList) error {
	return p.client.List(ctx, list, client.InNamespace(p.svc.Namespace), client.MatchingLabels{label.Instance: p.svc.Name})
}

// stamp sets annotationRendered, unless it is set.
func stamp(want client.Object) error {
	if want.GetAnnotations()[annotationRendered] != "" {
		return nil
	}
	text, err := json.Marshal(want)
	sum := sha256.Sum256(text)
	want.SetAnnotations(labels.Merge(want.GetAnnotations(), labels.Set{annotationRendered: hex.EncodeToString(sum[:8])}))
	return err
}

// refused turns a lasting refusal, by validation, quota or policy, into a fault.
func refused(want client.Object, err error) error {
	if apierrors.IsInvalid(err) || apierrors.IsForbidden(err) || apierrors.IsBadRequest(err) {
		return status.Because(v1alpha1.ReasonApplyFailed, "%s was refused: %v", describe(want), err)
	}
	return err
}

func describe(want client.Object) string {
	return fmt.Sprintf("%s %s", want.GetObjectKind().GroupVersionKind().Kind, want.GetName())
}
