package controller

import (
	"context"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/assay-project/assay/internal/launch"
	"github.com/assay-project/assay/operator/internal/label"
	"github.com/assay-project/assay/operator/render"
)

// syncGateway writes the gateway's Deployment, after its rights and the Services that it reads.
func (p *pass) syncGateway(ctx context.Context, want *render.Children) error {
	var pods []string
	for _, pod := range slices.Concat(p.seen.BackendPods, p.seen.GatewayPods) {
		pods = append(pods, pod.Name)
	}
	want.GatewayRole.Rules = launch.Rules(p.svc.Name, pods)

	if err := p.parent.applyRights(ctx, want.GatewayAccount, want.GatewayRole, want.GatewayBinding); err != nil {
		return err
	}
	for _, service := range []*corev1.Service{want.BackendService, want.ClientService, want.ScalerService} {
		if err := p.parent.applyService(ctx, service); err != nil {
			return err
		}
	}
	if p.svc.Spec.Endpoint.Authentication != nil && slices.ContainsFunc(p.seen.GatewayPods, isOpen) {
		// A rollout would keep the open gateway for as long as its successor cannot start, as with a misspelt Secret.
		want.Gateway.Spec.Strategy.RollingUpdate.MaxUnavailable = new(intstr.FromString("100%"))
	}
	return apply(ctx, p.parent, want.Gateway, func(live *appsv1.Deployment) { overwriteDeployment(live, want.Gateway) })
}

// isOpen reports whether a gateway pod asks for no key, and has not been told to stop.
func isOpen(pod corev1.Pod) bool {
	return pod.DeletionTimestamp == nil && pod.Labels[label.Authenticated] == "" && pod.Status.Phase != corev1.PodFailed
}

func (p *parent) applyRights(
	ctx context.Context, account *corev1.ServiceAccount, role *rbacv1.Role, binding *rbacv1.RoleBinding,
) error {
	if err := apply(ctx, p, account, func(*corev1.ServiceAccount) {}); err != nil {
		return err
	}
	if err := apply(ctx, p, role, func(live *rbacv1.Role) { live.Rules = role.Rules }); err != nil {
		return err
	}
	return apply(ctx, p, binding, func(live *rbacv1.RoleBinding) { live.Subjects = binding.Subjects })
}

func (p *parent) applyService(ctx context.Context, want *corev1.Service) error {
	return apply(ctx, p, want, func(live *corev1.Service) {
		// Someone may have exposed the Service, and its node port is theirs.
		port := want.Spec.Ports[0]
		if len(live.Spec.Ports) > 0 {
			port.NodePort = live.Spec.Ports[0].NodePort
		}
		live.Spec.Selector, live.Spec.Ports = want.Spec.Selector, []corev1.ServicePort{port}
	})
}
