package measure_test

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

// startTee returns two ways to an engine. Each timed request at the leader's is paired with one at the follower's.
// The leader's goes to the engine, and both get its response, piece by piece. Other requests just pass through.
func startTee(b *testing.B, engine string) (leader, follower string) {
	address, err := url.Parse(engine)
	NewWithT(b).Expect(err).NotTo(HaveOccurred())
	proxy := httputil.NewSingleHostReverseProxy(address)
	proxy.Transport = &http.Transport{DisableKeepAlives: true}

	type waiting struct {
		response http.ResponseWriter
		served   chan struct{}
	}
	followers := make(chan waiting)
	serve := func(timed http.HandlerFunc) string {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			r.Body = io.NopCloser(bytes.NewReader(body))
			if bytes.Contains(body, []byte("include_usage")) {
				timed(w, r)
			} else {
				proxy.ServeHTTP(w, r)
			}
		}))
		b.Cleanup(server.Close)
		return server.URL
	}
	leader = serve(func(w http.ResponseWriter, r *http.Request) {
		select {
		case other := <-followers:
			defer close(other.served)
			other.response.Header().Set("Content-Type", "text/event-stream")
			proxy.ServeHTTP(both{w, other.response}, r)
		case <-r.Context().Done():
		}
	})
	follower = serve(func(w http.ResponseWriter, _ *http.Request) {
		own := waiting{w, make(chan struct{})}
		select {
		case followers <- own:
			<-own.served
		case <-time.After(time.Minute):
			http.Error(w, "the leader sent no request", http.StatusGatewayTimeout)
		}
	})
	return leader, follower
}

// both writes a body to two clients at once.
type both struct {
	http.ResponseWriter
	other http.ResponseWriter
}

func (b both) Write(piece []byte) (int, error) {
	for _, w := range []http.ResponseWriter{b.ResponseWriter, b.other} {
		if _, err := w.Write(piece); err != nil {
			return 0, err
		}
		if err := http.NewResponseController(w).Flush(); err != nil {
			return 0, err
		}
	}
	return len(piece), nil
}
