package engine

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
)

// fullCache is the number of running requests at which the KV cache reads as full.
const fullCache = 256

// load is what /metrics reports.
type load struct {
	running atomic.Int64
	tokens  atomic.Int64

	mu       sync.Mutex // guards the fields below
	finished map[string]int64
	set      gauges
}

// gauges are the values set through /control. A nil one follows real load.
type gauges struct {
	Waiting *float64 `json:"waiting"`
	Running *float64 `json:"running"`
	KVCache *float64 `json:"kv_cache"`
}

func (l *load) countFinish(reason string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.finished == nil {
		l.finished = map[string]int64{}
	}
	l.finished[reason]++
}

var labelEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

func (e *Engine) metrics(w http.ResponseWriter, _ *http.Request) {
	var page strings.Builder
	labels := `engine="0",model_name="` + labelEscaper.Replace(e.names()[0]) + `"`
	sample := func(name, kind string, value float64, set *float64) {
		if set != nil {
			value = *set
		}
		fmt.Fprintf(&page, "# TYPE %s %s\n%[1]s{%[3]s} %[4]g\n", name, kind, labels, value)
	}
	l := &e.load
	running := float64(l.running.Load())
	l.mu.Lock()
	sample("vllm:num_requests_waiting", "gauge", 0, l.set.Waiting)
	sample("vllm:num_requests_running", "gauge", running, l.set.Running)
	sample("vllm:kv_cache_usage_perc", "gauge", min(running/fullCache, 1), l.set.KVCache)
	sample("vllm:generation_tokens_total", "counter", float64(l.tokens.Load()), nil)
	page.WriteString("# TYPE vllm:request_success_total counter\n")
	for _, reason := range []string{finishStop, finishLength, finishAbort} {
		fmt.Fprintf(&page, "vllm:request_success_total{%s,finished_reason=%q} %d\n", labels, reason, l.finished[reason])
	}
	l.mu.Unlock()
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	_, _ = fmt.Fprint(w, page.String())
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
	e.load.mu.Lock()
	e.load.set = set
	e.load.mu.Unlock()
	writeJSON(w, http.StatusOK, set)
}
