// Package metrics defines what a gateway and a router show to Prometheus.
package metrics

import (
	"net/http"
	"strconv"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/assay-project/assay/gateway/internal/api"
)

var secondsBuckets = []float64{.005, .025, .1, .25, .5, 1, 2.5, 5, 10, 30, 60, 120, 300, 600}

// Outcomes are the metrics that both kinds of process have, and the HTTP handler for all of a process's metrics.
type Outcomes struct {
	http.Handler
	Rejections *prometheus.CounterVec
	CrowdedOut prometheus.Counter

	requests *prometheus.CounterVec
	factory  promauto.Factory
}

// CountRequest adds a request to the series of its status.
func (o *Outcomes) CountRequest(status int) { o.requests.WithLabelValues(strconv.Itoa(status)).Inc() }

// newOutcomes makes a registry in which every name of ours has the prefix.
func newOutcomes(prefix string, pending func() int) *Outcomes {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	o := &Outcomes{
		Handler: promhttp.HandlerFor(registry, promhttp.HandlerOpts{DisableCompression: true}),
		factory: promauto.With(prometheus.WrapRegistererWithPrefix(prefix, registry)),
	}
	o.gauge("pending", "Requests admitted by this replica, held or running.", pending)
	o.requests = o.counters("requests_total",
		"Requests by outcome. A stream that failed after its 200 counts under the failure's code.", "code")
	o.CrowdedOut = o.counter("connections_closed_total", "Idle or slow clients that were closed to make room.")
	o.Rejections = o.counters("rejections_total", "Requests that were refused.", "reason")
	for _, rejection := range api.Rejections {
		o.Rejections.WithLabelValues(rejection.Code) // so that each series starts at zero
	}
	return o
}

// NewRouter registers a router's metrics. None of them names a model, which only a key may reveal.
func NewRouter(pending, models func() int) *Outcomes {
	o := newOutcomes("assay_router_", pending)
	o.gauge("models", "Names that the router serves.", models)
	return o
}

func (o *Outcomes) gauge(name, help string, read func() int) {
	o.factory.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, func() float64 { return float64(read()) })
}

func (o *Outcomes) counter(name, help string) prometheus.Counter {
	return o.factory.NewCounter(prometheus.CounterOpts{Name: name, Help: help})
}

func (o *Outcomes) counters(name, help string, labels ...string) *prometheus.CounterVec {
	return o.factory.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
}

func (o *Outcomes) histogram(name, help string) prometheus.Observer {
	return o.factory.NewHistogram(prometheus.HistogramOpts{Name: name, Help: help, Buckets: secondsBuckets})
}
