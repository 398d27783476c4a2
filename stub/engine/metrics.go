package engine

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strings"
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/assay-project/assay/internal/family"
)

// fullCache is the number of running requests at which the KV cache reads as full.
const fullCache = 256

// load is what /metrics reports.
type load struct {
	running      atomic.Int64
	set          atomic.Pointer[gauges]
	tokens       prometheus.Counter
	promptTokens prometheus.Counter
	firstToken   prometheus.Histogram
	finished     *prometheus.CounterVec
	page         http.Handler
}

// gauges are the values set through /control. A nil one follows real load.
type gauges struct {
	Waiting *float64 `json:"waiting"`
	Running *float64 `json:"running"`
	KVCache *float64 `json:"kv_cache"`
}

func newLoad(model string, names family.Metrics) *load {
	prefix := names.Running[:strings.Index(names.Running, ":")+1] // such as "vllm:"
	registry := prometheus.NewRegistry()
	labels := prometheus.Labels{"engine": "0", "model_name": strings.ToValidUTF8(model, "")}
	metrics := promauto.With(prometheus.WrapRegistererWith(labels, registry))
	l := &load{
		tokens: metrics.NewCounter(prometheus.CounterOpts{
			Name: prefix + "generation_tokens_total", Help: "Tokens generated.",
		}),
		promptTokens: metrics.NewCounter(prometheus.CounterOpts{
			Name: prefix + "prompt_tokens_total", Help: "Tokens of prompts.",
		}),
		firstToken: metrics.NewHistogram(prometheus.HistogramOpts{Name: names.TTFT, Help: "Time to the first token."}),
		finished: metrics.NewCounterVec(prometheus.CounterOpts{Name: prefix + "request_success_total",
			Help: "Requests that ended."}, []string{"finished_reason"}),
		page: promhttp.HandlerFor(registry, promhttp.HandlerOpts{DisableCompression: true}),
	}
	l.set.Store(&gauges{})
	for _, reason := range []string{finishStop, finishLength, finishAbort} {
		l.finished.WithLabelValues(reason)
	}
	gauge := func(name, help string, value func(set *gauges, running float64) *float64) {
		metrics.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, func() float64 {
			return *value(l.set.Load(), float64(l.running.Load()))
		})
	}
	gauge(names.QueueDepth, "Requests queued.", func(set *gauges, _ float64) *float64 {
		return cmp.Or(set.Waiting, new(0.0))
	})
	gauge(names.Running, "Requests being answered.", func(set *gauges, running float64) *float64 {
		return cmp.Or(set.Running, &running)
	})
	gauge(names.KVCacheUtil, "KV cache in use, from 0 to 1.", func(set *gauges, running float64) *float64 {
		return cmp.Or(set.KVCache, new(min(running/fullCache, 1)))
	})
	return l
}

func (l *load) countFinish(reason string) {
	if reason != finishCut {
		l.finished.WithLabelValues(reason).Inc()
	}
}

// control replaces the set gauges, so an empty object returns all of them to real load.
func (e *Engine) control(w http.ResponseWriter, r *http.Request) {
	var set gauges
	decoder := json.NewDecoder(http.MaxBytesReader(w, r.Body, 4096))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&set); err != nil {
		badRequest(`Expected JSON with numbers for "waiting", "running" or "kv_cache": ` + err.Error()).write(w)
		return
	}
	e.load.set.Store(&set)
	writeJSON(w, http.StatusOK, set)
}
