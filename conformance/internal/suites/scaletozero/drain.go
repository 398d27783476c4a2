package scaletozero

import (
	"context"
	"time"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/reports"
)

// Drain checks that a stream which is in flight survives its pod's termination.
var Drain = harness.Check{
	ID:    reports.CheckScaleDrain,
	Level: reports.LevelScaleToZero,
	Summary: "After a pod with an open stream is deleted, its engine goes on generating. " +
		"Tokens come for at least 0.5 s after kubelet has begun to stop the pod, which is taken to be 3 s " +
		"after the deletion if kubelet sends no event. " +
		"The stream completes within the drain timeout",
	Uses: harness.UsesMainService,
	Faults: []harness.Fault{{
		Name: "no-drain", Does: "The drain is off", Cause: "did not survive",
		Tamper: func(m workload.Spec) {
			// With a long grace period, nothing but a stream can show the fault.
			m.DropDrain(10 * time.Minute)
		},
	}},
	Run: harness.OnMain(drain),
}

func drain(ctx context.Context, t *harness.T, service *harness.Service) (string, error) {
	stream, err := service.StartStream(ctx)
	if err != nil {
		return "", harness.Unobserved(err)
	}
	deleted := time.Now()
	if err := t.Cluster.Delete(ctx, stream.Pod); err != nil {
		return "", harness.Unobserved(err)
	}
	return service.Survives(ctx, stream, deleted)
}
