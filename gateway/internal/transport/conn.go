package transport

import (
	"context"
	"errors"
	"io"
	"net"
	"sync/atomic"
	"time"

	"github.com/assay-project/assay/gateway/internal/socket"
)

// silenceLimit is how long a connection outlasts a node that has vanished. The keep-alive probes add up to it, but the
// kernel sends none while a request is unacknowledged. The socket's own limit covers that.
const silenceLimit = 25 * time.Second

var dialer = net.Dialer{
	Timeout:         2 * time.Second,
	KeepAliveConfig: net.KeepAliveConfig{Enable: true, Idle: 10 * time.Second, Interval: 5 * time.Second, Count: 3},
}

func dial(ctx context.Context, network, address string) (net.Conn, error) {
	dialed, err := dialer.DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	socket.LimitSilence(dialed.(*net.TCPConn), silenceLimit)
	return &conn{Conn: dialed}, nil
}

// conn notes how a TCP connection ends.
type conn struct {
	net.Conn
	// ended is true once either side has closed it.
	ended atomic.Bool
	// undelivered is true if the server is sure to lack a part of the last request.
	undelivered atomic.Bool
}

func (c *conn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if err == nil {
		return n, nil
	}
	c.ended.Store(true)
	// A FIN acknowledges all that its sender has received. If a part of the request is unacknowledged after one, the
	// server had closed the connection before the request came. A reset proves nothing of the kind.
	if errors.Is(err, io.EOF) && socket.Unacknowledged(c.Conn.(*net.TCPConn)) {
		c.undelivered.Store(true)
	}
	return n, err
}

func (c *conn) Write(p []byte) (n int, err error) {
	err = net.ErrClosed
	if !c.ended.Load() {
		n, err = c.Conn.Write(p)
	}
	if err != nil {
		c.undelivered.Store(true)
	}
	return n, err
}
