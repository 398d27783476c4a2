package upstream

import (
	"errors"
	"os"
	"time"
)

// trialPeriod is how long a connection must outlive its stream to show that the engine keeps such connections.
const trialPeriod = time.Second

// habit is what an engine does with a connection after a stream.
//
// llama-server closes it without having said so. A request sent into that moment is lost, and cannot be told from one
// that was run. So such connections are reused only once one of them has been seen to stay open.
type habit int

const (
	untried habit = iota
	keeps
	closes
)

// startTrial watches a connection that has just carried a stream, and then closes it. The caller holds the lock.
func (h *Host) startTrial(c *Conn) {
	h.trial = c
	go func() {
		defer c.close()
		_ = c.socket.SetReadDeadline(time.Now().Add(trialPeriod)) // fails only on a closed socket, as the read then does
		_, err := c.socket.Read(make([]byte, 1))
		h.mu.Lock()
		defer h.mu.Unlock()
		h.trial, h.afterStream = nil, closes
		if errors.Is(err, os.ErrDeadlineExceeded) {
			h.afterStream = keeps
		}
	}()
}

// retrial forgets the verdict, after a reused connection has failed.
func (h *Host) retrial() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.afterStream = untried
}
