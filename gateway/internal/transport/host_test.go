package transport

import (
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

func TestConnectionsAreReusedAndDroppedBeforeVLLMWould(t *testing.T) {
	if IdleTimeout >= 5*time.Second {
		t.Errorf("IdleTimeout is %s, and vLLM closes idle connections after 5 s", IdleTimeout)
	}
	var opened atomic.Int32
	closed := make(chan struct{}, 10)
	engine := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusEarlyHints)
		_, _ = w.Write([]byte("ok"))
	}))
	engine.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		switch state {
		case http.StateNew:
			opened.Add(1)
		case http.StateClosed:
			closed <- struct{}{}
		}
	}
	engine.Start()
	defer engine.Close()
	host := NewHost(engine.Listener.Addr().String())
	defer host.Close()

	const requests = 10
	for range requests {
		if status, body, err := host.Get(t.Context(), "/", nil); status != 200 || string(body) != "ok" || err != nil {
			t.Fatalf("got %d, %q, %v", status, body, err)
		}
	}
	if opened.Load() > requests/2 {
		t.Errorf("%d requests opened %d connections", requests, opened.Load())
	}
	select {
	case <-closed:
	case <-time.After(30 * time.Second):
		t.Error("the idle connection was never closed")
	}
}

func TestAnEndlessResponseHeadIsRefused(t *testing.T) {
	engine := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("X", strings.Repeat("x", 2*maxHeadBytes))
	}))
	defer engine.Close()
	host := NewHost(engine.Listener.Addr().String())
	defer host.Close()
	if _, _, err := host.Get(t.Context(), "/", nil); err == nil {
		t.Error("got no error")
	}
}

func TestARequestIsSafeToRepeatOnlyIfTheServerCannotHaveIt(t *testing.T) {
	engine := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		panic(http.ErrAbortHandler)
	}))
	host := NewHost(engine.Listener.Addr().String())
	defer host.Close()
	send := func() error {
		response, err := host.Send(t.Context(), Request{
			Method: http.MethodPost, Path: "/", Header: http.Header{}, Body: []byte("{}"),
		})
		if err == nil {
			_ = response.Body.Close()
		}
		return err
	}
	if err := send(); err == nil || errors.Is(err, ErrNotRun) {
		t.Errorf("a request that was read: got %v", err)
	}
	engine.Close()
	if err := send(); !errors.Is(err, ErrNotRun) || errors.Is(err, ErrStale) {
		t.Errorf("a connection that was refused: got %v", err)
	}
}
