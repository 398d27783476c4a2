package scaletozero

import (
	"context"
	"fmt"
	"slices"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/kube"
)

// autoscalerAgrees holds once the backend's HorizontalPodAutoscaler, if it has one, reads the demand and wants the
// replicas. An operator may ask for them ahead of it, so their being there does not show that it works.
func autoscalerAgrees(t *harness.T, service *harness.Service, want int) kube.Condition {
	return func(ctx context.Context) error {
		var list autoscalingv2.HorizontalPodAutoscalerList
		if err := t.Cluster.List(ctx, &list, client.InNamespace(service.Namespace())); err != nil {
			return harness.Unobserved(err)
		}
		for _, hpa := range list.Items {
			if hpa.Spec.ScaleTargetRef.Name == service.Handle.Deployment() {
				return wantsReplicas(hpa.Status, want)
			}
		}
		return nil
	}
}

func wantsReplicas(status autoscalingv2.HorizontalPodAutoscalerStatus, want int) error {
	i := slices.IndexFunc(status.Conditions, func(c autoscalingv2.HorizontalPodAutoscalerCondition) bool {
		return c.Type == autoscalingv2.ScalingActive
	})
	switch {
	case i < 0:
		return fmt.Errorf("it has no condition %s", autoscalingv2.ScalingActive)
	case status.Conditions[i].Status != corev1.ConditionTrue:
		return fmt.Errorf("it is not scaling: %s", status.Conditions[i].Message)
	case int(status.DesiredReplicas) < want:
		return fmt.Errorf("it wants %d", status.DesiredReplicas)
	}
	return nil
}
