// Package render turns an LLMService and its InferenceRuntime into Kubernetes objects. It is pure: it needs no cluster,
// applies the API's defaults itself, and leaves its inputs unchanged.
package render

import (
	"errors"

	kedav1 "github.com/kedacore/keda/v2/apis/keda/v1alpha1"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	resourcev1 "k8s.io/api/resource/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/internal/launch"
	"github.com/assay-project/assay/operator/api/v1alpha1"
)

// Images are whole references to Assay's own images.
type Images struct {
	// Gateway runs the gateway and the backend's drain sidecar.
	Gateway string
	// Operator stages oci:// models. Other sources do not need it.
	Operator string
}

// Children are the objects of one service, as they are first created. They have their kinds set, and no owners.
type Children struct {
	// Backend's first container is the engine. Its replica count is the service's minimum; KEDA owns it afterwards.
	Backend        *appsv1.Deployment
	BackendService *corev1.Service

	Gateway        *appsv1.Deployment
	GatewayAccount *corev1.ServiceAccount
	GatewayRole    *rbacv1.Role
	GatewayBinding *rbacv1.RoleBinding
	ClientService  *corev1.Service
	ScalerService  *corev1.Service
	ScaledObject   *kedav1.ScaledObject

	// Cache is nil unless the cache strategy is a claim.
	Cache *corev1.PersistentVolumeClaim
	// Prewarm is nil unless weights are fetched ahead. Its name changes with the weights and their destination only.
	Prewarm *batchv1.Job
	// DeviceClaim is nil unless the runtime uses DRA.
	DeviceClaim *resourcev1.ResourceClaimTemplate
	// BackendBudget and GatewayBudget are nil unless the service keeps two or more such pods that can move.
	BackendBudget, GatewayBudget *policyv1.PodDisruptionBudget

	// ServedModels are the names that clients may send as the model.
	ServedModels []string `json:"-"`
}

// Objects lists the children that exist, each after those that it depends on.
func (c *Children) Objects() []client.Object {
	var all []client.Object
	if c.Cache != nil {
		all = append(all, c.Cache)
	}
	if c.Prewarm != nil {
		all = append(all, c.Prewarm)
	}
	if c.DeviceClaim != nil {
		all = append(all, c.DeviceClaim)
	}
	for _, budget := range []*policyv1.PodDisruptionBudget{c.BackendBudget, c.GatewayBudget} {
		if budget != nil {
			all = append(all, budget)
		}
	}
	return append(all, c.GatewayAccount, c.GatewayRole, c.GatewayBinding, c.BackendService, c.ClientService,
		c.ScalerService, c.Gateway, c.Backend, c.ScaledObject)
}

// Render returns the children of svc on the runtime rt. Both may be exactly as a user wrote them; svc needs a name and
// a namespace. An error names the field to change.
func Render(svc *v1alpha1.LLMService, rt *v1alpha1.InferenceRuntime, images Images) (*Children, error) {
	if svc.Name == "" || svc.Namespace == "" || rt.Name == "" {
		return nil, errors.New("the service needs a name and a namespace, and the runtime a name")
	}
	if images.Gateway == "" {
		return nil, errors.New("no gateway image was given")
	}
	p, err := newPlan(svc, rt, images)
	if err != nil {
		return nil, err
	}
	serve := p.serve()
	return &Children{
		Backend:        p.backend(),
		BackendService: p.backendService(),
		Gateway:        p.gateway(serve),
		GatewayAccount: account(p.gatewayMeta()),
		GatewayRole:    role(p.gatewayMeta(), launch.Rules(p.name, nil)), // for a service with no pods
		GatewayBinding: binding(p.gatewayMeta()),
		ClientService:  p.clientService(),
		ScalerService:  p.scalerService(),
		ScaledObject:   p.scaledObject(serve),
		Cache:          p.cacheClaim(),
		Prewarm:        p.prewarmJob(),
		DeviceClaim:    p.deviceClaim(),
		BackendBudget:  p.backendBudget(),
		GatewayBudget:  p.gatewayBudget(),
		ServedModels:   serve.Models,
	}, nil
}
