package upstream

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"
)

// streamOn runs one stream, and reports whether its connection was a reused one.
func streamOn(t *testing.T, host *Host) (reused bool) {
	c, err := host.Connect(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer c.Release()
	c.Send(Request{Method: http.MethodGet, Path: "/"})
	if _, err := c.Receive(nil); err != nil { //nolint:bodyclose // released with the connection
		t.Fatal(err)
	}
	if _, err := io.ReadAll(c); err != nil {
		t.Fatal(err)
	}
	return c.Reused()
}

func TestNoRequestIsLostToAnEngineThatClosesJustAfterAStream(t *testing.T) {
	engine := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		conn, _, _ := w.(http.Hijacker).Hijack()
		defer conn.Close()
		_, _ = io.WriteString(conn, "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n")
		time.Sleep(10 * time.Millisecond)
	}))
	defer engine.Close()
	host := NewHost(engine.Listener.Addr().String())
	defer host.Close()
	for range 50 {
		if streamOn(t, host) {
			t.Fatal("a connection was reused")
		}
	}
}

func TestStreamsShareConnectionsOnceTheEngineIsSeenToKeepThem(t *testing.T) {
	engine := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
	}))
	defer engine.Close()
	host := NewHost(engine.Listener.Addr().String())
	defer host.Close()
	for range 300 {
		if streamOn(t, host) {
			return
		}
		time.Sleep(100 * time.Millisecond)
	}
	t.Error("no connection was reused")
}
