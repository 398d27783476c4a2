package scaletozero

import (
	"context"
	"fmt"
	"time"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/suites/faults"
	"github.com/assay-project/assay/reports"
)

// restPeriod is several times what a wake takes to show in the replica count.
const restPeriod = 4 * time.Second

// Idle checks that a service with no requests rests at zero, and that monitoring does not wake it.
var Idle = harness.Check{
	ID:    reports.CheckScaleIdle,
	Level: reports.LevelScaleToZero,
	Summary: "The backend has no pod for 4 s, while the stack in front of it is ready. " +
		"An `LLMService`'s gateway is monitored meanwhile, and shows no demand",
	Uses:   harness.UsesMainService,
	Faults: []harness.Fault{faults.NeverIdle},
	Run:    harness.OnMain(idle),
}

func idle(ctx context.Context, t *harness.T, service *harness.Service) (string, error) {
	if err := service.AwaitZero(ctx); err != nil {
		return "", err
	}
	t.Waiting(ctx, "the backend to stay at zero")
	resting := kube.All(service.AtZero, service.Healthy, service.NoDemand)
	if err := kube.Hold(ctx, "the backend to rest at zero with a ready gateway", restPeriod, resting); err != nil {
		return "", err
	}
	if _, err := t.KeepCapacity(ctx, "idle"); err != nil {
		return "", err
	}
	service.KeepState(ctx)
	t.Facts.SawReplicas(0)
	front := "the stack in front of it was ready"
	if service.ShowsGateway() {
		front = "the gateway answered its health, queue and metrics routes"
	}
	return fmt.Sprintf("the backend had no pod for %s, while %s", restPeriod, front), nil
}
