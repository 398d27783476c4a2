package server_test

import (
	"bufio"
	"io"
	"maps"
	"net/http"
	"testing"
	"time"

	"github.com/assay-project/assay/gateway/internal/demand"
	"github.com/assay-project/assay/gateway/internal/kube"
	"github.com/assay-project/assay/gateway/internal/server"
)

var (
	replicaA = kube.Endpoint{Name: "a", Host: "127.0.0.1", Serving: true}
	replicaB = kube.Endpoint{Name: "b", Host: "127.0.0.2", Serving: true}
)

// startPair runs two replicas which, like pods, have the same peer port on different addresses.
func startPair(t *testing.T, settings ...setting) (a, b *gateway) {
	peers := listenOnOnePort(t, replicaA.Host, replicaB.Host)
	a = startGateway(t, append(settings, func(c *server.Config) { c.PodName, c.Peers = "a", peers[0] })...)
	b = startGateway(t, append(settings, func(c *server.Config) { c.PodName, c.Peers = "b", peers[1] })...)
	a.setReplicas(replicaA, replicaB)
	b.setReplicas(replicaA, replicaB)
	return a, b
}

func TestEveryReplicaReportsTheTotalDemand(t *testing.T) {
	t.Parallel()
	a, b := startPair(t)
	for _, g := range []*gateway{a, a, b} {
		g.begin(t.Context(), plainBody)
	}
	for _, g := range []*gateway{a, b} {
		g.awaitPending(3)
		g.awaitMetric("demand", 3)
	}
	b.awaitMetric("pending", 1)
}

func TestTheShareOfAFrozenReplicaExpires(t *testing.T) {
	t.Parallel()
	peers := listenOnOnePort(t, replicaA.Host, replicaB.Host)
	g := startGateway(t, func(c *server.Config) { c.Peers = peers[0] })
	frozen := peers[1]
	g.setReplicas(replicaB)
	conn, err := frozen.Accept()
	must(t, err)
	defer conn.Close()
	_, err = http.ReadRequest(bufio.NewReader(conn))
	must(t, err)
	_, err = io.WriteString(conn, "HTTP/1.1 200 OK\r\n\r\n"+`{"pending":7,"active":true}`+"\n")
	must(t, err)
	g.awaitPending(7)
	g.awaitMetric("demand", 0)
}

func TestOneReplicaRanksPodsByTheLoadOfAll(t *testing.T) {
	t.Parallel()
	a, b := startPair(t)
	busy, idle := startSlowEngine(t), startSlowEngine(t)
	b.setBackends(busy.Endpoint)
	b.runStream(busy)
	b.runStream(busy)
	costs := func(g *gateway) map[string]int {
		g.cluster.mu.Lock()
		defer g.cluster.mu.Unlock()
		return maps.Clone(g.cluster.costs)
	}
	a.setBackends(busy.Endpoint, idle.Endpoint)
	b.setBackends(busy.Endpoint, idle.Endpoint)
	eventually(t, "the busy pod to cost more", func() bool { return costs(a)[busy.Name] > costs(a)[idle.Name] })
	equal(t, "costs written by the second replica", len(costs(b)), 0)
	close(busy.finish)
	eventually(t, "the cost to fall", func() bool { return costs(a)[busy.Name] == 0 })
}

func TestARestartFinishesStreamsAndRefusesNoRequest(t *testing.T) {
	t.Parallel()
	old, next := startPair(t)
	e := startSlowEngine(t)
	old.setBackends(e.Endpoint)
	before := old.runStream(e)

	old.setReplicas(terminating(replicaA), starting(replicaB))
	old.sigterm()
	eventually(t, "readiness to fail", func() bool { return old.get("/readyz").status == 503 })
	after := old.runStream(e)
	response, err := http.ReadResponse(bufio.NewReader(old.raw("GET /healthz HTTP/1.1\r\nHost: test\r\n\r\n")), nil)
	must(t, err)
	must(t, response.Body.Close())
	equal(t, "a keep-alive client is sent away", response.Close, true)

	old.setReplicas(terminating(replicaA), replicaB)
	next.awaitPending(2)
	stays(t, "the exit", 300*time.Millisecond, old.exited)
	close(e.finish)
	receive(t, "the earlier stream", before).isWholeStream(t)
	receive(t, "the later stream", after).isWholeStream(t)
	receive(t, "the exit", old.exited)
	must(t, old.err)
}

func TestTheOnlyReplicaWaitsForASuccessorAndHandsItsWakeOn(t *testing.T) {
	t.Parallel()
	old, next := startPair(t, rejectCold)
	old.post(plainBody).isError(t, 503, "cold_start")
	old.setReplicas(terminating(replicaA), starting(replicaB))
	old.sigterm()
	stays(t, "the exit", 2*time.Second, old.exited)
	old.setReplicas(terminating(replicaA), replicaB)
	receive(t, "the exit", old.exited)
	time.Sleep(demand.ShareLifetime + 200*time.Millisecond)
	equal(t, "the successor's total", next.total(), demand.Total{Demand: 1})
}
