package server_test

import (
	"errors"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/assay-project/assay/gateway/internal/server"
	"github.com/assay-project/assay/stub/engine"
)

func TestClientsThatSendOneByteTakeNoSlot(t *testing.T) {
	t.Parallel()
	g := startGateway(t)
	g.setBackends(startStub(t, engine.Config{}))
	for range g.config.MaxQueue + 10 {
		g.raw(head(1<<20) + "{")
	}
	g.post(streamBody).isWholeStream(t)
}

func TestTheOldestUnfinishedRequestsMakeRoom(t *testing.T) {
	t.Parallel()
	g, e := startGateway(t, func(c *server.Config) { c.MaxQueue = 4 }), startSlowEngine(t)
	g.setBackends(e.Endpoint)
	running := g.runStream(e)

	const kept, beyond = 4 + 256, 40
	// A request's age counts from when the gateway reads it. Only "100 Continue" shows that it has.
	oldest := g.raw("POST " + chat + " HTTP/1.1\r\nHost: test\r\nContent-Length: 10\r\nExpect: 100-continue\r\n\r\n")
	if got := status(t, oldest); got != http.StatusContinue {
		t.Fatalf("the oldest request got status %d, want 100", got)
	}
	for range kept + beyond - 1 {
		g.raw("POST " + chat + " HTTP/1.1\r\n" + strings.Repeat("A: b\r\n", 100))
	}
	// A closed connection gives an end or a reset. One that was kept gives the deadline's error.
	if _, err := io.ReadAll(oldest); errors.Is(err, os.ErrDeadlineExceeded) {
		t.Error("the oldest connection was kept")
	}
	if strings.Contains(g.get("/metrics").body, "connections_closed_total 0\n") {
		t.Error("no closed connection was counted")
	}
	another := g.runStream(e)
	close(e.finish)
	receive(t, "the stream from before the crowd", running).isWholeStream(t)
	receive(t, "the stream from within it", another).isWholeStream(t)
}
