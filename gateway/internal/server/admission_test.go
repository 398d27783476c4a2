package server_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/assay-project/assay/gateway/internal/demand"
	"github.com/assay-project/assay/gateway/internal/server"
)

// raw sends text as it is, and leaves the connection open.
func (g *gateway) raw(text string) net.Conn {
	conn, err := net.Dial("tcp", g.config.Clients.Addr().String())
	must(g.t, err)
	g.t.Cleanup(func() { _ = conn.Close() })
	must(g.t, conn.SetDeadline(time.Now().Add(waitLimit)))
	_, err = io.WriteString(conn, text)
	must(g.t, err)
	return conn
}

func head(length int) string {
	return fmt.Sprintf("POST %s HTTP/1.1\r\nHost: test\r\nContent-Length: %d\r\n\r\n", chat, length)
}

func status(t *testing.T, conn net.Conn) int {
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	must(t, err)
	defer response.Body.Close()
	return response.StatusCode
}

func TestAFullQueueRefusesUntilASlotIsFree(t *testing.T) {
	t.Parallel()
	g := startGateway(t, func(c *server.Config) { c.MaxQueue = 2 })
	ctx, cancel := context.WithCancel(t.Context())
	g.begin(ctx, plainBody)
	g.begin(t.Context(), streamBody)
	g.awaitPending(2)
	g.post(streamBody).isError(t, 429, "queue_full")
	g.awaitMetric(`rejections_total{reason="queue_full"}`, 1)
	g.awaitMetric("pending", 2)
	cancel()
	g.awaitMetric(`requests_total{code="499"}`, 1)
	g.begin(t.Context(), plainBody)
	g.awaitPending(2)
}

func TestKeysGuardInferenceAndRotateWithoutRestart(t *testing.T) {
	t.Parallel()
	file := filepath.Join(t.TempDir(), "key")
	must(t, os.WriteFile(file, []byte("old\n"), 0o600))
	g := startGateway(t, func(c *server.Config) { c.KeyFile = file })
	with := func(key string) reply {
		request := g.request(t.Context(), "POST", chat, plainBody)
		request.Header.Set("Authorization", "Bearer "+key)
		return do(request)
	}
	for _, r := range []reply{g.post(plainBody), with("wrong"), g.get("/v1/models")} {
		r.isError(t, 401, "unauthorized")
		equal(t, "has a challenge", strings.HasPrefix(r.header.Get("WWW-Authenticate"), "Bearer"), true)
	}
	g.awaitMetric(`rejections_total{reason="unauthorized"}`, 3)
	equal(t, "total", g.total(), demand.Total{})

	g.setBackends(startEngine(t, func(w http.ResponseWriter, r *http.Request) {
		equal(t, "key seen by the engine", r.Header.Get("Authorization"), "")
	}))
	equal(t, "old key", with("old").status, 200)
	must(t, os.WriteFile(file, []byte("new\n"), 0o600))
	eventually(t, "the new key to work", func() bool { return with("new").status == 200 })
	equal(t, "old key", with("old").status, 401)
}

func TestOversizedRequestsAreRefusedAndWakeNothing(t *testing.T) {
	t.Parallel()
	g := startGateway(t, func(c *server.Config) { c.MaxBodyBytes = 1000 })
	equal(t, "a declared length, before its body", status(t, g.raw(head(1<<30))), 413)
	chunked := g.request(t.Context(), "POST", chat, strings.Repeat(" ", 999)+"{}")
	chunked.ContentLength = -1
	do(chunked).isError(t, 413, "body_too_large")
	equal(t, "a long header", status(t, g.raw("GET / HTTP/1.1\r\nX: "+strings.Repeat("x", 21<<10)+"\r\n\r\n")), 431)
	equal(t, "total", g.total(), demand.Total{})

	exact := g.request(t.Context(), "POST", chat, strings.Repeat(" ", 998)+"{}")
	exact.ContentLength = -1
	g.setBackends(startEngine(t, func(http.ResponseWriter, *http.Request) {}))
	equal(t, "a body at the limit", do(exact).status, 200)
}

func TestHeldBytesAreBoundedAndGivenBack(t *testing.T) {
	t.Parallel()
	g := startGateway(t, func(c *server.Config) { c.MaxHeldBytes = 2500 })
	body := strings.Repeat(" ", 998) + "{}"
	first, second := g.begin(t.Context(), body), g.begin(t.Context(), body)
	g.awaitPending(2)
	g.post(body).isError(t, 429, "held_bytes")
	g.setBackends(startEngine(t, func(http.ResponseWriter, *http.Request) {}))
	for _, r := range []reply{receive(t, "the first", first), receive(t, "the second", second), g.post(body + body)} {
		equal(t, "status", r.status, 200)
	}
}

func TestSlowClientsLoseTheirSlots(t *testing.T) {
	t.Parallel()
	g := startGateway(t, func(c *server.Config) { c.ClientTimeout = time.Second })
	silent := g.raw("POST " + chat)
	equal(t, "half a body", status(t, g.raw(head(10)+"{")), 408)
	if _, err := io.ReadAll(silent); err != nil {
		t.Errorf("half a head: want the connection closed, got %v", err)
	}
	equal(t, "total", g.total(), demand.Total{})

	cancelled := make(chan struct{})
	g.setBackends(startEngine(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		for i := 0; i < 4096 && r.Context().Err() == nil; i++ {
			send(w, strings.Repeat(tokenEvent, 1000))
		}
		<-r.Context().Done()
		close(cancelled)
	}))
	g.raw(head(len(streamBody)) + streamBody) // and never reads
	receive(t, "the engine to be relieved of a client that does not read", cancelled)
	g.awaitPending(0)
}

func TestTheClientTimeoutDoesNotBoundAWait(t *testing.T) {
	t.Parallel()
	g := startGateway(t, func(c *server.Config) { c.ClientTimeout, c.HeartbeatInterval = time.Second, waitLimit })
	stream, plain := g.begin(t.Context(), streamBody), g.begin(t.Context(), plainBody)
	g.awaitPending(2)
	stays(t, "the end of a held request", 1500*time.Millisecond, plain)
	g.setBackends(startEngine(t, func(w http.ResponseWriter, _ *http.Request) { send(w, lastEvent) }))
	receive(t, "the stream", stream).isWholeStream(t)
	equal(t, "status", receive(t, "the answer", plain).status, 200)
}
