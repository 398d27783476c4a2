package extended

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/probe"
	"github.com/assay-project/assay/operator/api/v1alpha1"
)

// coldStreamError: when the engine refuses a request whose stream the gateway has already begun, the client gets an error event.
func coldStreamError(ctx context.Context, run *harness.Run, service *harness.Service) (string, error) {
	if service.Service.Spec.Endpoint.ColdStart.Mode == v1alpha1.ColdStartReject {
		return "", harness.Skip("in reject mode no stream begins cold")
	}
	if err := service.AwaitZero(ctx); err != nil {
		return "", harness.Unobserved(err)
	}
	// The request is wrong twice over, since llama.cpp does not mind an unknown model.
	gateway := service.Gateway
	gateway.Name = "no-such-model"
	run.Waiting("the engine to refuse a cold stream with an unknown model and no messages")
	switch record := gateway.Send(ctx, probe.Request{Invalid: true, Stream: true}); {
	case record.ErrorEvent != "":
		return fmt.Sprintf("after %d heartbeats, the engine's refusal came as an error event: %.100q", record.Heartbeats, record.ErrorEvent), nil
	case record.Status == http.StatusBadRequest || record.Status == http.StatusNotFound:
		return "", harness.Unobserved(errors.New("the refusal came before any heartbeat, with its own status"))
	default:
		missing := fmt.Errorf("expected an error event for a request that the engine refuses, got the status %d and none", record.Status)
		return "", errors.Join(missing, record.Complete())
	}
}
