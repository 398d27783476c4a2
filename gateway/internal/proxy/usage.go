package proxy

import (
	"log/slog"
	"net/http"

	"github.com/assay-project/assay/gateway/internal/backends"
	"github.com/assay-project/assay/gateway/internal/exchange"
	"github.com/assay-project/assay/gateway/internal/usage"
)

// sendAskingForUsage adds the option that has a stream end with its usage, where the client has left it out.
//
// Some engines refuse options that they do not know, and that must not cost a client its answer. So until a pod has
// accepted the option once, a request that it refuses is sent again as the client wrote it.
func (r *request) sendAskingForUsage(pod *backends.Pod, attempt exchange.Attempt) (*exchange.Reply, error) {
	var amended []byte
	if !pod.RefusesUsageOption.Load() {
		amended = usage.Ask(r.Route, r.Fields, r.Body)
	}
	if amended == nil {
		return r.Send(attempt, r.Body)
	}

	reply, err := r.Send(attempt, amended)
	if err != nil {
		return nil, err
	}
	if reply.Status == http.StatusOK {
		pod.AcceptsUsageOption.Store(true)
	}
	refused := reply.Status == http.StatusBadRequest || reply.Status == http.StatusUnprocessableEntity
	if !refused || pod.AcceptsUsageOption.Load() {
		attempt.Meter.Unasked = true
		return reply, nil
	}

	reply.Close()
	reply, err = r.Send(attempt, r.Body)
	if err == nil && reply.Status == http.StatusOK {
		slog.Warn("an engine refuses stream_options, so the tokens of its streams are not counted", "pod", pod.Name())
		pod.RefusesUsageOption.Store(true)
	}
	return reply, err
}

// countUsage records a request that an engine has accepted, however it ended.
func (r *request) countUsage(tokens usage.Tokens) {
	r.Details.Tokens = tokens
	series := r.Metrics.UsageOf(r.Details.Model, r.Details.KeyName)
	series.Requests.Inc()
	if !tokens.Reported {
		series.Unreported.Inc()
		return
	}
	series.InputTokens.Add(float64(tokens.Input))
	series.OutputTokens.Add(float64(tokens.Output))
}
