package proxy

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/assay-project/assay/gateway/internal/upstream"
)

var errUnterminated = errors.New("the stream ended without [DONE]")

var buffers = sync.Pool{New: func() any { return new([16 << 10]byte) }}

// relay passes the engine's response on. An error means that the client has not had all of it.
func (x *exchange) relay(response *http.Response, body io.Reader) error {
	sse := upstream.IsEventStream(response)
	if x.committed && !sse {
		return x.relayAsEvent(response.StatusCode, body)
	}
	if !sse {
		x.nextBeat = time.Time{}
	}
	if !x.committed {
		header, connection := x.w.Header(), response.Header["Connection"]
		for name, values := range response.Header {
			if !upstream.HopByHop(name, connection) {
				header[name] = values
			}
		}
		if sse { // heartbeats or an error event may add to it
			delete(header, "Content-Length")
		}
		x.commit(response.StatusCode, sse)
		x.unflushed = sse
	}

	err := x.copy(body)
	if !sse || !x.route.terminated || x.clientGone {
		return err
	}
	if x.tail.done() {
		return nil // whatever became of the connection afterwards
	}
	if err == nil {
		return errUnterminated
	}
	return err
}

func (x *exchange) copy(body io.Reader) error {
	buffer := buffers.Get().(*[16 << 10]byte)
	defer buffers.Put(buffer)
	for {
		n, err := body.Read(buffer[:])
		if n > 0 {
			if x.sse {
				x.noteEvents(buffer[:n])
			}
			if err := x.write(buffer[:n]); err != nil {
				return err
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

func (x *exchange) noteEvents(p []byte) {
	if x.tail.length == 0 {
		x.nextBeat = time.Time{}
		x.Metrics.FirstToken.Observe(time.Since(x.arrived).Seconds())
	}
	x.tail.add(p)
}

// tail is the end of the event stream so far.
type tail struct {
	bytes  [32]byte
	length int
}

func (t *tail) add(p []byte) {
	p = p[max(0, len(p)-len(t.bytes)):]
	keep := min(t.length, len(t.bytes)-len(p))
	copy(t.bytes[:], t.bytes[t.length-keep:t.length])
	t.length = keep + copy(t.bytes[keep:], p)
}

// done reports whether the last line is the terminator, and not just a token that reads like it.
func (t *tail) done() bool {
	text := bytes.TrimRight(t.bytes[:t.length], "\r\n")
	line := string(text[bytes.LastIndexByte(text, '\n')+1:])
	return line == "data: [DONE]" || line == "data:[DONE]"
}

// midEvent reports whether an event has been begun and not ended.
func (t *tail) midEvent() bool {
	text := t.bytes[:t.length]
	return t.length > 0 && !bytes.HasSuffix(text, []byte("\n\n")) && !bytes.HasSuffix(text, []byte("\n\r\n"))
}
