package exchange

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"sync"

	"github.com/assay-project/assay/gateway/internal/api"
	"github.com/assay-project/assay/gateway/internal/transport"
)

const (
	// maxEventBytes bounds one event, which is passed on only when it is whole.
	maxEventBytes = 32 << 20
	// maxErrorBytes is how much of an error is put into an event.
	maxErrorBytes = 64 << 10
)

var errUnterminated = errors.New("the stream ended without its last event")

type buffer = [16 << 10]byte

var buffers = sync.Pool{New: func() any { return new(buffer) }}

// Relay passes the answer on to the client. An error means that the client has not had all of it.
func (r *Reply) Relay() error {
	x, sse := r.x, transport.IsEventStream(r.response)
	x.dropBody()
	if !sse {
		x.stopHeartbeats()
	}
	if x.committed && !sse {
		return r.relayAsError()
	}
	if !x.committed {
		r.relayHead(sse)
	}

	space := buffers.Get().(*buffer)
	defer buffers.Put(space)
	if sse {
		return r.relayEvents(space[:])
	}
	return r.relayBody(space[:])
}

func (r *Reply) relayHead(sse bool) {
	x, header := r.x, r.x.w.Header()
	transport.DropHopByHop(r.response.Header)
	for name, values := range r.response.Header {
		if !x.overruled(name) {
			header[name] = values
		}
	}
	if sse { // events may be added or taken away
		delete(header, "Content-Length")
	}
	x.commit(r.Status, sse)
	if sse {
		x.write(nil) // so that the head goes out before the first read
	}
}

func (r *Reply) relayBody(space []byte) error {
	for {
		n, err := r.Read(space)
		if n > 0 {
			r.noteContent()
			r.x.write(space[:n])
		}
		if meter := r.attempt.Meter; meter != nil {
			meter.ReadBody(space[:n])
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

func (r *Reply) relayEvents(space []byte) error {
	x, protocol, meter := r.x, r.x.Route.Protocol, r.attempt.Meter
	send := func(event api.Event) { x.write(event) }
	events := bufio.NewScanner(r)
	events.Buffer(space, maxEventBytes)
	events.Split(api.SplitEvents())

	ending := api.Continues
	for events.Scan() {
		event := api.Event(events.Bytes())
		ending = cmp.Or(ending, protocol.EndingOf(event))
		isBroken := !event.IsWhole() && ending == api.Continues && (protocol != api.Plain || events.Err() != nil)
		if isBroken { // a client would fail on it, and miss the error that follows
			break
		}
		if !r.hadContent && protocol.HasContent(event) {
			r.noteContent()
			if r.attempt.OnFirstContent != nil {
				r.attempt.OnFirstContent()
			}
		}
		if meter == nil {
			send(event)
		} else {
			meter.ReadEvent(event, send)
		}
	}
	if meter != nil {
		meter.Release(send)
	}

	// A hop that has reported a failure may cut its connection too, and the client's is then cut alike.
	if x.cut = ending == api.Fails && events.Err() != nil; x.cut {
		x.flush()
	}
	switch {
	case ending != api.Continues: // whatever became of the connection afterwards
		return nil
	case protocol == api.Plain:
		return events.Err()
	}
	return cmp.Or(events.Err(), errUnterminated)
}

// relayAsError reports an answer that is no stream to a client that heartbeats have promised one.
func (r *Reply) relayAsError() error {
	body, err := io.ReadAll(io.LimitReader(r, maxErrorBytes))
	if err == nil {
		r.x.fail(api.ErrorOf(r.Status, body))
	}
	return err
}
