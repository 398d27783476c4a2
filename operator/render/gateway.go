package render

import (
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/assay-project/assay/internal/launch"
	"github.com/assay-project/assay/operator/api/v1alpha1"
	"github.com/assay-project/assay/operator/internal/label"
)

func (p *plan) serve() launch.Serve {
	scaling, endpoint := p.spec.Scaling, p.spec.Endpoint
	serve := launch.Serve{
		Namespace:         p.namespace,
		ClientService:     p.name,
		BackendService:    v1alpha1.BackendServiceName(p.name),
		ScalerService:     v1alpha1.ScalerServiceName(p.name),
		Models:            p.servedNames(),
		StrictModels:      p.refusesOtherNames(),
		HealthPath:        p.healthPath(),
		DrainSidecar:      *p.runtime.Lifecycle.PreStopDrain,
		MaxQueue:          endpoint.MaxQueue,
		Target:            scaling.Target,
		ColdMode:          launch.ColdMode(endpoint.ColdStart.Mode),
		HeartbeatInterval: endpoint.ColdStart.HeartbeatInterval.Duration,
		ActivationTimeout: scaling.ActivationTimeout.Duration,
		DrainTimeout:      scaling.DrainTimeout.Duration,
		Routing:           string(endpoint.Routing),
		MaxPerBackend:     endpoint.MaxRequestsPerBackend,
		ResponseTimeout:   endpoint.ResponseTimeout.Duration,
		StallTimeout:      endpoint.StallTimeout.Duration,
		AllowedOrigins:    endpoint.AllowedOrigins,
		Resources:         endpoint.Resources,
	}
	if auth := endpoint.Authentication; auth != nil {
		serve.Key = &corev1.SecretKeySelector{Key: auth.SecretRef.Key}
		serve.Key.Name = auth.SecretRef.Name
	}
	if tls := scaling.ExternalScaler.TLS; tls != nil {
		serve.ScalerTLSSecret = tls.ServerSecretName
	}
	return serve
}

func (p *plan) gatewayMeta() metav1.ObjectMeta {
	return p.meta(v1alpha1.GatewayName(p.name), label.Gateway)
}

func (p *plan) gateway(serve launch.Serve) *appsv1.Deployment {
	pod := serve.PodSpec(p.images.Gateway, v1alpha1.GatewayName(p.name))
	pod.ImagePullSecrets = p.spec.ImagePullSecrets
	leaveLostNodes(&pod)
	podLabels := p.podLabels(label.Gateway, p.gatewaySelector())
	if serve.Key != nil {
		podLabels[label.Authenticated] = "true"
	}
	return frontDeployment(p.gatewayMeta(), p.spec.Endpoint.Replicas, p.gatewaySelector(), corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{Labels: podLabels},
		Spec:       pod,
	})
}

// frontDeployment runs gateways or routers.
func frontDeployment(
	meta metav1.ObjectMeta, replicas int32, selector map[string]string, pods corev1.PodTemplateSpec,
) *appsv1.Deployment {
	return &appsv1.Deployment{
		TypeMeta:   kind("apps/v1", "Deployment"),
		ObjectMeta: meta,
		Spec: appsv1.DeploymentSpec{
			Replicas: &replicas,
			Selector: &metav1.LabelSelector{MatchLabels: selector},
			Strategy: launch.Strategy(),
			Template: pods,
		},
	}
}

func account(meta metav1.ObjectMeta) *corev1.ServiceAccount {
	return &corev1.ServiceAccount{TypeMeta: kind("v1", "ServiceAccount"), ObjectMeta: meta}
}

func role(meta metav1.ObjectMeta, rules []rbacv1.PolicyRule) *rbacv1.Role {
	return &rbacv1.Role{TypeMeta: kind("rbac.authorization.k8s.io/v1", "Role"), ObjectMeta: meta, Rules: rules}
}

// binding gives a Role to the ServiceAccount of the same name.
func binding(meta metav1.ObjectMeta) *rbacv1.RoleBinding {
	return &rbacv1.RoleBinding{
		TypeMeta:   kind("rbac.authorization.k8s.io/v1", "RoleBinding"),
		ObjectMeta: meta,
		RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "Role", Name: meta.Name},
		Subjects:   []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Name: meta.Name, Namespace: meta.Namespace}},
	}
}

func (p *plan) clientService() *corev1.Service {
	return service(p.meta(p.name, label.Gateway), p.gatewaySelector(), launch.ClientServicePort())
}

func (p *plan) scalerService() *corev1.Service {
	return service(p.meta(v1alpha1.ScalerServiceName(p.name), label.Gateway), p.gatewaySelector(),
		launch.ScalerServicePort())
}

func service(meta metav1.ObjectMeta, selector map[string]string, port corev1.ServicePort) *corev1.Service {
	return &corev1.Service{
		TypeMeta:   kind("v1", "Service"),
		ObjectMeta: meta,
		Spec:       corev1.ServiceSpec{Selector: selector, Ports: []corev1.ServicePort{port}},
	}
}
