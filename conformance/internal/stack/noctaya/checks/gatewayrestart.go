package checks

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/stack"
	"github.com/assay-project/assay/conformance/internal/suites/extended"
	"github.com/assay-project/assay/operator/api/v1alpha1"
	"github.com/assay-project/assay/reports"
)

const gatewayRestarting harness.Moment = "the gateway restarts"

// GatewayRestart checks that clients do not notice an upgrade of the gateway.
var GatewayRestart = harness.Check{
	ID:       "extended.gateway-restart",
	Level:    reports.LevelScaleToZero,
	Summary:  "A rollout of the gateway under load cuts no stream and refuses no request",
	Features: []stack.Feature{stack.FeatureGracefulGateway},
	Uses:     harness.UsesMainService,
	Faults: []harness.Fault{{
		Name: "killed-gateway", Does: "The gateway is killed during its rollout", Cause: "a stream under load",
		When: gatewayRestarting, Act: extended.KillPods(stack.RoleGateway),
	}},
	Run: harness.OnMain(gatewayRestart),
}

func gatewayRestart(ctx context.Context, t *harness.T, service *harness.Service) (string, error) {
	return extended.UnderLoad(ctx, t, service, extended.Restart{
		What: "the gateway", Namespace: t.Namespace.Name, Selector: v1alpha1.LabelGateway + "=" + service.Name(),
		Begin: func(ctx context.Context, _ []corev1.Pod) error {
			return Roll(ctx, t, v1alpha1.GatewayName(service.Name()))
		},
		Begun: gatewayRestarting,
	})
}

// Roll begins a rollout of one of the run's Deployments, as `kubectl rollout restart` does.
func Roll(ctx context.Context, t *harness.T, deployment string) error {
	const restart = `{"spec":{"template":{"metadata":{"annotations":{"kubectl.kubernetes.io/restartedAt":%q}}}}}`
	patch := fmt.Appendf(nil, restart, time.Now().Format(time.RFC3339Nano))
	deployments := t.Cluster.Clientset.AppsV1().Deployments(t.Namespace.Name)
	_, err := deployments.Patch(ctx, deployment, types.MergePatchType, patch, metav1.PatchOptions{})
	return err
}
