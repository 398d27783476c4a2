package checks

import (
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/stack"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/internal/hub"
	"github.com/assay-project/assay/operator/api/v1alpha1"
	"github.com/assay-project/assay/reports"
)

// deadHub is on the pod's own loopback, at a port where nothing listens.
const deadHub = "http://127.0.0.1:1"

// OfflineWake checks that a prewarmed service needs its hub no more. The hub is cut off through the runtime's
// variables, which works on any cluster and disturbs nobody else.
var OfflineWake = harness.Check{
	ID:    "extended.offline-wake",
	Level: reports.LevelScaleToZero,
	Summary: "With the runtime's hub address changed to a dead port, a prewarmed service wakes and gives real " +
		"output",
	Features: []stack.Feature{stack.FeatureOfflineWake},
	Uses:     harness.UsesMainService,
	Faults: []harness.Fault{{
		Name: "always-online", Does: "The engine asks its hub at every start", Cause: "did not wake",
		Tamper: harness.WithVariable("HF_HUB_OFFLINE", "0"), NeedsStub: true,
	}},
	Run: harness.OnMain(offlineWake),
}

func offlineWake(ctx context.Context, t *harness.T, service *harness.Service) (string, error) {
	kind, _, fromHub := service.Hub()
	switch {
	case !fromHub || !service.Cache().Prewarm:
		return "", harness.Skip("the profile's service does not prewarm from a hub")
	case service.Cache().Strategy == workload.CacheHostPath:
		return "", harness.Skip("prewarming fills a HostPath cache on one node only, so a backend may need the hub")
	}
	if err := service.StartFromZero(ctx); err != nil {
		return "", err
	}

	var original []v1alpha1.EnvVar
	err := service.Edit(ctx, func(m workload.Spec) {
		original = slices.Clone(m.Runtime.Spec.Container.Env)
		m.SetHub(kind, deadHub)
	})
	if err != nil {
		return "", harness.Unobserved(err)
	}
	t.Cleanup(func(ctx context.Context) error {
		return service.Edit(ctx, func(m workload.Spec) { m.Runtime.Spec.Container.Env = original })
	})
	what := "the backend to be cut off from its hub"
	err = t.Await(ctx, what, t.Profile.Limits.Ready.Duration, func(ctx context.Context) error {
		backend, err := service.Backend(ctx)
		if err != nil {
			return err
		}
		return isCutOff(&backend.Deployment.Spec.Template.Spec, kind)
	})
	if err != nil {
		return "", harness.Unobserved(err)
	}

	record, err := service.Wake(ctx, harness.AsJSON)
	if err != nil {
		pods, _ := service.Replicas(ctx)
		return "", fmt.Errorf("the service did not wake with %s unreachable (%s): %w",
			kind, kube.Describe(pods...), err)
	}
	pods, err := service.Replicas(ctx)
	if err != nil || len(pods) == 0 {
		return "", harness.Inconclusive(errors.Join(errors.New("the pod that answered was not seen"), err))
	}
	for _, pod := range pods {
		if err := isCutOff(&pod.Spec, kind); err != nil {
			return "", harness.Unobserved(fmt.Errorf("the pod %s could reach the hub: %w", pod.Name, err))
		}
	}
	return fmt.Sprintf("with %s unreachable, a cold request started the pod %s and got %.60q",
		kind, pods[0].Name, record.Content), nil
}

func isCutOff(pod *corev1.PodSpec, kind hub.Kind) error {
	engine := kube.Container(pod, v1alpha1.ServingContainer)
	if engine == nil {
		return fmt.Errorf("it has no container named %s", v1alpha1.ServingContainer)
	}
	for _, variable := range kind.Variables(deadHub) {
		got := workload.EnvValue(engine.Env, variable.Name)
		if got != variable.Value {
			return fmt.Errorf("its %s is %q", variable.Name, got)
		}
	}
	return nil
}
