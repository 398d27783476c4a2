package kube

import (
	"errors"
	"io"
	"net"
	"sync/atomic"
	"time"
)

// asConn turns a port-forward's streams into a connection, whose reads end in ErrDropped if the tunnel drops under it.
func asConn(data io.ReadWriteCloser, failures io.Reader, tunnelClosed <-chan bool, closeTunnel func() error) net.Conn {
	near, far := net.Pipe()
	conn := &tunnelConn{Conn: near}
	var hungUp atomic.Bool
	go func() {
		_, _ = io.Copy(data, far)
		hungUp.Store(true)
		data.Close()
		_ = closeTunnel()
	}()
	explained := make(chan bool, 1)
	go func() {
		n, _ := io.Copy(io.Discard, failures)
		explained <- n > 0
	}()
	go func() {
		defer far.Close()
		_, _ = io.Copy(far, data)
		// When the pod ends a connection, the node keeps the tunnel open, or says why it does not.
		select {
		case <-tunnelClosed:
			if !hungUp.Load() && !<-explained {
				conn.dropped.Store(true)
			}
		case <-time.After(100 * time.Millisecond):
		}
	}()
	return conn
}

// ErrDropped ends a request whose port-forward broke between here and the node. That says nothing of the cluster's
// serving, so the work may be done again.
var ErrDropped = errors.New("the port-forward dropped")

// tunnelConn tells a drop from the peer's own end of the connection.
type tunnelConn struct {
	net.Conn
	dropped atomic.Bool
}

func (c *tunnelConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if err != nil && c.dropped.Load() {
		err = ErrDropped
	}
	return n, err
}
