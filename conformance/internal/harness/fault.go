package harness

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/stub/simulation"
)

// Fault is one way to break a simulated run on purpose. It acts from outside the stack, and no
// check can see which fault is in force.
type Fault struct {
	Name string
	// Does says what the fault changes.
	Does string
	// Cause is in the message of each check that the fault fails.
	Cause string

	// Tamper alters manifests on their way out of the suite.
	Tamper func(workload.Spec)
	// Plugin is a fault of the simulated device plugin, which only the embedded lab can have.
	Plugin simulation.Fault
	// Act is called once, when a check first reaches the moment When.
	When Moment
	Act  func(context.Context, *T) error

	// Devices, if set, is how many the lab needs.
	Devices int
	// DevicesPerReplica, if set, is the fewest with which the fault shows, and the default of a run that has it.
	DevicesPerReplica int
	// NeedsStub is true for a fault that only the stub can be told to have.
	NeedsStub bool
}

// StubFault is the stub's own fault of that name.
func StubFault(name, does, cause string) Fault {
	return Fault{Name: name, Does: does, Cause: cause, NeedsStub: true, Tamper: WithVariable("STUB_FAULT", name)}
}

// WithVariable is a Tamper that gives the engine one more environment variable.
func WithVariable(name, value string) func(workload.Spec) {
	return func(m workload.Spec) { m.SetVariable(corev1.EnvVar{Name: name, Value: value}) }
}

// InMainService limits a Tamper to the main service.
func InMainService(tamper func(workload.Spec)) func(workload.Spec) {
	return func(m workload.Spec) {
		if m.Name() == workload.MainService {
			tamper(m)
		}
	}
}

// Moment is a point in a check at which a fault can strike. The check's file defines it.
type Moment string

// Reach says that the check has come to a moment. It returns when any fault for that moment has acted.
func (t *T) Reach(ctx context.Context, moment Moment) {
	fault := t.session.fault
	if fault.Act == nil || fault.When != moment {
		return
	}
	t.session.acted.Do(func() {
		if err := fault.Act(ctx, t); err != nil {
			t.Say(fmt.Sprintf("the fault %s could not be injected: %v", fault.Name, err))
		}
	})
}
