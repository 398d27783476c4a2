package server_test

import (
	"bufio"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/assay-project/assay/gateway/internal/server"
)

const healthRequest = "GET /healthz HTTP/1.1\r\nHost: test\r\n\r\n"

func TestARequestMayOutlastTheClientTimeoutAndTheNextIsIntact(t *testing.T) {
	t.Parallel()
	g := startGateway(t, func(c *server.Config) { c.ClientTimeout = time.Second })
	g.setBackends(startEngine(t, func(http.ResponseWriter, *http.Request) { time.Sleep(1500 * time.Millisecond) }))
	conn := g.raw(head(len(plainBody)) + plainBody)
	g.awaitPending(1)
	_, err := io.WriteString(conn, healthRequest)
	must(t, err)
	responses := bufio.NewReader(conn)
	for _, want := range []string{"", "ok\n"} {
		response, err := http.ReadResponse(responses, nil)
		must(t, err)
		body, err := io.ReadAll(response.Body)
		must(t, err)
		must(t, response.Body.Close())
		equal(t, "answer", response.Status+string(body), "200 OK"+want)
	}
}

func TestAShutdownClosesIdleConnections(t *testing.T) {
	t.Parallel()
	g := startGateway(t)
	idle := g.raw(healthRequest)
	equal(t, "status", status(t, idle), http.StatusOK)
	g.sigterm()
	receive(t, "the exit", g.exited)
	must(t, g.err)
	_, err := io.ReadAll(idle)
	must(t, err)
}

func TestRequestsWhoseEndIsInDoubtAreRefused(t *testing.T) {
	t.Parallel()
	g := startGateway(t)
	for _, headers := range []string{
		"Content-Length: 1\r\nContent-Length: 2", "Content-Length : 2", "Content-Length: -1", "Transfer-Encoding: chunked",
	} {
		request := "POST " + chat + " HTTP/1.1\r\nHost: test\r\n" + headers + "\r\n\r\n{}\r\n"
		equal(t, headers, status(t, g.raw(request)), http.StatusBadRequest)
	}
}

func TestAClientThatWritesAllBeforeItReadsGetsItsRefusal(t *testing.T) {
	t.Parallel()
	g := startGateway(t)
	body := strings.Repeat(" ", int(g.config.MaxBodyBytes)+1)
	request := strings.Replace(head(len(body)), "Host:", "Connection: close\r\nHost:", 1) + body
	equal(t, "status", status(t, g.raw(request)), http.StatusRequestEntityTooLarge)
}
