package scaletozero

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/kube"
)

// restPeriod is several times what a wake takes to show in the replica count.
const restPeriod = 4 * time.Second

// idle: the backend rests at zero while the gateway is ready, and monitoring does not wake it.
func idle(ctx context.Context, run *harness.Run, service *harness.Service) (string, error) {
	if err := service.AwaitZero(ctx); err != nil {
		return "", err
	}
	run.Waiting("the backend to stay at zero")
	err := kube.Hold(ctx, "the backend to rest at zero with a ready gateway", restPeriod, func(ctx context.Context) error {
		_, health := harness.Get(ctx, service.HTTP(), "/healthz")
		return errors.Join(health, service.NoDemand(ctx), service.AtZero(ctx))
	})
	if err != nil {
		return "", err
	}
	if _, err := run.KeepCapacity(ctx, "idle"); err != nil {
		return "", err
	}
	service.KeepState(ctx)
	run.SawReplicas(0)
	return fmt.Sprintf("the backend had no pod for %s, while the gateway answered its health, queue and metrics routes", restPeriod), nil
}
