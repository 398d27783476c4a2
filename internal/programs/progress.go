package programs

import (
	"context"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"time"
)

// progressPeriod is the time between two lines about one step.
var progressPeriod = 15 * time.Second

// Step is a long piece of work, which says regularly how far it is. A step that ends soon says nothing.
type Step struct {
	name     string
	progress func(string)
	status   atomic.Pointer[status]
	cancel   context.CancelFunc
	reporter sync.WaitGroup
}

// status says how far a step is now. It returns "" while the step only waits for its turn.
type status func(context.Context) string

// BeginStep starts to report on the work called name, until End is called.
func BeginStep(ctx context.Context, name string, progress func(string)) *Step {
	ctx, cancel := context.WithCancel(ctx)
	step := &Step{name: name, progress: progress, cancel: cancel}
	step.wait()
	step.reporter.Go(func() { step.report(ctx) })
	return step
}

// End returns when the step has said its last line.
func (s *Step) End() {
	s.cancel()
	s.reporter.Wait()
}

func (s *Step) report(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(progressPeriod):
		}
		current := *s.status.Load()
		line := current(ctx)
		if line != "" && ctx.Err() == nil {
			s.say(line)
		}
	}
}

func (s *Step) say(line string) { s.progress(s.name + ": " + line) }

func (s *Step) show(current status) { s.status.Store(&current) }

func (s *Step) wait() { s.show(func(context.Context) string { return "" }) }

// expect is for work that tells nothing of its progress, so that only its usual length is known.
func (s *Step) expect(usual time.Duration) {
	began := time.Now()
	s.show(func(context.Context) string {
		elapsed := time.Since(began).Round(time.Second)
		if elapsed >= usual {
			return fmt.Sprintf("%s so far, which is longer than the usual %s", elapsed, usual)
		}
		return fmt.Sprintf("%s so far, about %s left", elapsed, usual-elapsed)
	})
}

// Fills is for a library's download, which tells nothing of its progress, but puts total bytes into the folder dir.
func (s *Step) Fills(dir string, total int64) {
	began, before := time.Now(), bytesIn(dir)
	s.show(func(context.Context) string {
		done := min(bytesIn(dir), total)
		left := timeLeft(time.Since(began), done-before, total-before)
		return fmt.Sprintf("downloaded %d of %d MiB", done>>20, total>>20) + left
	})
}

func bytesIn(dir string) (total int64) {
	entries, _ := os.ReadDir(dir) // it may not be there yet
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			total += info.Size()
		}
	}
	return total
}

// timeLeft ends a status. It assumes that the rest goes at the pace of what is done.
func timeLeft(elapsed time.Duration, done, total int64) string {
	if done <= 0 || done >= total {
		return ""
	}
	const precision = 5 * time.Second
	left := time.Duration(float64(elapsed) * float64(total-done) / float64(done))
	return fmt.Sprintf(", about %s left", max(left.Round(precision), precision))
}

// OneAtATime returns a progress function that steps which run side by side can share.
func OneAtATime(progress func(string)) func(string) {
	var mutex sync.Mutex
	return func(line string) {
		mutex.Lock()
		defer mutex.Unlock()
		progress(line)
	}
}

// turn lets one step of this process at a time do a kind of work.
type turn chan struct{}

// take waits in silence until the step has the turn.
func (t turn) take(ctx context.Context, step *Step) (release func(), err error) {
	step.wait()
	select {
	case t <- struct{}{}:
		return func() { <-t }, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}
