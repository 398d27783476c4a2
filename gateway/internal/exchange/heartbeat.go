package exchange

import (
	"net/http"
	"time"
)

// heartbeats keep proxies and clients from hanging up on a stream that has had no content yet.
type heartbeats struct {
	timer    *time.Timer
	interval time.Duration
	remark   func() string
}

// StartHeartbeats has comments sent at each interval until the first content, if the client expects a stream.
// Each heartbeat also has the remark of the moment, unless that is empty.
func (x *Exchange) StartHeartbeats(interval time.Duration, remark func() string) {
	if !x.Fields.Stream {
		return
	}
	timer := time.AfterFunc(time.Until(x.Arrived.Add(interval)), func() {
		x.mu.Lock()
		defer x.mu.Unlock()
		x.Beat()
	})
	x.heartbeats = &heartbeats{timer: timer, interval: interval, remark: remark}
}

// Beat sends a heartbeat now, if heartbeats have been started. The first one commits the response to the status 200.
func (x *Exchange) Beat() {
	h := x.heartbeats
	if h == nil {
		return
	}
	if !x.committed {
		x.w.Header().Set("Content-Type", "text/event-stream")
		x.commit(http.StatusOK, true)
	}
	comment := ": heartbeat\n"
	if remark := h.remark(); remark != "" {
		comment += ": " + remark + "\n"
	}
	x.write([]byte(comment + "\n"))
	x.flush()
	h.timer.Reset(h.interval)
}

// Await calls a function that blocks, and lets heartbeats go out meanwhile. The function must not use the exchange.
func (x *Exchange) Await(blocking func()) {
	x.mu.Unlock()
	defer x.mu.Lock()
	blocking()
}

func (x *Exchange) stopHeartbeats() {
	if x.heartbeats != nil {
		x.heartbeats.timer.Stop()
		x.heartbeats = nil
	}
}
