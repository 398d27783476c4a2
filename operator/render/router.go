package render

import (
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/assay-project/assay/internal/launch"
	routerv1 "github.com/assay-project/assay/operator/api/router/v1alpha1"
	"github.com/assay-project/assay/operator/internal/label"
)

// RouterChildren are the objects of one ModelRouter. They have their kinds set, and no owners.
type RouterChildren struct {
	Deployment *appsv1.Deployment
	Account    *corev1.ServiceAccount
	Role       *rbacv1.Role
	Binding    *rbacv1.RoleBinding
	Service    *corev1.Service
}

// Router returns the children of a router, which needs a name and a namespace.
func Router(router *routerv1.ModelRouter, images Images) *RouterChildren {
	spec, name := router.Spec.DeepCopy(), routerv1.DeploymentName(router.Name)
	// They lack the label of an instance, by which the operator finds the children of an LLMService.
	meta := func(name string) metav1.ObjectMeta {
		return metav1.ObjectMeta{Name: name, Namespace: router.Namespace, Labels: map[string]string{
			label.ManagedBy: label.Operator, label.Component: label.Router, routerv1.LabelRouter: router.Name,
		}}
	}
	selector := map[string]string{routerv1.LabelRouter: router.Name}

	route := launch.Route{Name: router.Name, AllowedOrigins: spec.AllowedOrigins, Resources: spec.Resources}
	if spec.TLS != nil {
		route.TLSSecret = spec.TLS.SecretName
	}
	pod := route.PodSpec(images.Gateway, name)
	pod.ImagePullSecrets = spec.ImagePullSecrets
	pod.TopologySpreadConstraints = []corev1.TopologySpreadConstraint{{
		MaxSkew: 1, TopologyKey: corev1.LabelHostname, WhenUnsatisfiable: corev1.ScheduleAnyway,
		LabelSelector: &metav1.LabelSelector{MatchLabels: selector},
	}}
	leaveLostNodes(&pod)
	pods := corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: meta(name).Labels}, Spec: pod}

	return &RouterChildren{
		Deployment: frontDeployment(meta(name), max(spec.Replicas, 1), selector, pods),
		Account:    account(meta(name)),
		Role:       role(meta(name), launch.RouterRules(router.Name)),
		Binding:    binding(meta(name)),
		Service:    service(meta(router.Name), selector, route.ServicePort()),
	}
}
