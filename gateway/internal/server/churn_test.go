package server_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/assay-project/assay/gateway/internal/kube"
	"github.com/assay-project/assay/gateway/internal/server"
	"github.com/assay-project/assay/stub/engine"
)

// Pods are deleted as kubelet does it, under load from two gateways, and the EndpointSlice follows early or late.
func TestNoStreamIsLostWhilePodsComeAndGo(t *testing.T) {
	t.Parallel()
	var hosts []string
	for i := range 20 {
		hosts = append(hosts, fmt.Sprintf("127.0.1.%d", i+1))
	}
	sidecars := listenOnOnePort(t, hosts...)
	a, b := startPair(t, func(c *server.Config) { c.DrainPort = port(sidecars[0]) })
	publish := func(endpoints ...kube.Endpoint) {
		a.setBackends(endpoints...)
		b.setBackends(endpoints...)
	}
	var (
		clients sync.WaitGroup
		served  atomic.Int64
		stop    atomic.Bool
	)
	for _, g := range []*gateway{a, a, a, b, b, b} {
		clients.Go(func() {
			for i := 0; i < 10_000 && !stop.Load(); i++ {
				if got := <-g.ask(question("m")); got.err != nil || got.finish != "stop" {
					t.Errorf("a stream was lost: %+v", got)
					return
				}
				served.Add(1)
			}
		})
	}
	t.Cleanup(clients.Wait)

	random := rand.New(rand.NewPCG(1, 2))
	for i, host := range hosts {
		stub := engine.New(engine.Config{TokenCount: 5, TokenDelay: 2 * time.Millisecond})
		pod := serve(t, listen(t, host+":0"), &http.Server{Handler: stub})
		pod.Host = host
		s := startSidecar(t, sidecars[i], time.Hour)
		publish(starting(pod))
		goal := served.Load() + 10
		eventually(t, "the new pod to serve", func() bool { return served.Load() >= goal })
		if i == len(hosts)-1 {
			stop.Store(true)
			clients.Wait()
		}

		if random.IntN(2) == 0 {
			publish(terminating(pod))
		}
		hook := s.preStop()
		s.sigterm()
		equal(t, "the hook's status", receive(t, "the hook", hook).status, 200)
		stub.Abort()
	}
}
