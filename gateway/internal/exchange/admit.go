package exchange

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/assay-project/assay/gateway/internal/api"
	"github.com/assay-project/assay/gateway/internal/crowd"
)

const (
	// firstAllocation is the most that a body is given before its bytes have come, whatever length it declares.
	firstAllocation = 8 << 10
	// streamCost is charged to an HTTP/2 request while its body arrives. One connection carries many of them, so the
	// limits on connections do not bound their memory.
	streamCost = 32 << 10
)

var (
	errTooLarge = errors.New("body too large")
	errNoRoom   = errors.New("no room for the body")
)

// Admit reads the body, and only then gives the request a place in the queue and calls serve. So a client that is slow
// to send takes no place from others, and is no demand.
func (x *Exchange) Admit(serve func()) {
	f, config := x.front, &x.front.Config
	f.lastArrival.Store(x.Arrived.UnixNano())
	if f.Admitted() >= config.MaxQueue {
		x.refuseFull() // before a body is read for nothing
		return
	}
	defer x.dropBody()
	switch err := x.readBody(); {
	case err == nil && f.takeSlot():
		defer f.slots.Add(-1)
		crowd.Arrived(x.Request)
		if x.Route.Kind == api.Inference {
			x.Fields = api.ReadFields(x.Route, x.Request.Header, x.Body)
		} else {
			x.dropBody() // an engine that expects no body could take it for a second request
		}
		serve()
	case err == nil:
		x.dropBody()
		x.refuseFull()
	case errors.Is(err, errTooLarge):
		x.Fail(api.BodyTooLarge, fmt.Sprintf("The request body exceeds the limit of %d bytes.", config.MaxBodyBytes))
	case errors.Is(err, errNoRoom):
		x.Fail(api.HeldBytesFull,
			fmt.Sprintf("Waiting requests fill the %d bytes that are set aside for bodies. Retry later.", config.MaxHeldBytes))
	case errors.Is(err, os.ErrDeadlineExceeded):
		x.Fail(api.SlowClient, fmt.Sprintf("The request did not arrive in full within %s.", config.ClientTimeout))
	default:
		x.Fail(api.InvalidBody, "Cannot read the request body: "+err.Error())
	}
}

// RefusedSyntax fails a request whose body no engine could read, and reports whether it did.
func (x *Exchange) RefusedSyntax() bool {
	err := api.CheckSyntax(x.Route, x.Request.Header, x.Body)
	if err != nil {
		x.Fail(api.InvalidBody, "The request body is not valid JSON: "+err.Error())
	}
	return err != nil
}

func (x *Exchange) refuseFull() {
	x.Fail(api.QueueFull, fmt.Sprintf("The queue is full at %d requests. Retry later.", x.front.Config.MaxQueue))
}

func (f *Front) takeSlot() bool {
	for {
		taken := f.slots.Load()
		if taken >= int64(f.Config.MaxQueue) {
			return false
		}
		if f.slots.CompareAndSwap(taken, taken+1) {
			return true
		}
	}
}

// readBody reads all of the body before any of the response is written, which makes holding and retrying possible.
func (x *Exchange) readBody() error {
	f, most := x.front, x.front.Config.MaxBodyBytes
	limit := x.Request.ContentLength
	if limit > most {
		return errTooLarge
	}
	if x.Request.ProtoMajor == 2 {
		f.heldBytes.Add(streamCost)
		defer f.heldBytes.Add(-streamCost)
	}
	first := min(limit, firstAllocation)
	if limit < 0 { // of unknown length: one byte more shows that it is too long
		limit, first = most+1, 1<<10
	}
	for int64(len(x.Body)) < limit {
		if len(x.Body) == cap(x.Body) {
			if err := x.growBody(min(limit, max(first, 2*int64(len(x.Body))))); err != nil {
				return err
			}
		}
		n, err := x.Request.Body.Read(x.Body[len(x.Body):cap(x.Body)])
		x.Body = x.Body[:len(x.Body)+n]
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
	}
	if int64(len(x.Body)) > most {
		return errTooLarge
	}
	return nil
}

func (x *Exchange) growBody(size int64) error {
	config := &x.front.Config
	charge := min(size, config.MaxBodyBytes)
	held := x.front.heldBytes.Add(charge - x.reserved)
	x.reserved = charge
	if held > config.MaxHeldBytes {
		x.dropBody() // at once: writing the refusal can wait for a slow client
		return errNoRoom
	}
	x.Body = append(make([]byte, 0, size), x.Body...)
	return nil
}

func (x *Exchange) dropBody() {
	x.front.heldBytes.Add(-x.reserved)
	x.Body, x.reserved = nil, 0
}
