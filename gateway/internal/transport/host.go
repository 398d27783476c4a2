// Package transport sends requests to the next hop, which is an engine or a gateway. To net/http's client it adds
// one thing: it says whether a request that failed can have been run.
package transport

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"sync/atomic"
	"time"
)

var (
	// ErrNotRun marks a failure after which the server cannot have run the request, so that it is safe to send again.
	ErrNotRun = errors.New("the request was not received")
	// ErrStale is the ErrNotRun of a connection that the server closed while it was idle, as a healthy one may.
	ErrStale = fmt.Errorf("%w, since its connection had been closed", ErrNotRun)
)

const (
	// IdleTimeout is how long a connection is kept for reuse. vLLM closes its end after 5 s.
	IdleTimeout = 2 * time.Second
	// maxHeadBytes bounds the head of a response.
	maxHeadBytes = 256 << 10
)

// Request is what goes to the next hop.
type Request struct {
	Method, Path, Query string
	// Header must have been through [DropHopByHop].
	Header http.Header
	Body   []byte
	// MayStream says that the answer may be an event stream.
	MayStream bool
	// OnWritten, if set, is called once the request has been written. It may be called on another goroutine.
	OnWritten func()
}

// Host is one server's address, and the idle connections to it.
type Host struct {
	address string
	shared  *http.Transport
	// keepsStreams is true once the server has been seen to leave a connection open after a stream.
	// watching is true while one such connection is watched for that.
	keepsStreams, watching atomic.Bool
}

// NewHost dials nothing yet.
func NewHost(address string) *Host { return &Host{address: address, shared: newTransport()} }

func newTransport() *http.Transport {
	return &http.Transport{
		DialContext:            dial,
		IdleConnTimeout:        IdleTimeout,
		MaxIdleConnsPerHost:    1 << 10,
		MaxResponseHeaderBytes: maxHeadBytes,
		ReadBufferSize:         16 << 10,
		DisableCompression:     true, // an answer must be uncompressed to share a stream with heartbeats
	}
}

// Close drops the idle connections.
func (h *Host) Close() { h.shared.CloseIdleConnections() }

// Send returns the head of the response. The caller must close its body.
// The end of ctx closes the connection, which is how an engine learns of a cancellation.
func (h *Host) Send(ctx context.Context, r Request) (*http.Response, error) {
	var a attempt
	request := h.requestOf(a.trace(ctx, r), r, &a.body)

	isolated := r.MayStream && !h.keepsStreams.Load()
	transport := h.shared
	if isolated {
		transport = newTransport()
	}
	response, err := transport.RoundTrip(request)
	if err == nil {
		if isolated {
			response.Body = &isolatedBody{ReadCloser: response.Body, host: h, transport: transport, conn: a.conn,
				isStream: IsEventStream(response)}
		}
		return response, nil
	}

	if a.reused && ctx.Err() == nil {
		h.keepsStreams.Store(false)
	}
	switch {
	case a.written.Load() && !a.conn.undelivered.Load():
		return nil, err
	case a.reused:
		return nil, fmt.Errorf("%w: %w", ErrStale, err)
	}
	return nil, fmt.Errorf("%w: %w", ErrNotRun, err)
}

// requestOf sets no GetBody, so net/http never sends a request with a body twice.
func (h *Host) requestOf(ctx context.Context, r Request, body *bytes.Reader) *http.Request {
	request := http.Request{
		Method: r.Method,
		URL:    &url.URL{Scheme: "http", Host: h.address, Path: r.Path, RawQuery: r.Query},
		Header: r.Header,
	}
	if len(r.Body) > 0 {
		body.Reset(r.Body)
		request.Body, request.ContentLength = io.NopCloser(body), int64(len(r.Body))
	}
	return request.WithContext(ctx)
}

// attempt is how far one request has come.
type attempt struct {
	body    bytes.Reader
	conn    *conn
	reused  bool
	written atomic.Bool
}

func (a *attempt) trace(ctx context.Context, r Request) context.Context {
	onWritten := r.OnWritten
	return httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GotConn: func(got httptrace.GotConnInfo) { a.conn, a.reused = got.Conn.(*conn), got.Reused },
		WroteRequest: func(wrote httptrace.WroteRequestInfo) {
			a.written.Store(wrote.Err == nil)
			a.body.Reset(nil) // a long response would otherwise keep the body in memory
			if onWritten != nil {
				onWritten()
			}
		},
	})
}

// Get fetches a small document, of which it returns the first MiB.
func (h *Host) Get(ctx context.Context, target string, header http.Header) (status int, body []byte, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+h.address+target, nil)
	if err != nil {
		return 0, nil, err
	}
	if header != nil {
		request.Header = header
	}
	response, err := h.shared.RoundTrip(request)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	body, err = io.ReadAll(io.LimitReader(response.Body, 1<<20))
	return response.StatusCode, body, err
}
