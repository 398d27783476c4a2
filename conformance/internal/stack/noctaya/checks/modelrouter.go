package checks

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/harness"
	routerv1 "github.com/assay-project/assay/operator/api/router/v1alpha1"
	"github.com/assay-project/assay/operator/api/v1alpha1"
)

// ModelRouter is a deployed one.
type ModelRouter struct {
	Name string
	// HTTP leads to it, unless it has TLS.
	HTTP *http.Client

	t *harness.T
}

// AddRouter creates a router in the run's namespace, and returns once it is ready. It is removed when the attempt ends.
func AddRouter(ctx context.Context, t *harness.T, name string, spec routerv1.ModelRouterSpec) (*ModelRouter, error) {
	name = t.OwnName(name)
	router := &routerv1.ModelRouter{
		TypeMeta:   metav1.TypeMeta{APIVersion: routerv1.GroupVersion.String(), Kind: "ModelRouter"},
		ObjectMeta: metav1.ObjectMeta{Namespace: t.Namespace.Name, Name: name},
		Spec:       spec,
	}
	t.KeepYAML(router, "manifests", name, "router.yaml")
	if err := t.Cluster.Create(ctx, router, client.FieldValidation(metav1.FieldValidationStrict)); err != nil {
		return nil, fmt.Errorf("the cluster refused the ModelRouter: %w", err)
	}
	t.Cleanup(func(ctx context.Context) error { return client.IgnoreNotFound(t.Cluster.Delete(ctx, router)) })

	err := t.Await(ctx, "the router to be ready", t.Profile.Limits.Ready.Duration, func(ctx context.Context) error {
		if err := t.Cluster.Get(ctx, client.ObjectKeyFromObject(router), router); err != nil {
			return err
		}
		switch ready := meta.FindStatusCondition(router.Status.Conditions, v1alpha1.ConditionReady); {
		case ready == nil:
			return errors.New("it has no status; see the operator's log")
		case ready.Status != metav1.ConditionTrue:
			return errors.New(ready.Message)
		}
		return nil
	})
	return &ModelRouter{Name: name, HTTP: t.Cluster.ServiceClient(t.Namespace.Name, name, 80), t: t}, err
}

// To sends a service's requests through the router, with that service's key.
func (r *ModelRouter) To(service *harness.Service) harness.Model {
	model := service.Gateway
	model.Via, model.Client.HTTP = "through the router "+r.Name, r.HTTP
	return model
}

// Selector finds the router's pods.
func (r *ModelRouter) Selector() string { return routerv1.LabelRouter + "=" + r.Name }

// Roll begins a rollout of the router, as `kubectl rollout restart` does.
func (r *ModelRouter) Roll(ctx context.Context) error {
	return Roll(ctx, r.t, routerv1.DeploymentName(r.Name))
}
