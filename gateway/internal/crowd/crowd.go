// Package crowd bounds the connections that the gateway keeps for clients which have not given it a whole request.
//
// Refusing new connections would let those clients lock all others out. So at a limit, the connection that has
// waited longest is closed instead: a client that sends its request promptly is never the oldest.
package crowd

import (
	"container/list"
	"context"
	"crypto/tls"
	"io"
	"math"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"
)

// lingerTime is how long a client that is still sending is given to read its response.
const lingerTime = 500 * time.Millisecond

// Limits are how many connections of each kind are kept.
type Limits struct {
	// Quiet connections are new or idle, and have sent nothing of their next request.
	Quiet int
	// Unfinished ones have sent a part of it, which the gateway holds in memory.
	Unfinished int
}

// Listener is a TCP listener within Limits. Its server must have the hooks [Context] and [OnState].
type Listener struct {
	net.Listener
	onClosed func()

	mu                        sync.Mutex // guards the lines, and each connection's place in them
	quiet, unfinished, served line
}

// line holds connections in the order in which they joined it.
type line struct {
	list.List
	limit int
}

// Limit wraps a listener. onClosed is told of each connection that is closed to make room.
func Limit(inner net.Listener, limits Limits, onClosed func()) *Listener {
	return &Listener{
		Listener: inner, onClosed: onClosed,
		quiet: line{limit: limits.Quiet}, unfinished: line{limit: limits.Unfinished}, served: line{limit: math.MaxInt},
	}
}

// Accept returns a connection that counts as quiet.
func (l *Listener) Accept() (net.Conn, error) {
	accepted, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	c := &conn{TCPConn: accepted.(*net.TCPConn), listener: l}
	c.ctx, c.cancel = context.WithCancel(context.WithValue(context.Background(), connKey{}, c))
	c.moveTo(&l.quiet)
	return c, nil
}

type connKey struct{}

// Context returns the context for a connection's requests. It ends when the connection is closed.
func Context(_ context.Context, c net.Conn) context.Context { return unwrap(c).ctx }

// OnState notes the end of a connection's last response.
func OnState(c net.Conn, state http.ConnState) {
	if state == http.StateIdle {
		idle := unwrap(c)
		idle.moveTo(&idle.listener.quiet)
	}
}

func unwrap(c net.Conn) *conn {
	if encrypted, ok := c.(*tls.Conn); ok {
		c = encrypted.NetConn()
	}
	return c.(*conn)
}

// Arrived says that all of a request has been read. Its connection is then safe until the response has ended.
func Arrived(request *http.Request) {
	if c, watched := request.Context().Value(connKey{}).(*conn); watched {
		c.moveTo(&c.listener.served)
	}
}

type conn struct {
	*net.TCPConn
	listener *Listener
	ctx      context.Context
	cancel   context.CancelFunc
	// isQuiet spares each read the lock.
	isQuiet atomic.Bool

	line  *line // nil once it is closed
	place *list.Element
}

func (c *conn) Read(p []byte) (int, error) {
	n, err := c.TCPConn.Read(p)
	if n > 0 && c.isQuiet.Load() {
		c.moveTo(&c.listener.unfinished)
	}
	return n, err
}

// Close gives a client that is still sending a moment to read its refusal. Closing with input unread resets the
// connection, and the client may then lose the response.
func (c *conn) Close() error {
	c.listener.mu.Lock()
	isSending := c.line == &c.listener.unfinished
	c.listener.mu.Unlock()
	if !isSending {
		return c.drop()
	}
	// None of these fails unless the connection has ended.
	_ = c.CloseWrite()
	_ = c.SetReadDeadline(time.Now().Add(lingerTime))
	go func() {
		_, _ = io.Copy(io.Discard, c.TCPConn)
		_ = c.drop()
	}()
	return nil
}

// drop closes the connection at once.
func (c *conn) drop() error {
	c.cancel()
	c.moveTo(nil)
	return c.TCPConn.Close()
}

// moveTo puts the connection at the end of a line, or in none, and closes the oldest of a line that is then too long.
func (c *conn) moveTo(to *line) {
	l := c.listener
	l.mu.Lock()
	c.leave()
	var oldest *conn
	if to != nil && c.ctx.Err() == nil {
		c.line, c.place = to, to.PushBack(c)
		c.isQuiet.Store(to == &l.quiet)
		if to.Len() > to.limit {
			oldest = to.Front().Value.(*conn)
			oldest.leave()
		}
	}
	l.mu.Unlock()

	if oldest != nil {
		_ = oldest.drop() // its own goroutine may have closed it already
		l.onClosed()
	}
}

// leave needs the listener's lock held.
func (c *conn) leave() {
	if c.line != nil {
		c.line.Remove(c.place)
		c.line, c.place = nil, nil
		c.isQuiet.Store(false)
	}
}
