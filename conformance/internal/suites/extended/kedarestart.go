package extended

import (
	"context"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/stack"
	"github.com/assay-project/assay/reports"
)

const kedaRestarting harness.Moment = "KEDA restarts"

// KEDARestart checks that serving does not depend on KEDA being up, and that scaling recovers.
var KEDARestart = harness.Check{
	ID:    "extended.keda-restart",
	Level: reports.LevelScaleToZero,
	Summary: "A restart of KEDA under load disturbs no request and no backend. The backend then still goes to zero " +
		"and wakes",
	Uses: harness.UsesMainService | harness.UsesWholeCluster,
	Faults: []harness.Fault{{
		Name: "killed-with-keda", Does: "The backend is killed during KEDA's restart", Cause: "a stream under load",
		When: kedaRestarting, Act: KillPods(stack.RoleBackend),
	}},
	Run: harness.OnMain(kedaRestart),
}

func kedaRestart(ctx context.Context, t *harness.T, service *harness.Service) (string, error) {
	if !t.Stack.UsesKEDA() {
		return "", harness.Skip("the stack " + t.Stack.Name + " does not use KEDA")
	}
	keda := Restart{What: "KEDA", Selector: kube.KEDAOperatorSelector, Begin: deleting(t), Begun: kedaRestarting}
	observed, err := UnderLoad(ctx, t, service, keda)
	if err != nil {
		return "", err
	}
	if err := service.AwaitZero(ctx); err != nil {
		return "", err
	}
	_, err = service.Wake(ctx, harness.AsJSON)
	return observed + "; the backend then went to zero and woke again", err
}
