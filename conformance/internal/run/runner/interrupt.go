package runner

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// After an interruption, a signed report is on disk within 10 s, whatever the cluster does. These are the shares of
// that time. The rest is for hashing the evidence.
const (
	// stopGrace is for the checks, or for the target that is opening, to notice the interruption.
	stopGrace = 2 * time.Second
	// lastLook is for the requests that collect the last evidence, and lastLogs for the logs to end after those.
	lastLook = 3 * time.Second
	lastLogs = time.Second
)

var errGaveUp = errors.New("it did not end in time")

// after returns a context that ends a delay after ctx does.
func after(ctx context.Context, delay time.Duration) context.Context {
	later, cancel := context.WithCancel(context.WithoutCancel(ctx))
	context.AfterFunc(ctx, func() { time.AfterFunc(delay, cancel) })
	return later
}

// await runs work, and returns its result, or errGaveUp once giveUp is closed. The work then goes on, and counts as
// unfinished until it ends.
func await[T any](r *Run, giveUp <-chan struct{}, work func() (T, error)) (T, error) {
	var value T
	var err error
	done := make(chan struct{})
	r.unfinished.Go(func() {
		defer close(done)
		value, err = work()
	})
	select {
	case <-done:
		return value, err
	case <-giveUp:
		var none T
		return none, errGaveUp
	}
}

// Signals are those that interrupt a run.
var Signals = []os.Signal{os.Interrupt, syscall.SIGTERM}

// echoWindow is how soon a second signal counts as an echo of the first. Programs such as timeout signal both their
// child and its process group.
const echoWindow = 100 * time.Millisecond

// SecondSignal returns a channel that is closed when the second of Signals arrives. It listens until stop is called.
func SecondSignal() (second <-chan struct{}, stop func()) {
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, Signals...)
	closed := make(chan struct{})
	go func() {
		<-signals
		first := time.Now()
		for range signals {
			if time.Since(first) > echoWindow {
				close(closed)
				return
			}
		}
	}()
	return closed, func() {
		signal.Stop(signals)
		close(signals)
	}
}
