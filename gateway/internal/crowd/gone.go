package crowd

import (
	"context"
	"time"

	"github.com/assay-project/assay/gateway/internal/socket"
)

const sweepPeriod = 500 * time.Millisecond

// CloseAbandoned ends the requests of clients that have left unnoticed, until ctx ends.
//
// net/http notices at once when a client leaves, but it stops looking at the first byte that follows a request. Old
// clients send a CRLF there. Their requests would stay as demand, and keep an engine working.
func (l *Listener) CloseAbandoned(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(sweepPeriod):
		}
		for _, c := range l.beingServed() {
			if socket.HungUp(c.TCPConn) {
				_ = c.drop() // its own goroutine may have closed it already
			}
		}
	}
}

func (l *Listener) beingServed() []*conn {
	l.mu.Lock()
	defer l.mu.Unlock()
	conns := make([]*conn, 0, l.served.Len())
	for place := l.served.Front(); place != nil; place = place.Next() {
		conns = append(conns, place.Value.(*conn))
	}
	return conns
}
