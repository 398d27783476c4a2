package metrics

import (
	"strings"
	"sync"

	"github.com/prometheus/client_golang/prometheus"
)

// Gauges are read at each scrape.
type Gauges struct {
	Pending, Demand, Backends, SetAside func() int
}

// Gateway is one gateway's metrics.
type Gateway struct {
	*Outcomes
	Retries, StreamFailures           prometheus.Counter
	ActivationWait, FirstToken, Drain prometheus.Observer

	served, unreported, inputTokens, outputTokens *prometheus.CounterVec
	// series holds the Usage of each model and key name that has been counted.
	series sync.Map
}

// NewGateway registers a gateway's metrics.
func NewGateway(gauges Gauges) *Gateway {
	o := newOutcomes("noctaya_gateway_", gauges.Pending)
	o.gauge("demand", "Demand of all replicas, as reported to KEDA.", gauges.Demand)
	o.gauge("backends", "Backend pods that can take requests.", gauges.Backends)
	o.gauge("backends_set_aside", "Of those, the pods that get only trial requests, since they kept failing.",
		gauges.SetAside)
	usage := func(name, help string) *prometheus.CounterVec { return o.counters(name, help, "model", "key_name") }
	return &Gateway{
		Outcomes:       o,
		Retries:        o.counter("retries_total", "Attempts that failed before an engine had the request."),
		StreamFailures: o.counter("stream_failures_total", "Responses that an engine left unfinished."),
		ActivationWait: o.histogram("activation_wait_seconds", "Time that held requests waited for a backend."),
		FirstToken:     o.histogram("time_to_first_token_seconds", "Time from a request's arrival to its first content."),
		Drain: o.histogram("drain_seconds",
			"Time that terminating backends took to finish this replica's requests."),
		served:       usage("usage_requests_total", "Requests that an engine accepted."),
		unreported:   usage("usage_unreported_total", "Of those, the requests for which it gave no count of tokens."),
		inputTokens:  usage("usage_input_tokens_total", "Input tokens, as the engine counted them."),
		outputTokens: usage("usage_output_tokens_total", "Output tokens, as the engine counted them."),
	}
}

// Usage is the series of one model and one key.
type Usage struct {
	Requests, Unreported, InputTokens, OutputTokens prometheus.Counter
}

// UsageOf takes the name of a key, and never the key.
func (g *Gateway) UsageOf(model, keyName string) Usage {
	labels := [2]string{model, keyName}
	if known, found := g.series.Load(labels); found {
		return known.(Usage)
	}
	model = strings.ToValidUTF8(model, "?") // Prometheus takes no other label
	usage := Usage{
		Requests:     g.served.WithLabelValues(model, keyName),
		Unreported:   g.unreported.WithLabelValues(model, keyName),
		InputTokens:  g.inputTokens.WithLabelValues(model, keyName),
		OutputTokens: g.outputTokens.WithLabelValues(model, keyName),
	}
	g.series.Store(labels, usage)
	return usage
}
