package extended

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/probe"
	"github.com/assay-project/assay/conformance/internal/stack"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/reports"
)

// ColdStreamError checks that a client learns of a refusal even after the gateway has sent the status 200.
var ColdStreamError = harness.Check{
	ID:       "extended.cold-stream-error",
	Level:    reports.LevelScaleToZero,
	Summary:  "If the engine refuses a stream after the gateway has sent heartbeats, the client gets an error event",
	Features: []stack.Feature{stack.FeatureStreamErrors},
	Uses:     harness.UsesMainService,
	Faults: []harness.Fault{{
		Name: "no-heartbeats", Does: "The gateway rejects cold requests, and so begins no stream",
		Cause:  "expected an error event",
		Tamper: workload.Spec.Reject,
	}},
	Run: harness.OnMain(coldStreamError),
}

func coldStreamError(ctx context.Context, t *harness.T, service *harness.Service) (string, error) {
	if service.Rejects() {
		return "", harness.Skip("in reject mode no stream begins cold")
	}
	if err := service.StartFromZero(ctx); err != nil {
		return "", err
	}
	// The model's name is right, since a gateway may refuse a wrong one itself, before any heartbeat.
	t.Waiting(ctx, "the engine to refuse a cold stream with no messages")
	record := service.Gateway.Send(ctx, probe.Request{Invalid: true, Stream: true})
	switch {
	case record.ErrorEvent != "":
		return fmt.Sprintf("after %d heartbeats, the engine's refusal came as an error event: %.100q",
			record.Heartbeats, record.ErrorEvent), nil
	case record.Status == http.StatusBadRequest || record.Status == http.StatusNotFound:
		return "", harness.Unobserved(errors.New("the refusal came before any heartbeat, with its own status"))
	default:
		missing := fmt.Errorf("expected an error event for a request that the engine refuses, got the status %d and none",
			record.Status)
		return "", errors.Join(missing, record.Complete())
	}
}
