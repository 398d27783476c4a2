package noctaya

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/stack"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/operator/api/v1alpha1"
	"github.com/assay-project/assay/operator/render"
)

// driver is for any operator of the API, and so sends it none of Assay's own fields.
type driver struct{}

func (driver) Accepts(m workload.Spec) ([]string, error) {
	base, err := InBaseAPI(m)
	return base.Notes, err
}

func (driver) Labels(m workload.Spec) labels.Set {
	return labels.Set{v1alpha1.LabelService: m.Name(), v1alpha1.LabelRuntime: m.Runtime.Name}
}

func (driver) Deploy(ctx context.Context, site stack.Site, m workload.Spec) (stack.Service, error) {
	base, err := InBaseAPI(m)
	if err != nil {
		return nil, fmt.Errorf("the service %s cannot be sent to this operator: %w", m.Name(), err)
	}
	return deploy(ctx, site, base.Spec)
}

// referenceDriver is for Assay's own operator, which has every field, and whose rendering needs no cluster.
type referenceDriver struct{ driver }

func (referenceDriver) Accepts(workload.Spec) ([]string, error) { return nil, nil }

func (referenceDriver) Deploy(ctx context.Context, site stack.Site, m workload.Spec) (stack.Service, error) {
	return deploy(ctx, site, m.Altered(nil))
}

func (referenceDriver) Render(m workload.Spec, keep func(name string, value any)) (stack.Rendered, error) {
	images := render.Images{Gateway: "assay-gateway", Operator: "assay-operator"}
	children, err := render.Render(m.Service, m.Runtime, images)
	if err != nil {
		return stack.Rendered{}, err
	}
	keep("runtime", m.Runtime)
	keep("service", m.Service)
	keep("children", children.Objects())
	rendered := stack.Rendered{Template: &children.Backend.Spec.Template}
	if children.DeviceClaim != nil {
		rendered.Claims = append(rendered.Claims, children.DeviceClaim)
	}
	return rendered, nil
}

// Renders returns why Assay's operator would refuse a service, or nil.
func Renders(m workload.Spec) error {
	_, err := referenceDriver{}.Render(m, func(string, any) {})
	return err
}

// Drives reports whether a stack is an operator of the API.
func Drives(s stack.Stack) bool {
	switch s.Driver.(type) {
	case driver, referenceDriver:
		return true
	}
	return false
}

// deploy creates a service and a runtime of that service's own. It changes m.
func deploy(ctx context.Context, site stack.Site, m workload.Spec) (stack.Service, error) {
	service := &Service{site: site, sent: m}
	if authentication := m.Service.Spec.Endpoint.Authentication; authentication != nil {
		authentication.SecretRef.Name = m.Name() + "-key"
		var secret *corev1.Secret
		service.key, secret = service.newKey()
		if err := site.Cluster.Replace(ctx, secret); err != nil {
			return nil, err
		}
	}
	// A runtime has no namespace. As the namespace's dependent, it goes even if this process is killed.
	m.Runtime.Labels = labels.Merge(m.Runtime.Labels, labels.Set{workload.RunLabel: site.RunID})
	m.Runtime.OwnerReferences = []metav1.OwnerReference{
		{APIVersion: "v1", Kind: "Namespace", Name: site.Namespace.Name, UID: site.Namespace.UID},
	}
	site.Keep("runtime", m.Runtime)
	site.Keep("service", m.Service)
	for _, object := range []client.Object{m.Runtime, m.Service} {
		if err := site.Create(ctx, m.Name(), object); err != nil {
			return nil, err
		}
	}
	if site.InheritedClaim != "" {
		return service, site.Adopt(ctx, m.Service) // the operator uses only a claim that the service owns
	}
	return service, nil
}
