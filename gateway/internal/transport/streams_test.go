package transport

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httptrace"
	"testing"
	"time"
)

// streamOn runs one stream, and reports whether its connection was a reused one.
func streamOn(t *testing.T, host *Host) (reused bool) {
	ctx := httptrace.WithClientTrace(t.Context(), &httptrace.ClientTrace{
		GotConn: func(got httptrace.GotConnInfo) { reused = got.Reused },
	})
	response, err := host.Send(ctx, Request{Method: http.MethodGet, Path: "/", Header: http.Header{}, MayStream: true})
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if _, err := io.ReadAll(response.Body); err != nil {
		t.Fatal(err)
	}
	return reused
}

func TestNoRequestIsLostToAnEngineThatClosesJustAfterAStream(t *testing.T) {
	engine := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		conn, _, _ := w.(http.Hijacker).Hijack()
		defer conn.Close()
		_, _ = io.WriteString(conn,
			"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n")
		time.Sleep(10 * time.Millisecond)
	}))
	defer engine.Close()
	host := NewHost(engine.Listener.Addr().String())
	defer host.Close()
	for end := time.Now().Add(2 * watchPeriod); time.Now().Before(end); time.Sleep(time.Millisecond) {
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
