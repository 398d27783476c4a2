package benchmarks

import (
	"encoding/json"
	"net/http"
	"strconv"
	"testing"
	"time"

	"github.com/assay-project/assay/gateway/internal/demand"
	"github.com/assay-project/assay/internal/launch/wire"
)

// BenchmarkIdle measures a gateway that has served requests and been scraped, and then has nothing to do.
func BenchmarkIdle(b *testing.B) {
	const targetMiB = 40
	engine := startEngine(b)
	gateway, nginx := startGateway(b, engine.address), startNginx(b, engine.address)
	residentMiB := func(p process) float64 {
		newSide(b, p, smallJSON)
		response, err := http.Get("http://" + p.address + wire.MetricsPath)
		must(b, err)
		must(b, response.Body.Close())
		time.Sleep(time.Second)
		_, resident := p.usage(b)
		return float64(resident) / (1 << 20)
	}
	for b.Loop() {
		own := residentMiB(gateway)
		b.ReportMetric(own, "gateway-MiB")
		b.ReportMetric(residentMiB(nginx), "nginx-MiB")
		if own > targetMiB {
			b.Errorf("the idle gateway holds %.1f MiB; the target is %d", own, targetMiB)
		}
	}
	b.ReportMetric(0, "ns/op")
}

// BenchmarkHeld holds requests, half of them streams, for a loading engine, and then sees all of them served.
// nginx cannot hold requests, so the baseline is the same gateway before they came.
func BenchmarkHeld(b *testing.B) {
	const (
		held      = 10_000
		targetKiB = 64
	)
	for b.Loop() {
		engine := startEngine(b)
		engine.loading.Store(true)
		gateway := startGateway(b, engine.address, "--max-queue="+strconv.Itoa(held))
		_, before := gateway.usage(b)
		clients, bodies := make([]*client, held), 0
		for i := range clients {
			clients[i] = dial(b, gateway.address, []work{smallJSON, stream}[i%2])
			must(b, clients[i].send())
			bodies += len(clients[i].work.body)
		}
		await(b, "all requests to be held", func() bool { return pending(b, gateway) == held })
		_, after := gateway.usage(b)

		engine.loading.Store(false)
		woke := time.Now()
		for _, c := range clients {
			must(b, c.receive())
			must(b, c.Close())
		}
		each := float64(after-before-bodies) / held / 1024
		b.ReportMetric(time.Since(woke).Seconds(), "s-to-serve-all")
		b.ReportMetric(float64(before)/(1<<20), "before-MiB")
		b.ReportMetric(each, "KiB/held")
		if each > targetKiB {
			b.Errorf("a held request costs %.1f KiB; the target is %d", each, targetKiB)
		}
	}
	b.ReportMetric(0, "ns/op")
}

func pending(b *testing.B, gateway process) int {
	response, err := http.Get("http://" + gateway.address + wire.QueuePath)
	must(b, err)
	defer response.Body.Close()
	var total demand.Total
	must(b, json.NewDecoder(response.Body).Decode(&total))
	return total.Pending
}
