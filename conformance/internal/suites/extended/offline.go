package extended

import (
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/internal/hub"
	"github.com/assay-project/assay/operator/api/v1alpha1"
)

// deadHub is on the pod's own loopback, at a port where nothing listens.
const deadHub = "http://127.0.0.1:1"

// offlineWake: a prewarmed service wakes, and gives the known answer, while its hub is unreachable.
// The hub is made so through the runtime's variables, which works on any cluster and disturbs nobody else.
func offlineWake(ctx context.Context, run *harness.Run, service *harness.Service) (observed string, err error) {
	kind, _, fromHub := service.Hub()
	switch {
	case !fromHub || !service.Service.Spec.Cache.Prewarm:
		return "", harness.Skip("the profile's service does not prewarm from a hub")
	case service.CacheStrategy() == v1alpha1.CacheHostPath:
		return "", harness.Skip("prewarming fills a HostPath cache on one node only, so a backend may need the hub")
	}
	if err := service.AwaitZero(ctx); err != nil {
		return "", harness.Unobserved(err)
	}

	var original []v1alpha1.EnvVar
	err = service.EditRuntime(ctx, func(runtime *v1alpha1.InferenceRuntimeSpec) {
		original = slices.Clone(runtime.Container.Env)
		harness.SetHub(&runtime.Container, kind, deadHub)
	})
	if err != nil {
		return "", harness.Unobserved(err)
	}
	defer func() {
		restoreErr := service.EditRuntime(ctx, func(runtime *v1alpha1.InferenceRuntimeSpec) { runtime.Container.Env = original })
		if err == nil {
			err = harness.Unobserved(restoreErr)
		}
	}()
	err = run.Await(ctx, "the backend to be cut off from its hub", run.Profile.Limits.Ready.Duration, func(ctx context.Context) error {
		backend, err := service.Backend(ctx)
		if err != nil {
			return err
		}
		return isCutOff(&backend.Spec.Template.Spec, kind)
	})
	if err != nil {
		return "", harness.Unobserved(err)
	}

	record, err := service.Wake(ctx, harness.AsJSON)
	if err != nil {
		pods, _ := service.Replicas(ctx)
		return "", fmt.Errorf("the service did not wake with %s unreachable (%s): %w", kind, kube.Describe(pods...), err)
	}
	pods, err := service.Replicas(ctx)
	if err != nil || len(pods) == 0 {
		return "", harness.Unobserved(errors.Join(errors.New("the pod that answered was not seen"), err))
	}
	for _, pod := range pods {
		if err := isCutOff(&pod.Spec, kind); err != nil {
			return "", harness.Unobserved(fmt.Errorf("the pod %s could reach the hub: %w", pod.Name, err))
		}
	}
	return fmt.Sprintf("with %s unreachable, a cold request started the pod %s and got %.60q", kind, pods[0].Name, record.Content), nil
}

func isCutOff(pod *corev1.PodSpec, kind hub.Kind) error {
	engine := kube.Container(pod, v1alpha1.ServingContainer)
	if engine == nil {
		return fmt.Errorf("it has no container named %s", v1alpha1.ServingContainer)
	}
	for _, variable := range kind.Variables(deadHub) {
		if got := harness.EnvValue(engine.Env, variable.Name); got != variable.Value {
			return fmt.Errorf("its %s is %q", variable.Name, got)
		}
	}
	return nil
}
