package transport

import (
	"io"
	"net/http"
	"strings"
	"time"
)

// watchPeriod is how long a connection must outlive its stream to show that the server keeps such connections.
const watchPeriod = time.Second

// IsEventStream reports whether a response is a successful stream of server-sent events.
func IsEventStream(response *http.Response) bool {
	return response.StatusCode == http.StatusOK &&
		strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream")
}

// isolatedBody is the body of a response whose connection no other request can get.
//
// llama-server closes a connection after a stream, without having said so. A request that is sent into that moment is
// lost, and cannot be told from one that was run. So each stream has a connection of its own, until one of those has
// been seen to stay open.
type isolatedBody struct {
	io.ReadCloser
	host      *Host
	transport *http.Transport
	conn      *conn
	isStream  bool
}

func (b *isolatedBody) Close() error {
	err := b.ReadCloser.Close()
	if !b.isStream || !b.host.watching.CompareAndSwap(false, true) {
		b.transport.CloseIdleConnections()
		return err
	}
	time.AfterFunc(watchPeriod, func() {
		b.host.keepsStreams.Store(!b.conn.ended.Load())
		b.host.watching.Store(false)
		b.transport.CloseIdleConnections()
	})
	return err
}
