package benchmarks

import (
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

const (
	connections = 64
	rounds      = 21
	roundTime   = 300 * time.Millisecond
)

// target is the least share of a plain ReverseProxy's rate that the gateway must reach.
const target = 0.9

func BenchmarkSmallJSON(b *testing.B) { compare(b, smallJSON) }

func BenchmarkStreams(b *testing.B) { compare(b, stream) }

// compare loads the proxies in turn, so that noise falls on all, and judges the median of the rounds' ratios.
func compare(b *testing.B, w work) {
	engine := startEngine(b)
	gateway := newSide(b, startGateway(b, engine.address), w)
	nginx := newSide(b, startNginx(b, engine.address), w)
	standard := newSide(b, startReverseProxy(b, engine.address), w)
	var ratios, nginxRatios []float64
	for b.Loop() {
		for range rounds {
			own := gateway.round(b)
			ratios = append(ratios, own/standard.round(b))
			nginxRatios = append(nginxRatios, own/nginx.round(b))
		}
	}
	ratio := median(ratios)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(ratio, "x-ReverseProxy")
	b.ReportMetric(median(nginxRatios), "x-nginx")
	gateway.report(b, "gateway")
	nginx.report(b, "nginx")
	standard.report(b, "ReverseProxy")
	if ratio < target {
		b.Errorf("the gateway reached %.2f times ReverseProxy's rate; the target is %.2f (rounds: %.2f)",
			ratio, target, ratios)
	}
}

func median(values []float64) float64 {
	slices.Sort(values)
	return values[len(values)/2]
}

// side is one proxy with its clients and totals.
type side struct {
	process
	clients      []*client
	requests     float64
	elapsed, cpu time.Duration
}

func newSide(b *testing.B, p process, w work) *side {
	s := &side{process: p}
	for range connections {
		s.clients = append(s.clients, dial(b, p.address, w))
	}
	s.round(b) // a warm-up
	return &side{process: p, clients: s.clients}
}

// round returns requests per second.
func (s *side) round(b *testing.B) float64 {
	var (
		served  atomic.Int64
		workers sync.WaitGroup
		errs    = make([]error, len(s.clients))
	)
	cpuBefore, _ := s.usage(b)
	started := time.Now()
	for i, c := range s.clients {
		workers.Go(func() {
			for errs[i] == nil && time.Since(started) < roundTime {
				errs[i] = errors.Join(c.send(), c.receive())
				served.Add(1)
			}
		})
	}
	workers.Wait()
	elapsed := time.Since(started)
	must(b, errors.Join(errs...))
	cpuAfter, _ := s.usage(b)
	s.requests += float64(served.Load())
	s.elapsed += elapsed
	s.cpu += cpuAfter - cpuBefore
	return float64(served.Load()) / elapsed.Seconds()
}

func (s *side) report(b *testing.B, name string) {
	b.ReportMetric(s.requests/s.elapsed.Seconds(), name+"-req/s")
	b.ReportMetric(float64(s.cpu.Microseconds())/s.requests, name+"-cpu-µs/req")
}
