package extended

import (
	"context"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/stack"
	"github.com/assay-project/assay/reports"
)

const operatorRestarting harness.Moment = "the operator restarts"

// OperatorRestart checks that serving does not depend on the stack's controller being up.
var OperatorRestart = harness.Check{
	ID:      "extended.operator-restart",
	Level:   reports.LevelScaleToZero,
	Summary: "A restart of the operator under load disturbs no request and no backend",
	Uses:    harness.UsesMainService | harness.UsesWholeCluster,
	Faults: []harness.Fault{{
		Name: "killed-with-operator", Does: "The backend is killed during the operator's restart",
		Cause: "a stream under load",
		When:  operatorRestarting, Act: KillPods(stack.RoleBackend),
	}},
	Run: harness.OnMain(operatorRestart),
}

func operatorRestart(ctx context.Context, t *harness.T, service *harness.Service) (string, error) {
	controller := t.Stack.Controller()
	return UnderLoad(ctx, t, service, Restart{
		What: "the " + controller.Role, Namespace: controller.Namespace, Selector: controller.Selector,
		Begin: deleting(t), Begun: operatorRestarting,
	})
}
