package benchmarks

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/prometheus/procfs"
)

// BenchmarkRouterFirstToken sends streams one at a time, in turn to a gateway and to a router in front of it.
func BenchmarkRouterFirstToken(b *testing.B) {
	const (
		streams  = 5000
		targetMs = 1.0
	)
	gateway := startGateway(b, startEngine(b).address)
	router := startRouter(b, "m="+gateway.address)
	direct, routed := dial(b, gateway.address, stream), dial(b, router.address, stream)
	var directMs, routedMs []float64
	for b.Loop() {
		for range streams {
			directMs = append(directMs, direct.firstTokenMs(b))
			routedMs = append(routedMs, routed.firstTokenMs(b))
		}
	}
	added := median(routedMs) - median(directMs)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(directMs), "direct-ms")
	b.ReportMetric(added, "added-ms")
	if added > targetMs {
		b.Errorf("the router adds %.2f ms to the first token; the target is %.0f", added, targetMs)
	}
}

func (c *client) firstTokenMs(b *testing.B) float64 {
	started := time.Now()
	must(b, c.send())
	response, err := http.ReadResponse(c.reader, nil)
	must(b, err)
	defer response.Body.Close()
	first := make([]byte, len(chunk))
	_, err = io.ReadFull(response.Body, first)
	elapsed := time.Since(started)
	if err != nil || string(first) != chunk {
		b.Fatalf("the stream began with %q: %v", first, err)
	}
	return elapsed.Seconds() * 1000
}

// BenchmarkRouterMemory measures a router of 500 services that has listed them all, beside a router of one.
// It then floods the first with the largest bodies, which it must refuse beyond its limit.
func BenchmarkRouterMemory(b *testing.B) {
	const (
		services  = 500
		targetMiB = 64
		// The limit on bodies is 256 MiB. As much again may be growing, and as much as both be garbage.
		floodedTargetMiB = 1024 + targetMiB
	)
	var routes []string
	for i := range services {
		routes = append(routes, fmt.Sprintf("org/model-%d=%s", i, startEngine(b).address))
	}
	for b.Loop() {
		one, many := startRouter(b, routes[0]), startRouter(b, routes...)
		b.ReportMetric(idleAfterListing(b, one, 1), "one-MiB")
		idle := idleAfterListing(b, many, services)
		b.ReportMetric(idle, "500-MiB")
		flooded := peakUnderFlood(b, many)
		b.ReportMetric(flooded, "flooded-MiB")
		if idle > targetMiB || flooded > floodedTargetMiB {
			b.Errorf("the router holds %.1f MiB idle and %.0f flooded; the targets are %d and %d",
				idle, flooded, targetMiB, floodedTargetMiB)
		}
	}
	b.ReportMetric(0, "ns/op")
}

func idleAfterListing(b *testing.B, router process, models int) (residentMiB float64) {
	for range 10 {
		response, err := http.Get("http://" + router.address + "/v1/models")
		must(b, err)
		list, err := io.ReadAll(response.Body)
		must(b, err)
		must(b, response.Body.Close())
		if listed := strings.Count(string(list), "org/model-"); listed != models {
			b.Fatalf("%d models were listed, want %d", listed, models)
		}
	}
	time.Sleep(3 * time.Second)
	_, resident := router.usage(b)
	return float64(resident) / (1 << 20)
}

// peakUnderFlood has 128 clients each send all but the last byte of 32 MiB, which is 4 GiB in all.
func peakUnderFlood(b *testing.B, router process) (peakMiB float64) {
	flood := dial(b, router.address, work{body: strings.Repeat(" ", 32<<20)}).request
	var senders sync.WaitGroup
	for range 128 {
		c := dial(b, router.address, smallJSON)
		defer c.Close()
		senders.Go(func() { _, _ = c.Write(flood[:len(flood)-1]) }) // most are refused on the way
	}
	senders.Wait()
	proc, err := procfs.NewProc(router.pid)
	must(b, err)
	status, err := proc.NewStatus()
	must(b, err)
	return float64(status.VmHWM) / (1 << 20)
}
