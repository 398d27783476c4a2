// Package faults holds the faults that more than one check must notice. Any other fault is in the file of its check.
package faults

import (
	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/workload"
)

// The faults that several checks share.
var (
	GarbageOutput = harness.StubFault("garbage-output", "The engine answers `!!!!`", "!!!!")
	AbortedStream = harness.StubFault("aborted-stream", "Streams abort, then send `[DONE]`", "abort")
	IdleDevice    = harness.StubFault("idle-device", "The engine answers without its devices", "stayed idle")
	BackendOnCPU  = harness.Fault{
		Name: "backend-on-cpu", Does: "Only the stack's backend answers without its devices", Cause: "stayed idle",
		Tamper: harness.InMainService(IdleDevice.Tamper), NeedsStub: true,
	}
	OneDevice = harness.Fault{
		Name: "one-device", Does: "An engine with two devices works on only the first", Cause: "stayed idle",
		Tamper: harness.WithVariable("STUB_FAULT", "one-device"), NeedsStub: true, DevicesPerReplica: 2,
	}
	NeverIdle = harness.Fault{
		Name: "never-idle", Does: "The minimum is one replica", Cause: "is scaled to 1",
		Tamper: harness.InMainService(func(m workload.Spec) {
			m.Rescale(func(s *workload.Scaling) { s.Min = 1 })
		}),
	}
)
