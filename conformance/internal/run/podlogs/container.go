package podlogs

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/assay-project/assay/conformance/internal/harness/evidence"
)

// The pause before a stream is opened again doubles between these.
const minPause, maxPause = 100 * time.Millisecond, 3 * time.Second

// state is what the API last said about a container.
type state struct{ running, restarted, deleted bool }

// container copies one container's log, through all of its restarts.
type container struct {
	pods      typedcorev1.PodInterface
	pod, name string
	out       *evidence.Stream
	log       splicer
	changed   chan struct{}

	mu    sync.Mutex // guards state
	state state
}

func (c *container) update(now state) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.state = now
	select {
	case c.changed <- struct{}{}:
	default:
	}
}

func (c *container) current() state {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.state
}

// follow returns when the pod is gone, the file is full or ctx has ended. Its error is about the file.
func (c *container) follow(ctx context.Context) error {
	// gap is why lines may be missing. A read that reaches the end of the log clears it. After that, only a read that
	// breaks off among new lines raises it again: every read fails while a pod is being removed.
	gap, complete := errors.New("the pod was removed before its log could be read"), false
	read := func(ctx context.Context, follow bool) {
		before := c.log.accepted
		if err := c.read(ctx, follow); c.log.accepted > before || !complete {
			gap, complete = err, err == nil
		}
	}
	for pause := minPause; ctx.Err() == nil && !c.current().deleted && !c.out.Truncated(); pause = min(2*pause, maxPause) {
		began := time.Now()
		read(ctx, true)
		if time.Since(began) > maxPause {
			pause = minPause
		}
		var retry <-chan time.Time
		if !complete || c.current().running {
			retry = time.After(pause)
		}
		select {
		case <-retry:
		case <-c.changed:
		case <-ctx.Done():
		}
	}
	if !c.current().deleted && !c.out.Truncated() {
		flush, cancel := context.WithTimeout(context.WithoutCancel(ctx), flushTimeout)
		defer cancel()
		read(flush, false)
	}
	c.log.flush()
	if c.log.leftOut > 0 {
		c.log.write(fmt.Appendf(nil, "[assay: lines left out because they name other namespaces: %d]\n", c.log.leftOut))
	}
	if gap != nil {
		c.log.write(fmt.Appendf(nil, "[assay: this log may be incomplete: %v]\n", gap))
	}
	return errors.Join(c.log.err, c.out.Close())
}

// read copies what is new in the previous instance's log, and then in the current one's.
func (c *container) read(ctx context.Context, follow bool) error {
	options := corev1.PodLogOptions{Container: c.name, Timestamps: true}
	if from := c.log.resumeAt(); !from.IsZero() {
		options.SinceTime = &metav1.Time{Time: from}
	}
	currentOptions, previousOptions := options, options
	currentOptions.Follow, previousOptions.Previous = follow, true

	// The current log is opened first: a restart between the two requests then repeats lines, and cannot lose any.
	current, err := c.pods.GetLogs(c.pod, &currentOptions).Stream(ctx)
	if err == nil {
		defer current.Close()
	}
	// The kubelet knows of a restart before the API does, so every later read asks. It refuses if there was none.
	if c.current().restarted || !c.log.latest.IsZero() {
		if previous, err := c.pods.GetLogs(c.pod, &previousOptions).Stream(ctx); err == nil {
			defer previous.Close()
			if err := c.log.splice(previous); err != nil {
				return err
			}
		}
	}
	if err != nil {
		return err
	}
	return c.log.splice(current)
}
