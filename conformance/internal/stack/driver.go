package stack

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/probe"
	"github.com/assay-project/assay/conformance/internal/workload"
)

// Driver turns a Spec into a running service.
type Driver interface {
	// Accepts contacts nothing. Its error names each field that the stack cannot express, since a run without it would
	// not test what the profile says. The notes say where the stack may not do quite what is asked.
	Accepts(workload.Spec) (notes []string, err error)
	// Labels are those that the service's backend pods have, and no other pods.
	Labels(workload.Spec) labels.Set
	// Deploy creates the service's objects, and does not wait for them. If the cluster refuses one, its error is
	// ErrRefused, which a check holds against the stack. Any other error shows nothing about the stack.
	Deploy(context.Context, Site, workload.Spec) (Service, error)
}

// ErrRefused means that the cluster did not take a service's objects.
var ErrRefused = errors.New("the cluster refused the manifests")

// Site is where a driver deploys.
type Site struct {
	Cluster   *kube.Cluster
	Namespace *corev1.Namespace
	RunID     string
	// StagerImage unpacks an oci:// model.
	StagerImage string
	// InheritedClaim, if set, names a cache that an earlier run left for this service.
	InheritedClaim string
	// Keep saves an object as evidence, under a name such as "service".
	Keep func(name string, object client.Object)
	// Hide keeps a secret out of the evidence.
	Hide func(secrets ...string)
}

// Create sends one of a service's objects. A field that the cluster would drop must not pass for tested, so it is
// an error.
func (s Site) Create(ctx context.Context, service string, object client.Object) error {
	if err := s.Cluster.Create(ctx, object, client.FieldValidation(metav1.FieldValidationStrict)); err != nil {
		return fmt.Errorf("%w of %s: %w", ErrRefused, service, err)
	}
	return nil
}

// Adopt makes a service's object the owner of the InheritedClaim.
func (s Site) Adopt(ctx context.Context, owner client.Object) error {
	ownerless := &corev1.PersistentVolumeClaim{
		ObjectMeta: metav1.ObjectMeta{Namespace: s.Namespace.Name, Name: s.InheritedClaim},
	}
	owned := ownerless.DeepCopy()
	nonBlocking := controllerutil.WithBlockOwnerDeletion(false)
	if err := controllerutil.SetControllerReference(owner, owned, s.Cluster.Scheme(), nonBlocking); err != nil {
		return err
	}
	return s.Cluster.Patch(ctx, owned, client.MergeFrom(ownerless))
}

// Service is a deployed service. It is safe for concurrent use.
type Service interface {
	// Ready holds if the service's address takes requests and its autoscaler listens, though no engine may run.
	Ready(context.Context) error
	// Client leads to that address.
	Client() probe.Client
	// Deployment names the Deployment of the backend's pods. It is empty if the stack makes those another way.
	Deployment() string
	// Status is what the stack says of the service.
	Status(context.Context) (Status, error)
	// Remove deletes the service's objects, and does not wait for its pods. It may be called again.
	Remove(context.Context) error
}

// Status is what a stack says of a service.
type Status struct {
	// Summary is one line, for a message.
	Summary string
	// Document is the whole of it as JSON, for the evidence.
	Document json.RawMessage
}
